package paging

import (
	"context"

	"twinfeed/feed"
	"twinfeed/internal/wire"
)

// Listed is the source of a list in memory.
type Listed struct {
	List  feed.List
	Index int
}

// Peek implements Source.
func (l *Listed) Peek(_ context.Context, to []feed.Candidate, n int) ([]feed.Candidate, error) {
	return l.List.AppendRange(to, l.Index, n), nil
}

// Pass implements Source.
func (l *Listed) Pass(examined []feed.Candidate) { l.Index += len(examined) }

// Left counts the candidates that have not been passed.
func (l *Listed) Left() int { return max(0, l.List.Len()-l.Index) }

// Keyset is the source of a chronological list. It goes on by (time, id), so it needs no stored version.
type Keyset struct {
	After feed.Position
	// Top is the start of the list, in memory; Whole says that it is all of it.
	Top   feed.List
	Whole bool
	// OldestFirst says that Top is in that order.
	OldestFirst bool
	// Read lists up to n entries beyond a position.
	Read   func(ctx context.Context, after feed.Position, n int) ([]feed.Position, error)
	Reason feed.Reason
}

// Peek implements Source.
func (k *Keyset) Peek(ctx context.Context, to []feed.Candidate, n int) ([]feed.Candidate, error) {
	var start int
	if k.OldestFirst {
		start = k.Top.Beyond(k.After)
	} else {
		start = k.Top.Below(k.After)
	}
	if start < k.Top.Len() || k.Whole {
		for i := start; i < min(start+n, k.Top.Len()); i++ {
			to = append(to, feed.Candidate{Position: k.Top.Position(i), Reason: k.Reason})
		}
		return to, nil
	}
	positions, err := k.Read(ctx, k.After, n)
	for _, position := range positions {
		to = append(to, feed.Candidate{Position: position, Reason: k.Reason})
	}
	return to, err
}

// Pass implements Source.
func (k *Keyset) Pass(examined []feed.Candidate) { k.After = examined[len(examined)-1].Position }

// Place implements ByTime.
func (k *Keyset) Place() feed.Position { return k.After }

// ByTime is a source whose whole state is a position.
type ByTime interface {
	Source
	Place() feed.Position
}

// FillByTime serves a list that is in order of time and is not stored. Its version is the moment at which the scroll started.
func FillByTime[S ByTime](ctx context.Context, r *Request, page *Page, start feed.Position, open func(after feed.Position) (S, error)) error {
	started, after := r.Now, start
	if r.Cursor != nil {
		cursor := wire.NewReader(r.Cursor)
		started, after = feed.Time(cursor.Int()), cursor.Position()
		cursor.Moment(&r.Scroll.Start)
		if !cursor.Done() {
			return feed.ErrInvalidCursor
		}
	}
	source, err := open(after)
	if err != nil {
		return err
	}
	page.Version, page.BuiltAt = "at_"+started.Compact(), started
	more, err := Fill(ctx, r, source, nil, page)
	if more {
		b := wire.AppendPosition(wire.AppendInt(make([]byte, 0, 64), started), source.Place())
		page.Next = wire.AppendMoment(b, r.Scroll.Start)
	}
	if r.Cursor == nil && page.Empty() {
		page.Condition = feed.NoPosts
	}
	return err
}

// SampleSize is how many entries of one read are looked at for what hides them, so that the next can leave that out.
const SampleSize = 64

// Sample takes the last of some entries for that.
func Sample(entries []feed.Position) (sample []feed.Candidate) {
	for _, position := range entries[max(0, len(entries)-SampleSize):] {
		sample = append(sample, feed.Candidate{Position: position})
	}
	return sample
}
