package facts

import (
	"bytes"
	"encoding/json/v2"
	"slices"
	"strings"

	"twinfeed/control/changelog"
	"twinfeed/control/counts"
	"twinfeed/control/inbox"
	"twinfeed/control/jobs"
	"twinfeed/control/pg"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

// factEffects is all that must be committed with changed facts: log keys, index rows, counts and jobs.
type factEffects struct {
	now                        feed.Time
	keys                       []string
	topicsAdded, topicsRemoved []topicRow
	tallies                    counts.Changes
	people                     counts.PersonChanges
	notified                   inbox.Changes
	lists                      listChanges
	replies, reposts           []responseRow
	// retagged holds the posts that an edit changed in a way that filters see.
	retagged []string
	// reposted holds the posts whose reposts changed.
	reposted []string
	// related holds the users whose relations changed.
	related []string
	// erased and discounted hold the users who get those jobs.
	erased, discounted []string
}

func (e *factEffects) log(topic changelog.Area, id string) { e.keys = append(e.keys, topic.Key(id)) }

func (e *factEffects) changeRelations(user string) {
	e.log(changelog.Relations, user)
	e.related = append(e.related, user)
}

// ownEffects has what follows from a change to each kind that is cached on its own.
var ownEffects = map[*feed.Kind]func(*factEffects, *factRow){
	feed.KindUser:               (*factEffects).addUser,
	feed.KindCommunity:          func(e *factEffects, row *factRow) { e.log(changelog.Community, row.key.IDs[0]) },
	feed.KindFeatured:           func(e *factEffects, _ *factRow) { e.keys = append(e.keys, changelog.FeaturedKey) },
	feed.KindPost:               func(e *factEffects, row *factRow) { e.addPost(row.oldPost, row.post) },
	feed.KindList:               (*factEffects).addList,
	feed.KindNotificationMarker: func(e *factEffects, row *factRow) { e.log(changelog.Inbox, row.key.IDs[0]) },
}

func init() {
	for _, kind := range feed.Kinds {
		if kind.Cached == feed.OnItsOwn && ownEffects[kind] == nil {
			panic("nothing evicts the kind of fact " + kind.Name + ": add it to ownEffects")
		}
	}
}

func (e *factEffects) add(row *factRow) {
	switch kind := row.key.Kind; kind.Cached {
	case feed.NotCached:
	case feed.WithActor:
		e.changeRelations(row.key.IDs[kind.KeyIndex(kind.Actor)])
	case feed.WithBothUsers:
		e.changeRelations(row.key.IDs[0])
		e.changeRelations(row.key.IDs[1])
	case feed.OnItsOwn:
		ownEffects[kind](e, row)
	}
	if row.key.Kind == feed.KindFollow {
		e.addFollow(row)
	}
}

func (e *factEffects) addUser(row *factRow) {
	user := row.key.IDs[0]
	e.log(changelog.User, user)
	restricted := func(r *feed.Record) bool { return r != nil && bytes.Contains(r.Fields, []byte(`"hiddenLabels"`)) }
	if row.next.Deleted || restricted(row.old) || restricted(row.next) {
		e.changeRelations(user)
	}
	switch {
	case row.next.Deleted:
		e.erased = append(e.erased, user)
	case row.old.Suspended() != row.next.Suspended():
		e.discounted = append(e.discounted, user)
	default:
		return
	}
	e.keys = append(e.keys, changelog.StandingKey)
}

func (e *factEffects) addFollow(row *factRow) {
	follower, target := row.key.IDs[0], row.key.IDs[1]
	e.log(changelog.Follow, changelog.Pair(target, follower))
	count := func(follow *feed.Record, change int64) {
		if at := followedAt(follow); at != nil {
			e.notified.Count(feed.FollowNotification, target, *at, change)
		}
		if live(follow) {
			e.people.Of(follower).Following += change
			e.people.Of(target).Followers += change
		}
	}
	count(row.old, -1)
	count(row.next, 1)
}

// followedAt is nil for a follow that has ended, or has no time.
func followedAt(follow *feed.Record) *feed.Time {
	var fields struct {
		At *feed.Time `json:"at"`
	}
	if live(follow) && len(follow.Fields) > len("{}") {
		_ = json.Unmarshal(follow.Fields, &fields) // They were validated.
	}
	return fields.At
}

func (e *factEffects) queue(tx *pg.Transaction) {
	e.logTopics()
	// Neighbouring rows share index pages.
	slices.SortFunc(e.topicsAdded, func(a, b topicRow) int { return strings.Compare(a.topic, b.topic) })
	if len(e.topicsRemoved) > 0 {
		tx.Queue(deleteTopics, topicColumns.Arrays(e.topicsRemoved)...)
	}
	pg.InsertRows(tx, "post_topics", topicColumns, insertTopics, e.topicsAdded)
	e.keys = e.tallies.Queue(&tx.Batch, e.keys)
	e.queueCappedCounts(&tx.Batch)
	e.notified.Queue(&tx.Batch, e.now)
	e.lists.queue(&tx.Batch)
	if len(e.retagged) > 0 {
		tx.Queue(queries.NoteRetagged, e.retagged, changelog.RetaggedKey)
	}
	queueDropPacks(&tx.Batch, e.related)
	jobs.QueueNow(&tx.Batch, jobs.Erasure, e.erased)
	jobs.QueueNow(&tx.Batch, jobs.Discount, e.discounted)
	if len(e.reposted) > 0 {
		// Two links of one chain that commit together would each miss the other.
		tx.Queue("SELECT pg_advisory_xact_lock(hashtext('twinfeed repost chains'))")
		tx.Queue(logRepostSources, e.reposted, string(changelog.Post))
	}
	// Last, since every follow of a popular user waits for this row.
	e.people.Queue(&tx.Batch)
	changelog.Log(&tx.Batch, e.keys...)
}
