// Package records writes the API's facts, and reads them back as they were written.
package records

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strconv"

	"twinfeed/control/facts"
	"twinfeed/feed"
	"twinfeed/services/intake/ingest"
)

// Store holds the facts.
type Store interface {
	Write(ctx context.Context, writes []feed.Write) ([]error, error)
	Records(ctx context.Context, kind *feed.Kind, keys []feed.Key) ([]*feed.Record, error)
	List(ctx context.Context, kind *feed.Kind, owner, after string, limit int) ([]facts.Fact, error)
}

// Service writes and reads facts.
type Service struct{ Store Store }

// Write stores the writes that have not been refused yet, and adds the store's refusals to the others.
func (s Service) Write(ctx context.Context, writes []feed.Write, refusals []error) ([]error, error) {
	for i := range writes {
		writes[i].HappensNow = true
	}
	return ingest.Commit(ctx, writes, refusals, s.Store.Write)
}

// Get returns one fact as a JSON object with its keys, or feed.ErrNotFound.
func (s Service) Get(ctx context.Context, key feed.Key) (jsontext.Value, error) {
	key = key.Folded()
	stored, err := s.Store.Records(ctx, key.Kind, []feed.Key{key})
	if err != nil {
		return nil, err
	}
	if stored[0] == nil || stored[0].Deleted {
		return nil, feed.ErrNotFound
	}
	items, err := s.present(ctx, []facts.Fact{{Key: key, Record: *stored[0]}})
	if err != nil {
		return nil, err
	}
	if len(items) == 0 {
		return nil, feed.ErrNotFound
	}
	return items[0], nil
}

// List returns facts in the order of their last key, after the given one. Next is empty at the end.
func (s Service) List(ctx context.Context, kind *feed.Kind, owner, after string, limit int) (items []jsontext.Value, next string, err error) {
	// A post may take megabytes, so posts are read a few at a time, and a list of large ones ends early.
	const postsPerRead, mostBytes = 8, 4 << 20
	step := limit
	if kind == feed.KindPost || kind == feed.KindList {
		step = postsPerRead
	}
	var found []facts.Fact
	for bytes := 0; ; after = next {
		wanted := min(step, limit-len(found))
		part, err := s.Store.List(ctx, kind, owner, after, wanted+1)
		if err != nil {
			return nil, "", err
		}
		next = ""
		for i, fact := range part {
			bytes += len(fact.Fields)
			if i == wanted || bytes > mostBytes && len(found) > 0 {
				next = found[len(found)-1].IDs[len(kind.Keys)-1]
				break
			}
			found = append(found, fact)
		}
		if next == "" || len(found) == limit || bytes > mostBytes {
			items, err = s.present(ctx, found)
			return items, next, err
		}
	}
}

// present leaves out the facts of deleted users, which erasure has yet to reach, and edits that wait for their post.
func (s Service) present(ctx context.Context, facts []facts.Fact) ([]jsontext.Value, error) {
	all, actors := make([]feed.Fields, len(facts)), make([]feed.Key, len(facts))
	for i, fact := range facts {
		all[i] = defaults(fact.Kind)
		if err := json.Unmarshal(fact.Fields, &all[i]); err != nil {
			return nil, err
		}
		for j, key := range fact.Kind.Keys {
			all[i][key.Name] = ingest.Quote(fact.IDs[j])
		}
		if fact.Version != nil {
			all[i]["version"] = strconv.AppendInt(nil, *fact.Version, 10)
		}
		actors[i] = feed.NewKey(feed.KindUser, (&feed.Write{Key: fact.Key, Fields: all[i]}).Actor())
	}
	users, err := s.Store.Records(ctx, feed.KindUser, actors)
	var items []jsontext.Value
	for i, user := range users {
		if !facts[i].AwaitsCreation(facts[i].Kind) && (user == nil || !user.Deleted) {
			items = append(items, all[i].Encode())
		}
	}
	return items, err
}

// defaults are shown for the fields that were never set.
func defaults(kind *feed.Kind) feed.Fields {
	fields := feed.Fields{}
	for _, f := range kind.Fields {
		if f.Default != "" {
			fields[f.Name] = jsontext.Value(f.Default)
		}
	}
	return fields
}
