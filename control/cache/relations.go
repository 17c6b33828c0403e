package cache

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"twinfeed/control/facts"
	"twinfeed/feed"
	"twinfeed/feed/words"
	"twinfeed/internal/hashset"
)

// Relations is all that ties one viewer to others. People are known by their Hash. The zero value is a guest's.
type Relations struct {
	// Follows has the viewer too. Topics has the tags and communities that they follow.
	Follows Follows
	Topics  *Follows
	// HiddenLabels are folded.
	HiddenLabels []string
	// Blocked holds blocks in both directions.
	Blocked    hashset.Set
	Mutes      map[uint64]feed.Mute
	MutedWords words.Matcher[feed.Mute]
	// Settings has its labels folded.
	Settings feed.Settings
	// SettingsSum changes with the settings, and is the same in every process.
	SettingsSum uint32
	// targets has, sorted, the other keys of the viewer's facts of each kind that has no field above.
	targets map[*feed.Kind][]string
	// Curbed has the indexes in Follows of the authors who are blocked, have a mute, or have a daily limit.
	Curbed    []int
	Deleted   bool
	WrittenBy uint32

	// load tells this reading of the relations from every other, so that what is derived from it can be matched to it.
	load uint64
}

var relationLoads atomic.Uint64

// Nobody is the relations of a guest.
var Nobody = &Relations{Topics: NoFollows}

// Load tells this reading of the relations from every other.
func (r *Relations) Load() uint64 { return r.load }

// Targets lists, sorted, what the viewer has a fact of a kind about, such as the communities for feed.KindMember.
func (r *Relations) Targets(kind *feed.Kind) []string { return r.targets[kind] }

// Has reports whether one of those is the target.
func (r *Relations) Has(kind *feed.Kind, target string) bool {
	_, found := slices.BinarySearch(r.targets[kind], target)
	return found
}

func (r *Relations) bytes() int {
	texts := len(r.Settings.Interests) + len(r.HiddenLabels)
	for _, targets := range r.targets {
		texts += len(targets)
	}
	return 400 + r.Follows.Bytes() + r.Topics.Bytes() + 8*len(r.Blocked) + 96*len(r.Mutes) + r.MutedWords.Bytes() + 48*texts
}

func (c *Cache) loadRelations(ctx context.Context, viewers []string) ([]*Relations, error) {
	stored, writtenBy, err := c.store.Facts.Relations(ctx, viewers)
	if err != nil {
		return nil, err
	}
	all := make([]*Relations, len(viewers))
	for i, rows := range stored {
		if all[i], err = newRelations(viewers[i], rows); err != nil {
			return nil, fmt.Errorf("relations of %q: %w", viewers[i], err)
		}
		all[i].WrittenBy = writtenBy[i]
	}
	return all, nil
}

func newRelations(viewer string, rows []facts.Relation) (*Relations, error) {
	r := &Relations{load: relationLoads.Add(1)}
	r.Deleted = slices.ContainsFunc(rows, func(row facts.Relation) bool { return row.Kind == feed.KindUser && row.Deleted })
	if r.Deleted {
		// Their token may outlive them. It opens nothing that a follow or a membership did.
		rows = slices.DeleteFunc(rows, func(row facts.Relation) bool { return row.Kind != feed.KindBlock })
	}
	follows := append(make([]*facts.Relation, 0, len(rows)+1), &facts.Relation{Target: viewer})
	for i := range rows {
		if rows[i].Kind == feed.KindFollow {
			follows = append(follows, &rows[i])
		}
	}
	var err error
	r.Follows, err = NewFollows(follows)
	r.Topics = followedTopics(rows)
	decode := func(row *facts.Relation, into any) {
		if row.Fields != nil {
			err = cmp.Or(err, json.Unmarshal(row.Fields, into))
		}
	}
	for i := range rows {
		row := &rows[i]
		switch row.Kind {
		case feed.KindFollow, feed.KindFollowedTag:
		case feed.KindUser:
			var user struct {
				HiddenLabels []string `json:"hiddenLabels"`
			}
			decode(row, &user)
			r.HiddenLabels = feed.Labels(user.HiddenLabels)
		case feed.KindBlock:
			r.Blocked = append(r.Blocked, Hash(row.Target))
		case feed.KindMute:
			if r.Mutes == nil {
				r.Mutes = map[uint64]feed.Mute{}
			}
			var mute feed.Mute
			decode(row, &mute)
			r.Mutes[Hash(row.Target)] = mute
		case feed.KindMutedWord:
			var mute feed.Mute
			decode(row, &mute)
			r.MutedWords.Add(strings.Clone(row.Target), mute)
		case feed.KindSettings:
			decode(row, &r.Settings)
			r.SettingsSum = uint32(feed.Fingerprint(string(row.Fields)))
		default:
			if row.Deleted {
				continue
			}
			if r.targets == nil {
				r.targets = map[*feed.Kind][]string{}
			}
			r.targets[row.Kind] = append(r.targets[row.Kind], strings.Clone(row.Target))
		}
	}
	r.Blocked = hashset.Of(r.Blocked)
	for _, targets := range r.targets {
		slices.Sort(targets)
	}
	r.Settings.Fold()
	r.Curbed = r.findCurbed()
	return r, err
}

// followedTopics takes the followed tags, and the memberships that are or were inFollowing.
func followedTopics(rows []facts.Relation) *Follows {
	var topics []*facts.Relation
	for i := range rows {
		row := &rows[i]
		if row.Kind != feed.KindFollowedTag && row.Kind != feed.KindMember {
			continue
		}
		topic := facts.Relation{Target: feed.TagTopic(row.Target), Deleted: row.Deleted, Created: row.Created, Ended: row.Ended}
		if row.Kind == feed.KindMember {
			membership := feed.Record{Deleted: row.Deleted, Fields: row.Fields}
			topic.Target, topic.Deleted = feed.CommunityTopic(row.Target), !membership.Has(row.Kind.OnlyWhile)
		}
		if !topic.Deleted || topic.Ended.Stamp != 0 {
			topics = append(topics, &topic)
		}
	}
	if len(topics) == 0 {
		return NoFollows
	}
	follows, _ := NewFollows(topics) // Only options can be damaged.
	return &follows
}

func (r *Relations) findCurbed() (curbed []int) {
	add := func(author uint64) {
		if i := r.Follows.Hashes.Index(author); i >= 0 {
			curbed = append(curbed, i)
		}
	}
	for _, author := range r.Blocked {
		add(author)
	}
	for author := range r.Mutes {
		add(author)
	}
	for author, options := range r.Follows.options {
		if options.MaxPerDay > 0 {
			add(author)
		}
	}
	slices.Sort(curbed)
	return slices.Compact(curbed)
}
