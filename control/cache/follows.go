package cache

import (
	"cmp"
	"encoding/json/v2"
	"slices"
	"strings"

	"twinfeed/control/facts"
	"twinfeed/feed"
	"twinfeed/internal/hashset"
)

// Follows holds the authors of a feed that is merged from timelines, or its topics.
type Follows struct {
	// Hashes has their Hash. An index into it also serves Name.
	Hashes hashset.Set
	// Sum changes with the set of authors, and is the same in every process.
	Sum uint64

	names   string
	ends    []uint32
	options map[uint64]feed.Follow
	history followHistory
}

// NoFollows is empty.
var NoFollows = &Follows{}

// NewFollows takes rows that begin and end follows, in which no target occurs twice.
func NewFollows(rows []*facts.Relation) (f Follows, err error) {
	live, hashes, length := make([]*facts.Relation, 0, len(rows)), make([]uint64, 0, len(rows)), 0
	for _, row := range rows {
		hash := Hash(row.Target)
		f.history.noteEnd(hash, row)
		if !row.Deleted {
			err = cmp.Or(err, f.noteOptions(hash, row))
			live, hashes, length = append(live, row), append(hashes, hash), length+len(row.Target)
		}
	}
	// Sorting the hashes alone, and then finding each row's place, is several times quicker than sorting the rows.
	f.Hashes = hashset.Of(slices.Clone(hashes))
	inOrder := make([]*facts.Relation, len(f.Hashes))
	for i, row := range live {
		inOrder[f.Hashes.Index(hashes[i])] = row
	}
	var names strings.Builder
	names.Grow(length)
	f.ends = make([]uint32, len(inOrder))
	for i, row := range inOrder {
		names.WriteString(row.Target)
		f.ends[i] = uint32(names.Len())
		f.Sum += feed.Fingerprint(row.Target)
	}
	f.names = names.String()
	f.history.noteBeginnings(inOrder)
	return f, err
}

// noteOptions keeps what few follows have.
func (f *Follows) noteOptions(hash uint64, row *facts.Relation) error {
	if row.Fields == nil {
		return nil
	}
	if f.options == nil {
		f.options = map[uint64]feed.Follow{}
	}
	options := feed.DefaultFollow
	err := json.Unmarshal(row.Fields, &options)
	f.options[hash] = options
	return err
}

// Name returns the id of the author at an index.
func (f *Follows) Name(i int) string {
	start := uint32(0)
	if i > 0 {
		start = f.ends[i-1]
	}
	return f.names[start:f.ends[i]]
}

// Followed are some authors or topics, by their Hash and their name.
type Followed struct {
	Hashes []uint64
	Name   func(i int) string
}

// Named makes Followed of ids.
func Named(names []string) Followed {
	hashes := make([]uint64, len(names))
	for i, name := range names {
		hashes[i] = Hash(name)
	}
	return Followed{hashes, func(i int) string { return names[i] }}
}

// Names lists their ids.
func (a Followed) Names() []string {
	names := make([]string, len(a.Hashes))
	for i := range names {
		names[i] = a.Name(i)
	}
	return names
}

// All returns the present authors.
func (f *Follows) All() Followed { return Followed{f.Hashes, f.Name} }

// Some returns the authors at some indexes.
func (f *Follows) Some(indexes []int) Followed {
	hashes := make([]uint64, len(indexes))
	for i, index := range indexes {
		hashes[i] = f.Hashes[index]
	}
	return Followed{hashes, func(i int) string { return f.Name(indexes[i]) }}
}

// Sample picks the n wanted names whose salted fingerprints are lowest.
func (f *Follows) Sample(salt uint64, n int, wanted func(string) bool) []string {
	type pick struct {
		key  uint64
		name string
	}
	picks := make([]pick, 0, n+1)
	for i := range f.Hashes {
		name := f.Name(i)
		key := feed.Fingerprint(name) ^ salt
		if len(picks) == n && key > picks[n-1].key || !wanted(name) {
			continue
		}
		at, _ := slices.BinarySearchFunc(picks, key, func(p pick, key uint64) int { return cmp.Compare(p.key, key) })
		picks = slices.Insert(picks, at, pick{key, name})
		picks = picks[:min(n, len(picks))]
	}
	names := make([]string, len(picks))
	for i, p := range picks {
		names[i] = p.name
	}
	return names
}

// Options returns those of the follow of an author.
func (f *Follows) Options(author uint64) feed.Follow {
	if options, set := f.options[author]; set {
		return options
	}
	return feed.DefaultFollow
}

// HasOptions reports whether any follow has an option set.
func (f *Follows) HasOptions() bool { return f.options != nil }

// Bytes is the memory that they take.
func (f *Follows) Bytes() int {
	return 12*len(f.Hashes) + len(f.names) + 48*len(f.options) + len(f.history.beginnings) + 96*len(f.history.ended)
}
