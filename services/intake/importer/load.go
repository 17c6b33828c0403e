package importer

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"hash/maphash"

	"golang.org/x/sync/errgroup"

	"twinfeed/feed"
	"twinfeed/services/intake/ingest"
)

// A chunk is one transaction. It is small enough that live writes never wait long for its locks.
const (
	chunkRows  = 4000
	chunkBytes = 4 << 20
	// lanes is how many chunks are stored at once, and so how many of Postgres's cores an import takes.
	lanes = 2
)

// fileRun is the loading of one file.
type fileRun struct {
	*run
	file   *file
	counts *FileSummary
}

// storeFunc stores a chunk, and gives each item's refusal or nil.
type storeFunc[T any] func(context.Context, []T) (refusals []error, err error)

// loader says how the rows of a kind are stored.
type loader[T any] struct {
	build func(*row) (T, error)
	// owner is the same for all items whose order matters.
	owner func(*T) string
	store storeFunc[T]
	// check, if set, stands in for store in a dry run.
	check func(*T) error
}

type chunk[T any] struct {
	items []T
	lines []int
	bytes int
}

// load parses the file while earlier chunks of it are being stored.
func load[T any](ctx context.Context, r *fileRun, l loader[T]) error {
	storing, ctx := errgroup.WithContext(ctx)
	var queues [lanes]chan chunk[T]
	for i := range queues {
		queues[i] = make(chan chunk[T], 1)
		storing.Go(func() error {
			for c := range queues[i] {
				if err := l.commit(ctx, r, c); err != nil {
					return err
				}
			}
			return nil
		})
	}
	var filling [lanes]chunk[T]
	send := func(lane int) error {
		select {
		case queues[lane] <- filling[lane]:
			rows := len(filling[lane].items)
			filling[lane] = chunk[T]{items: make([]T, 0, rows), lines: make([]int, 0, rows)}
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	seed := maphash.MakeSeed()
	var item T
	unread := r.file.eachRow(ctx, r.Progress, func(row *row) (err error) {
		if row.fault != nil {
			r.reject(row.line, *row.fault)
			return nil
		}
		if item, err = l.build(row); err != nil {
			r.reject(row.line, blame(err, row))
			return nil
		}
		lane := int(maphash.String(seed, l.owner(&item)) % lanes)
		c := &filling[lane]
		c.items, c.lines, c.bytes = append(c.items, item), append(c.lines, row.line), c.bytes+row.bytes
		if len(c.items) < chunkRows && c.bytes < chunkBytes {
			return nil
		}
		return send(lane)
	})
	for lane := range queues {
		if len(filling[lane].items) > 0 {
			if err := send(lane); unread == nil {
				unread = err
			}
		}
		close(queues[lane])
	}
	if err := storing.Wait(); err != nil {
		return err
	}
	return unread
}

func (l *loader[T]) commit(ctx context.Context, r *fileRun, c chunk[T]) (err error) {
	var refusals []error
	if r.Store == nil {
		refusals = make([]error, len(c.items))
		for i := 0; l.check != nil && i < len(c.items); i++ {
			refusals[i] = l.check(&c.items[i])
		}
	} else if refusals, err = l.store(ctx, c.items); err != nil {
		return err
	}
	var good, obsolete int64
	for i, refusal := range refusals {
		switch {
		case refusal == nil:
			good++
		case errors.Is(refusal, feed.ErrPostDeleted) || errors.Is(refusal, feed.ErrUserDeleted):
			obsolete++
		default:
			bad := blame(refusal, &row{})
			if write, ok := any(&c.items[i]).(*feed.Write); ok {
				bad.Value = valueIn(write, bad.Field)
			}
			r.reject(c.lines[i], bad)
		}
	}
	r.reporting.Lock()
	defer r.reporting.Unlock()
	r.counts.Good += good
	r.counts.Obsolete += obsolete
	return nil
}

func (r *fileRun) reject(line int, bad BadRow) {
	bad.Path, bad.Line = r.file.path, line
	r.reporting.Lock()
	defer r.reporting.Unlock()
	r.counts.Bad++
	earlier := r.causes.count(bad)
	if earlier < listedPerCause {
		r.Reject(bad)
	}
}

// blame finds the cell that an error is about.
func blame(err error, r *row) BadRow {
	invalid, ok := errors.AsType[*feed.InvalidError](err)
	if !ok {
		return BadRow{Cause: err.Error()}
	}
	bad := BadRow{Field: invalid.Field, Cause: invalid.Cause}
	for _, c := range r.cells {
		if c.field.Name == invalid.Field {
			bad.Value = c.spelling()
		}
	}
	return bad
}

// valueOf reads a cell as the file's options and the run's shift say.
func (r *fileRun) valueOf(c *cell) (jsontext.Value, error) {
	if !r.file.exported && c.marksNoValue() {
		return nil, errMarker
	}
	return c.value(r.file.options.DateOrder, r.shift)
}

// eachValue passes the row's cells on as the members of a JSON object.
func (r *fileRun) eachValue(row *row, set func(name []byte, value jsontext.Value) error) error {
	for i := range row.cells {
		c := &row.cells[i]
		value, err := r.valueOf(c)
		if err == nil {
			err = set(c.field.name, value)
		}
		if err != nil {
			return ingest.Blame(c.field.Name, err)
		}
	}
	return nil
}
