package timelines

import (
	"twinfeed/feed"
)

// Top is the start of a merged feed. The zero value says that nothing is known of it.
type Top struct {
	Entries feed.List
	// Complete says that nothing lies below.
	Complete bool
}

// First is its newest entry. All that lies above is new.
func (t Top) First() feed.Position {
	if t.Entries.Len() == 0 {
		return feed.Bottom
	}
	return t.Entries.Position(0)
}

// Moment says how new a Top is.
type Moment struct{ timelines, topics, retags uint64 }

// Now is the present moment. Read it before the lists.
func (t *Reader) Now() Moment {
	return Moment{t.cache.TimelineChanges.Clock(), t.cache.TopicChanges.Clock(), t.retags.Load()}
}

// Reached reports whether nothing at all has changed between two moments, for a feed with or without topics.
func (m Moment) Reached(now Moment, withTopics bool) bool {
	return m.timelines >= now.timelines && m.retags >= now.retags && (!withTopics || m.topics >= now.topics)
}

// Since lists the indexes of the authors who posted after a moment. It reports false if anything else may have changed.
// Only a filtered feed depends on the posts that its entries repost.
func (t *Reader) Since(then Moment, authors, topics []uint64, filtered bool) (posted []int, onlyThat bool) {
	if filtered && then.retags < t.retags.Load() {
		return nil, false
	}
	if len(topics) > 0 {
		if _, same := t.cache.TopicChanges.Since(then.topics, topics, nil); !same {
			return nil, false
		}
	}
	return t.cache.TimelineChanges.Since(then.timelines, authors, nil)
}
