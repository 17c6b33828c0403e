package learning

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"twinfeed/control"
	"twinfeed/control/controltest"
	"twinfeed/feed"
	"twinfeed/services/ranking"
	"twinfeed/services/ranking/score"
)

// deployment is a database, and a service that is told of its changes as the cache would.
type deployment struct {
	*Service
	store *control.Store
	t     *testing.T
	now   feed.Time
	cfg   ranking.Config
}

func newDeployment(t *testing.T) *deployment {
	t.Parallel()
	d := &deployment{t: t, now: feed.Now(), cfg: ranking.DefaultConfig()}
	d.store = controltest.Open(t, func() feed.Time { return d.now })
	d.Service = d.newService(DefaultMemory)
	return d
}

func (d *deployment) newService(memory int64) *Service {
	config := func(context.Context) (*ranking.Config, error) { return &d.cfg, nil }
	return New(d.store.History, func() feed.Time { return d.now }, config, memory, slog.New(slog.DiscardHandler))
}

// otherProcess has loaded the same database.
func (d *deployment) otherProcess() *Service {
	s := d.newService(DefaultMemory)
	d.must(s.Reload(d.t.Context()))
	return s
}

func (d *deployment) must(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d *deployment) post(id, author string, age feed.Time, more string) feed.Write {
	w := feed.Write{Key: feed.NewKey(feed.KindPost, id)}
	d.must(json.Unmarshal(fmt.Appendf(nil, `{"authorId":%q,"publishedAt":%q%s}`, author, (d.now-age).String(), more), &w.Fields))
	return w
}

func (d *deployment) write(writes ...feed.Write) {
	refusals, err := d.store.Facts.WriteInBulk(d.t.Context(), writes)
	d.must(err)
	for i, w := range writes {
		d.must(refusals[i])
		if w.Kind == feed.KindPost {
			d.PostsChanged(w.IDs[:1])
		} else {
			d.Outdate(w.IDs[0])
		}
	}
}

func (d *deployment) record(events ...feed.Event) {
	_, err := d.store.Events.RecordHistory(d.t.Context(), events)
	d.must(err)
	for _, e := range events {
		d.EventsArrived(e.UserID)
	}
}

func (d *deployment) act(user string, did feed.EventType, postIDs ...string) {
	var events []feed.Event
	for _, id := range postIDs {
		events = append(events, feed.Event{UserID: user, PostID: id, Type: did, At: d.now})
	}
	d.record(events...)
}

func (d *deployment) pets() {
	var writes []feed.Write
	for i := range 240 {
		tag := []string{"cats", "dogs", "fish"}[i%3]
		writes = append(writes, d.post(fmt.Sprint(tag, i/3), fmt.Sprint("author", i), feed.Time(1+i)*feed.Minute, `,"tags":["`+tag+`"]`))
	}
	d.write(writes...)
}

func (d *deployment) rank(s *Service, viewer, explain string) ranking.Result {
	result, err := s.Rank(d.t.Context(), ranking.Request{Viewer: ranking.Viewer{ID: viewer}, Now: d.now, Config: &d.cfg, Size: 20, Explain: explain})
	d.must(err)
	return result
}

func count(result ranking.Result, prefix string) int {
	return len(slices.DeleteFunc(result.Candidates, func(c feed.Candidate) bool { return !strings.HasPrefix(c.ID, prefix) }))
}

func term(result ranking.Result, name string) ranking.Term {
	terms := result.Explanation.Terms
	return terms[slices.IndexFunc(terms, func(t ranking.Term) bool { return t.Feature == name })]
}

func TestRankBeforeTheFirstLoadSaysSo(t *testing.T) {
	d := newDeployment(t)
	d.pets()
	if result := d.rank(d.Service, "bo", ""); !slices.Equal(result.Degraded, []string{DegradedModel}) {
		t.Errorf("degraded = %v", result.Degraded)
	}
	d.must(d.Reload(t.Context()))
	if result := d.rank(d.Service, "bo", ""); len(result.Degraded) > 0 || len(result.Candidates) != 20 {
		t.Errorf("after the load: %+v", result)
	}
}

