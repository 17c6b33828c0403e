// Package consumer reads operations and events from Kafka. It is the command twinfeed consume.
package consumer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/time/rate"

	"twinfeed/control"
	"twinfeed/feed"
)

const (
	recordsAtOnce = 4000
	fetchBytes    = 16 << 20
	// batchTimeout is less than a group waits for a member that holds up a rebalance, so no batch is written after its partition has moved on.
	batchTimeout = 40 * time.Second
	retryPause   = time.Second
)

// Consumer is one member of a group.
type Consumer struct {
	Settings
	Store   *control.Store
	Clock   feed.Clock
	Log     *slog.Logger
	Metrics prometheus.Registerer

	records *prometheus.CounterVec
	refused int64
	logging rate.Sometimes
}

// Run consumes until ctx ends, through any outage. It returns early only for what a person must put right.
func (c *Consumer) Run(ctx context.Context) error {
	options, err := c.connecting()
	if err != nil {
		return err
	}
	options = append(options, kgo.ConsumeTopics(c.Topic), kgo.ConsumerGroup(c.Group), kgo.DisableAutoCommit(), kgo.BlockRebalanceOnPoll(),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.FetchMaxBytes(fetchBytes), kgo.ProducerBatchMaxBytes(fetchBytes), kgo.WithLogger(kafkaLog{c.Log}))
	c.records = promauto.With(c.Metrics).NewCounterVec(
		prometheus.CounterOpts{Name: "twinfeed_consumed_records_total", Help: "Records from Kafka whose offsets were committed."}, []string{"result"})
	c.logging.First, c.logging.Interval = 100, time.Second
	for {
		// After any failure a new client starts from the committed offsets, so nothing that was fetched is lost.
		client, err := kgo.NewClient(options...)
		if err != nil {
			return err
		}
		err = c.consume(ctx, client)
		client.CloseAllowingRebalance()
		switch {
		case ctx.Err() != nil:
			return nil
		case isDenial(err):
			return fmt.Errorf("the brokers refuse: %w", err)
		}
		c.Log.Warn("consuming is paused", "error", err)
		select {
		case <-time.After(retryPause):
		case <-ctx.Done():
			return nil
		}
	}
}

func isDenial(err error) bool {
	denials := []error{kerr.SaslAuthenticationFailed, kerr.UnsupportedSaslMechanism, kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed}
	return slices.ContainsFunc(denials, func(denial error) bool { return errors.Is(err, denial) })
}

func (c *Consumer) consume(ctx context.Context, client *kgo.Client) error {
	// Joining the group in vain would stop its other members each time.
	if err := c.Store.DB.Pool.Ping(ctx); err != nil {
		return err
	}
	if err := client.Ping(ctx); err != nil {
		return err
	}
	for {
		fetches := client.PollRecords(ctx, recordsAtOnce)
		if err := fetches.Err(); err != nil {
			return err
		}
		if err := c.handle(ctx, client, fetches.Records()); err != nil {
			return err
		}
		client.AllowRebalance()
	}
}

// handle finishes its records even when the process is told to stop, so that an orderly end repeats nothing.
func (c *Consumer) handle(ctx context.Context, client *kgo.Client, records []*kgo.Record) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), batchTimeout)
	defer cancel()
	refusals, err := c.store(ctx, records)
	if err != nil {
		return err
	}
	var letters []*kgo.Record
	for i, refusal := range refusals {
		if r := records[i]; refusal != nil {
			c.refused++
			c.logging.Do(func() {
				c.Log.Warn("refused a record", "partition", r.Partition, "offset", r.Offset, "cause", refusal, "refused", c.refused)
			})
			letters = append(letters, c.deadLetter(r, refusal))
		}
	}
	if c.DeadLetterTopic != "" {
		if err := sendLetters(ctx, client, letters); err != nil {
			return fmt.Errorf("the dead-letter topic: %w", err)
		}
	}
	if err := client.CommitRecords(ctx, records...); err != nil {
		return err
	}
	c.records.WithLabelValues("stored").Add(float64(len(records) - len(letters)))
	c.records.WithLabelValues("refused").Add(float64(len(letters)))
	return nil
}

func (c *Consumer) deadLetter(record *kgo.Record, cause error) *kgo.Record {
	return &kgo.Record{Topic: c.DeadLetterTopic, Key: record.Key, Value: record.Value, Headers: append(slices.Clone(record.Headers),
		kgo.RecordHeader{Key: "twinfeed-cause", Value: []byte(cause.Error())},
		kgo.RecordHeader{Key: "twinfeed-origin", Value: fmt.Appendf(nil, "%s/%d/%d", record.Topic, record.Partition, record.Offset)},
	)}
}

// sendLetters sends what does not fit the topic one at a time, and then without its value, so that no record stops the others.
func sendLetters(ctx context.Context, client *kgo.Client, letters []*kgo.Record) error {
	for _, result := range client.ProduceSync(ctx, letters...) {
		letter, err := result.Record, result.Err
		for _, value := range [][]byte{letter.Value, {}} {
			if errors.Is(err, kerr.MessageTooLarge) {
				err = client.ProduceSync(ctx, &kgo.Record{Topic: letter.Topic, Key: letter.Key, Value: value, Headers: letter.Headers}).FirstErr()
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// kafkaLog passes on the client's warnings, which are all that tells of a broker that is out of reach.
type kafkaLog struct{ log *slog.Logger }

func (kafkaLog) Level() kgo.LogLevel { return kgo.LogLevelWarn }

func (l kafkaLog) Log(_ kgo.LogLevel, message string, attributes ...any) {
	l.log.Warn(message, attributes...)
}
