package paging

import (
	"context"
	"slices"

	"twinfeed/feed"
	"twinfeed/internal/wire"
)

// MaxUnserved is where a scroll through a short list ends. It bounds the cursor, to about 1,400 characters.
const MaxUnserved = 200

// Unserved is the source of a short ranked list that is not stored, and may be ranked anew for each page.
// The cursor holds what was served, so that nothing repeats or is skipped however the order moves.
type Unserved struct {
	List []feed.Candidate
	next int
	// served has short fingerprints.
	served []uint32
}

// Peek implements Source.
func (u *Unserved) Peek(_ context.Context, to []feed.Candidate, n int) ([]feed.Candidate, error) {
	return append(to, u.List[u.next:min(len(u.List), u.next+n)]...), nil
}

// Pass implements Source.
func (u *Unserved) Pass(examined []feed.Candidate) { u.next += len(examined) }

func shortFingerprint(id string) uint32 { return uint32(feed.Fingerprint(id)) }

// Fill serves a page of the list. source is the list itself, or something that embeds it.
func (u *Unserved) Fill(ctx context.Context, r *Request, source Source, page *Page) error {
	started := r.Now
	if r.Cursor != nil {
		cursor := wire.NewReader(r.Cursor)
		started = feed.Time(cursor.Int())
		for range cursor.Count() {
			u.served = append(u.served, uint32(cursor.Int()))
		}
		if !cursor.Done() {
			return feed.ErrInvalidCursor
		}
		u.List = slices.DeleteFunc(slices.Clone(u.List), func(c feed.Candidate) bool { return slices.Contains(u.served, shortFingerprint(c.ID)) })
	}
	page.Version, page.BuiltAt = "at_"+started.Compact(), started
	more, err := Fill(ctx, r, source, nil, page)
	if count := len(u.served) + len(page.Items); more && count < MaxUnserved {
		page.Next = wire.AppendInt(wire.AppendInt(make([]byte, 0, 16+5*count), started), count)
		for _, item := range page.Items {
			u.served = append(u.served, shortFingerprint(item.ID))
		}
		for _, fingerprint := range u.served {
			page.Next = wire.AppendInt(page.Next, int64(int32(fingerprint)))
		}
	}
	if r.Cursor == nil && page.Empty() {
		page.Condition = feed.NoPosts
	}
	return err
}

// ListBytes is the memory that a list of candidates takes.
func ListBytes(list []feed.Candidate) int {
	bytes := 48 * cap(list)
	for i := range list {
		bytes += len(list[i].ID)
	}
	return bytes
}
