package consumer

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"twinfeed/control/controltest"
	"twinfeed/control/events"
	"twinfeed/control/pg"
	"twinfeed/feed"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type rig struct {
	*Consumer
	t       *testing.T
	cluster *kfake.Cluster
	client  *kgo.Client
	// commits gets each offset that is committed, and pauses a value whenever consuming fails.
	commits chan int64
	pauses  chan struct{}
}

func (r *rig) Write(line []byte) (int, error) {
	if strings.Contains(string(line), "consuming is paused") {
		select {
		case r.pauses <- struct{}{}:
		default:
		}
	}
	return r.t.Output().Write(line)
}

// newRig starts a broker that wants TLS and SCRAM.
func newRig(t *testing.T) *rig {
	certified := httptest.NewUnstartedServer(nil)
	certified.StartTLS()
	certified.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certified.Certificate().Raw}), 0o600))
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "feed", "dead"), kfake.TLS(&tls.Config{Certificates: certified.TLS.Certificates}),
		kfake.EnableSASL(), kfake.Superuser("SCRAM-SHA-256", "twinfeed", "secret"))
	must(t, err)
	t.Cleanup(cluster.Close)
	r := &rig{t: t, cluster: cluster, commits: make(chan int64, 100), pauses: make(chan struct{}, 1)}
	r.Consumer = &Consumer{
		Brokers: cluster.ListenAddrs(), Topic: "feed", Group: "twinfeed", DeadLetterTopic: "dead",
		TLSCA: authority, SASL: "scram-sha-256", SASLUser: "twinfeed", SASLPassword: "secret",
		Store: controltest.Open(t, feed.Now), Clock: feed.Now, Log: slog.New(slog.NewTextHandler(r, nil)), Metrics: prometheus.NewRegistry(),
	}
	options, err := r.connecting()
	must(t, err)
	r.client, err = kgo.NewClient(append(options, kgo.DefaultProduceTopic("feed"), kgo.ConsumeTopics("dead"))...)
	must(t, err)
	t.Cleanup(r.client.Close)
	return r
}

// start refuses the first few commits.
func (r *rig) start(refusedCommits int) {
	r.cluster.ControlKey(kmsg.OffsetCommit.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		r.cluster.KeepControl()
		commit := request.(*kmsg.OffsetCommitRequest)
		topic := commit.Topics[0]
		if refusedCommits--; refusedCommits < 0 {
			r.commits <- topic.Partitions[0].Offset
			return nil, nil, false
		}
		refusal := commit.ResponseKind().(*kmsg.OffsetCommitResponse)
		refusal.Topics = []kmsg.OffsetCommitResponseTopic{{
			Topic: topic.Topic, TopicID: topic.TopicID, Partitions: []kmsg.OffsetCommitResponseTopicPartition{{ErrorCode: kerr.IllegalGeneration.Code}},
		}}
		return refusal, nil, true
	})
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- r.Run(ctx) }()
	r.t.Cleanup(func() { stop(); must(r.t, <-ended) })
}

func (r *rig) send(values ...string) {
	for _, value := range values {
		must(r.t, r.client.ProduceSync(r.t.Context(), kgo.StringRecord(value)).FirstErr())
	}
}

func (r *rig) awaitCommit(offset int64) {
	for <-r.commits < offset {
	}
}

func (r *rig) has(kind *feed.Kind, ids ...string) bool {
	records, err := r.Store.Facts.Records(r.t.Context(), kind, []feed.Key{feed.NewKey(kind, ids...)})
	must(r.t, err)
	return records[0] != nil && !records[0].Deleted
}

func TestRecordsCountOnceAndBadOnesGoAside(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.send(`{"type": "post", "id": "p", "authorId": "ann"}`, `{"type": "follow", "userId": "bo", "targetId": "ann"}`,
		`{"type": "follow", "userId": "bo", "postId": "p"}`, `{"type": "comment", "userId": "bo", "postId": "p"}`, `{"type": "comment", "userId": "bo", "postId": "p"}`,
		`not JSON`, `{"type": "like", "postId": "p"}`, `{"type": "post", "id": "q"}`, `{"type": "block", "userId": "cy", "targetId": "bo"}`)
	r.start(1)
	r.awaitCommit(9)

	var stored []string
	must(t, r.Store.DB.Snapshot(t.Context(), func(s pg.Snapshot) error {
		return events.ExportEvents(t.Context(), s, func(e *feed.Event) error { stored = append(stored, feed.EventTypeNames[e.Type]); return nil })
	}))
	if got := fmt.Sprint(stored, r.has(feed.KindFollow, "bo", "ann"), r.has(feed.KindBlock, "cy", "bo")); got != "[follow comment comment] true true" {
		t.Errorf("after a redelivery, the events, the follow and the block are %s", got)
	}
	for _, want := range []string{"feed/0/5 record", "feed/0/6 userId", "feed/0/7 authorId"} {
		letter := r.client.PollRecords(t.Context(), 1).Records()[0]
		if got := fmt.Sprintf("%s %s", letter.Headers[1].Value, letter.Headers[0].Value); !strings.HasPrefix(got, want) {
			t.Errorf("a dead letter says %q, want %q", got, want)
		}
	}
}

func TestNothingIsCommittedWhileWritesFail(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	rename := func(from, to string) {
		_, err := r.Store.DB.Exec(t.Context(), "ALTER TABLE twinfeed."+from+" RENAME TO "+to)
		must(t, err)
	}
	rename("blocks", "away")
	r.send(`{"type": "block", "userId": "cy", "targetId": "bo"}`)
	r.start(0)
	<-r.pauses
	if len(r.commits) > 0 {
		t.Fatal("an offset was committed")
	}
	rename("away", "blocks")
	r.awaitCommit(1)
	if !r.has(feed.KindBlock, "cy", "bo") {
		t.Error("the block was lost")
	}
}

func TestARefusedSignInEndsTheRun(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.cluster.ControlKey(kmsg.SASLAuthenticate.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		r.cluster.KeepControl()
		refusal := request.ResponseKind().(*kmsg.SASLAuthenticateResponse)
		refusal.ErrorCode = kerr.SaslAuthenticationFailed.Code
		return refusal, nil, true
	})
	if err := r.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "SASL_AUTHENTICATION_FAILED") {
		t.Errorf("the run ended with %v", err)
	}
}