func TestTheNextRankReflectsFeedback(t *testing.T) {
	d := newDeployment(t)
	d.pets()
	d.must(d.Reload(t.Context()))
	d.act("bo", feed.Like, "cats70", "cats71", "cats72", "cats73", "cats74", "cats75", "cats76", "cats77")
	liked := count(d.rank(d.Service, "bo", ""), "cats")
	d.act("bo", feed.ShowLess, "cats60", "cats61", "cats62")
	if less := count(d.rank(d.Service, "bo", ""), "cats"); liked < 10 || less > liked/2 {
		t.Errorf("%d of 20 after eight likes, then %d", liked, less)
	}
	d.act("bo", feed.Like, "dogs1")
	d.store.Close()
	if result := d.rank(d.Service, "bo", ""); !slices.Equal(result.Degraded, []string{DegradedProfile}) || len(result.Candidates) != 20 {
		t.Errorf("without Postgres: %+v", result)
	}
}

func TestAFollowedModelEqualsALoadedOne(t *testing.T) {
	d := newDeployment(t)
	d.pets()
	d.act("cy", feed.Impression, "cats1", "cats1")
	d.act("cy", feed.Like, "cats1")
	d.must(d.Reload(t.Context()))

	d.act("bo", feed.Like, "late", "cats1")
	d.must(d.drain(t.Context()))
	d.write(d.post("late", "ann", feed.Hour, `,"tags":["cats"]`), d.post("reply", "di", 0, `,"replyTo":"cats1"`), d.post("again", "ed", 0, `,"repostOf":"late"`))
	d.write(d.post("dogs0", "", 0, `,"hidden":true`), d.post("fish0", "", 0, `,"tags":["cats"]`), feed.Write{Key: feed.NewKey(feed.KindPost, "cats0"), Delete: true})
	d.must(d.drain(t.Context()))
	d.write(d.post("reply", "di", 0, `,"text":"edited"`))
	for i := range 12 {
		d.act(fmt.Sprint("passer", i), feed.Impression, "cats1", "cats1")
	}
	d.act("cy", feed.Impression, "late")
	d.act("cy", feed.Like, "late")
	d.act(feed.GuestPrefix+"address", feed.View, "cats1")
	var overlapping sync.WaitGroup
	for range 4 {
		overlapping.Go(func() { _, _ = d.Profile(t.Context(), "cy") })
	}
	d.must(d.drain(t.Context()))
	overlapping.Wait()

	loaded := d.otherProcess()
	for _, id := range []string{"cats1", "late", "fish0"} {
		for _, name := range []string{"engagers", "hot", "quality", "interest", "rate", "shown"} {
			if got, want := term(d.rank(d.Service, "di", id), name), term(d.rank(loaded, "di", id), name); got != want {
				t.Errorf("%s: %+v, but %+v when loaded", id, got, want)
			}
		}
	}
	if quality := term(d.rank(d.Service, "di", "cats1"), "quality"); quality.Defaulted {
		t.Error("impressions were not counted")
	}
	for _, id := range []string{"dogs0", "cats0"} {
		if outcome := d.rank(d.Service, "di", id).Explanation.Outcome; outcome != ranking.Excluded {
			t.Errorf("%s is %s", id, outcome)
		}
	}
}

func TestChangesDuringALoadAreKept(t *testing.T) {
	b := newBacklog()
	b.addUser("before")
	b.beginLoad()
	b.addUser("during")
	b.addPosts([]string{"p"})
	_, applied := b.take()
	b.endLoad(func() {})
	b.clearUsers(applied) // They went to the old model.
	if posts, users := b.take(); !slices.Equal(posts, []string{"p"}) || len(users) != 1 || users["during"] == 0 {
		t.Errorf("left: %v and %v", posts, users)
	}
}

func TestADeletedUserLeavesTheModel(t *testing.T) {
	d := newDeployment(t)
	d.pets()
	d.act("author0", feed.Like, "dogs1")
	d.must(d.Reload(t.Context()))
	if profile, _ := d.Profile(t.Context(), "author0"); len(profile.Tags) == 0 {
		t.Fatalf("profile = %+v", profile)
	}
	d.write(feed.Write{Key: feed.NewKey(feed.KindUser, "author0"), Delete: true})
	d.must(d.drain(t.Context()))
	for name, s := range map[string]*Service{"followed": d.Service, "loaded": d.otherProcess()} {
		profile, err := s.Profile(t.Context(), "author0")
		d.must(err)
		if len(profile.Tags) > 0 || term(d.rank(s, "bo", "dogs1"), "engagers").Value != 0 || count(d.rank(s, "bo", ""), "cats0") > 0 {
			t.Errorf("the %s model keeps traces: %+v", name, profile)
		}
	}
}

