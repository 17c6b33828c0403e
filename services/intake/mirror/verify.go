package mirror

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"twinfeed/control/source"
	"twinfeed/feed"
)

// maxListed bounds the memory for differences.
const maxListed = 100_000

// Verify compares both sides, and changes neither. It lists the first differences, and counts all.
func (m *Mirror) Verify(ctx context.Context) (listed []string, count int, err error) {
	s, err := m.connect(ctx)
	if err != nil {
		return nil, 0, err
	}
	defer s.close()
	found := map[feed.Key]string{}
	err = s.compare(ctx, func(key feed.Key, difference string) {
		if count++; len(found) < maxListed {
			found[key] = difference
		}
	})
	if err != nil || count == 0 {
		return nil, 0, err
	}
	setup, err := s.source.Setup(ctx, s.binding)
	if err == nil && setup.Active && count <= maxListed {
		m.Log.Info("comparing again, to leave out the changes that were on their way")
		earlier := found
		found = map[feed.Key]string{}
		err = cmp.Or(sleep(ctx, saveInterval), s.compare(ctx, func(key feed.Key, difference string) {
			if earlier[key] != "" {
				found[key] = difference
			}
		}))
		count = len(found)
	}
	for key, difference := range found {
		listed = append(listed, fmt.Sprintf("%s %q: %s", key.Kind.Name, describe(key), difference))
	}
	slices.Sort(listed)
	return listed, count, err
}

// difference is a step of a load that would change something.
type difference struct {
	feed.Write
	what string
}

func (s *session) compare(ctx context.Context, visit func(feed.Key, string)) error {
	var load steps
	defer load.close()
	if err := s.source.Read(ctx, s.binding, func(snapshot *source.Snapshot) error { return s.readAll(ctx, snapshot, &load) }); err != nil {
		return err
	}
	err := eachChunk(load[:reacting], func(chunk []step) error {
		found, err := s.compareFacts(ctx, chunk)
		return cmp.Or(err, s.visitUnlessErased(ctx, found, visit))
	})
	if err != nil {
		return err
	}
	return eachChunk(load[reacting:], func(chunk []step) error {
		var found []difference
		err := s.eachToggle(ctx, chunk, func(w *feed.Write, _ feed.Event) { found = append(found, difference{*w, presence(w.Delete)}) })
		return cmp.Or(err, s.visitUnlessErased(ctx, found, visit))
	})
}

func presence(extra bool) string {
	if extra {
		return "is in twinfeed, but not in force in the source"
	}
	return "is missing from twinfeed"
}

func (s *session) compareFacts(ctx context.Context, chunk []step) (found []difference, err error) {
	writes, keys := map[*feed.Kind][]feed.Write{}, map[*feed.Kind][]feed.Key{}
	for i := range chunk {
		if w := chunk[i].write(); !chunk[i].Early {
			writes[w.Kind], keys[w.Kind] = append(writes[w.Kind], w), append(keys[w.Kind], w.Key)
		}
	}
	for kind := range writes {
		stored, err := s.Store.Facts.Records(ctx, kind, keys[kind])
		if err != nil {
			return nil, err
		}
		for i, w := range writes[kind] {
			if what := differs(&w, stored[i], s.Clock()); what != "" {
				found = append(found, difference{w, what})
			}
		}
	}
	return found, nil
}

// differs says what a write would change, if anything.
func differs(w *feed.Write, stored *feed.Record, now feed.Time) string {
	next, err := w.Apply(stored, now)
	withholds := isTrue(w, feed.WithheldField)
	switch {
	case err != nil && withholds:
		return ""
	case errors.Is(err, feed.ErrPostDeleted) || errors.Is(err, feed.ErrUserDeleted):
		return "is deleted in twinfeed, which is final"
	case err != nil:
		return "is refused: " + err.Error()
	case next == stored:
		return ""
	case stored == nil || stored.Deleted:
		return presence(false)
	case w.Delete || withholds && !stored.Has(feed.WithheldField):
		return presence(true)
	}
	var before, after feed.Fields
	if err := errors.Join(json.Unmarshal(stored.Fields, &before), json.Unmarshal(next.Fields, &after)); err != nil {
		return "cannot be read: " + err.Error()
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(w.Fields)), func(name string) bool { return bytes.Equal(before[name], after[name]) })
	return "differs in " + strings.Join(names, ", ")
}

// visitUnlessErased passes over the rows that the source still has of users who were deleted.
func (s *session) visitUnlessErased(ctx context.Context, found []difference, visit func(feed.Key, string)) error {
	var users []feed.Key
	var owners []int
	for i, d := range found {
		for k, key := range d.Kind.Keys {
			if key.Names == feed.AUser {
				users, owners = append(users, feed.NewKey(feed.KindUser, d.IDs[k])), append(owners, i)
			}
		}
		if d.Kind == feed.KindPost {
			users, owners = append(users, feed.NewKey(feed.KindUser, d.Actor())), append(owners, i)
		}
	}
	stored, err := s.Store.Facts.Records(ctx, feed.KindUser, users)
	erased := map[int]bool{}
	for i, user := range stored {
		erased[owners[i]] = erased[owners[i]] || user != nil && user.Deleted
	}
	for i, d := range found {
		if !erased[i] {
			visit(d.Key, d.what)
		}
	}
	return err
}
