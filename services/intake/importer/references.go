package importer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"twinfeed/control"
	"twinfeed/control/events"
	"twinfeed/feed"
	"twinfeed/services/intake/ingest"
)

const (
	// MaxUnknown is where a summary stops gathering the ids of one kind.
	MaxUnknown = 10_000
	// maxKnown bounds the memory of ids that need no second look-up.
	maxKnown = 1 << 18
)

// postReferences are the fields by which a post names another.
var postReferences = []string{"replyTo", "repostOf", "quoteOf"}

// references gathers the ids of one kind that rows name, and that have no record.
type references struct {
	kind           *feed.Kind
	mutex          sync.Mutex
	known, unknown map[string]bool
}

// check looks the ids up. It passes over empty ones.
func (r *references) check(ctx context.Context, store *control.Store, ids []string) error {
	keys := r.unseen(ids)
	if len(keys) == 0 {
		return nil
	}
	records, err := store.Facts.Records(ctx, r.kind, keys)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.unknown == nil {
		r.unknown = map[string]bool{}
	}
	if r.known == nil || len(r.known) >= maxKnown {
		r.known = map[string]bool{}
	}
	for i, record := range records {
		if record != nil && !record.AwaitsCreation(r.kind) {
			r.known[keys[i].IDs[0]] = true
		} else if len(r.unknown) < MaxUnknown {
			r.unknown[keys[i].IDs[0]] = true
		}
	}
	return err
}

// unseen gives the keys that are still worth looking up.
func (r *references) unseen(ids []string) []feed.Key {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.unknown) == MaxUnknown {
		return nil
	}
	distinct := map[feed.Key]bool{}
	for _, id := range ids {
		if id != "" && !r.known[id] && !r.unknown[id] {
			distinct[feed.NewKey(r.kind, id)] = true
		}
	}
	return slices.Collect(maps.Keys(distinct))
}

func (r *references) unknownIDs() []string { return slices.Sorted(maps.Keys(r.unknown)) }

// checkStoredPosts can look up authors and communities at once, since those kinds load before posts.
func (r *run) checkStoredPosts(ctx context.Context, posts []feed.Write) error {
	var authors, communities, edited []string
	for i := range posts {
		if posts[i].Delete {
			continue
		}
		author := posts[i].Actor()
		authors = append(authors, author)
		communities = append(communities, valueIn(&posts[i], "communityId"))
		if author == "" && posts[i].Version != nil {
			edited = append(edited, posts[i].IDs[0])
		}
	}
	return errors.Join(r.authors.check(ctx, r.Store, authors), r.communities.check(ctx, r.Store, communities), r.edited.check(ctx, r.Store, edited))
}

// checkingPosts makes the store function of a kind that loads after posts look up the post of each item.
func checkingPosts[T any](r *run, store func(*events.Store, context.Context, []T) ([]error, error), postOf func(*T) string) storeFunc[T] {
	return func(ctx context.Context, items []T) ([]error, error) {
		ids := make([]string, len(items))
		for i := range items {
			ids[i] = postOf(&items[i])
		}
		if err := r.posts.check(ctx, r.Store, ids); err != nil {
			return nil, err
		}
		return store(r.Store.Events, ctx, items)
	}
}

// checkReferredPosts reads the files of posts again once all are stored, since a reply may stand any distance before its parent.
func (r *run) checkReferredPosts(ctx context.Context, files []*file) error {
	for _, f := range files {
		if !slices.ContainsFunc(postReferences, f.has) {
			continue
		}
		if err := (&fileRun{run: r, file: f}).checkReferredPostsOfFile(ctx); err != nil {
			return fmt.Errorf("%s: %w", f.path, err)
		}
	}
	// An edit that stood before its post is still waiting only if no later row created it.
	return r.posts.check(ctx, r.Store, r.edited.unknownIDs())
}

func (r *fileRun) checkReferredPostsOfFile(ctx context.Context) error {
	var ids []string
	err := r.file.eachRow(ctx, nil, func(row *row) error {
		ids = r.appendReferredPosts(ids, row)
		if len(ids) < chunkRows {
			return nil
		}
		full := ids
		ids = nil
		return r.posts.check(ctx, r.Store, full)
	})
	if err != nil {
		return err
	}
	return r.posts.check(ctx, r.Store, ids)
}

// appendReferredPosts passes over bad cells, which were reported as the file was loaded.
func (r *fileRun) appendReferredPosts(ids []string, row *row) []string {
	for i := range row.cells {
		if !slices.Contains(postReferences, row.cells[i].field.Name) {
			continue
		}
		value, err := r.valueOf(&row.cells[i])
		if err != nil {
			continue
		}
		if id, err := ingest.ID(value); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}