func TestRunLoadsAndFollows(t *testing.T) {
	d := newDeployment(t)
	d.pets()
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { d.Run(ctx) })
	defer running.Wait()
	defer stop()
	await := func(id string) {
		ctx, cancel := context.WithTimeout(ctx, readTimeout)
		defer cancel()
		for d.rank(d.Service, "", id).Explanation.Outcome != ranking.Ranked {
			d.must(ctx.Err())
			pause(ctx, leastRest)
		}
	}
	await("cats0")
	d.write(d.post("new", "ann", 0, ""))
	await("new")
}

func TestASmallModelKeepsTheNewestAndFetchesWhatAViewerNeeds(t *testing.T) {
	const memory, posts = 4 << 20, 8000
	d := newDeployment(t)
	var writes []feed.Write
	var events []feed.Event
	for i := range posts {
		id, age := fmt.Sprint("p", i), feed.Time(1+i)*feed.Minute
		writes = append(writes, d.post(id, fmt.Sprint("author", i), age, fmt.Sprintf(`,"tags":["tag%d"]`, i%100)))
		for user := range 2 {
			events = append(events, feed.Event{UserID: fmt.Sprint("user", i/10, "-", user), PostID: id, Type: feed.View, At: d.now - age})
		}
	}
	d.write(writes...)
	d.record(events...)
	small := d.newService(memory)
	d.must(small.Reload(t.Context()))
	m := small.live.Load().model
	if m.Bytes() > memory/2 || small.needsLoad() || !m.Holds("p0") || m.Holds("p7999") {
		t.Fatalf("the model has %d bytes", m.Bytes())
	}
	if profile, err := small.Profile(t.Context(), "user799-0"); err != nil || len(profile.Tags) != 10 {
		t.Errorf("a returning user's profile = %+v, %v", profile, err)
	}

	// An active viewer has their long-term taste too, and it takes no room in the model.
	d.act("user798-0", feed.Like, "p0")
	small.Outdate("user798-0")
	if profile, err := small.Profile(t.Context(), "user798-0"); err != nil || len(profile.Tags) != 10 || m.Holds("p7985") {
		t.Errorf("an active user's profile = %+v, %v; their old posts are in the model: %v", profile, err, m.Holds("p7985"))
	}
}

func TestTrainedWeightsReachOtherProcessesOnceProven(t *testing.T) {
	d, dice := newDeployment(t), rand.New(rand.NewPCG(1, 1))
	var writes []feed.Write
	var events []feed.Event
	// Readers keep to the oldest posts, which the default weights do not expect.
	for i := range 300 {
		writes = append(writes, d.post(fmt.Sprint("p", i), fmt.Sprint("author", i), feed.Time(300-i)*feed.Day/2, ""))
		for n := range 4 {
			writes = append(writes, d.post(fmt.Sprint("ignored", i, "-", n), fmt.Sprint("author", i), feed.Time(dice.Int64N(int64(60*feed.Day))), ""))
			at := d.now - feed.Time(dice.Int64N(int64(60*feed.Day)))
			events = append(events, feed.Event{UserID: fmt.Sprint("user", i/3), PostID: fmt.Sprint("p", dice.IntN(80)), Type: feed.Like, At: at})
		}
	}
	d.write(writes...)
	d.record(events...)
	d.must(d.Reload(t.Context()))
	before := term(d.rank(d.Service, "", "p0"), "age").Weight

	// The defaults find the popular old posts nearly as well, so the weights to beat are ones that want only the newest.
	features := ranking.Features()
	age := features[slices.IndexFunc(features, func(f *score.Feature) bool { return f.Name == "age" })].Key()
	d.must(d.store.History.SetLiveTraining(t.Context(), fmt.Appendf(nil, `{"weights": {%q: -20}}`, age)))

	d.cfg.Training.MinHeldOut = 1000
	d.must(d.Train(t.Context()))
	if learned := d.otherProcess().trained.Load().Reach; len(learned) != 1 {
		t.Fatalf("unproven weights were stored: %v", learned)
	}
	d.cfg.Training.MinHeldOut = 30
	d.must(d.Train(t.Context()))
	other := d.otherProcess()
	if got := term(d.rank(other, "", "p0"), "age").Weight; got <= before || !reflect.DeepEqual(other.trained.Load(), d.trained.Load()) {
		t.Errorf("age weighs %v in another process, and %v by default", got, before)
	}
	if runs, err := d.store.History.TrainingRuns(t.Context()); err != nil || len(runs) == 0 {
		t.Errorf("the history has %d runs: %v", len(runs), err)
	}
}
