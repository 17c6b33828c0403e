package paging

import (
	"context"
	"errors"
	"time"

	"twinfeed/feed"
	"twinfeed/internal/stopwatch"
	"twinfeed/services/serving/visibility"
)

const (
	maxBatch = 512
	// timeReserve is what the last batch and the cards may need of a request's time.
	timeReserve = 900 * time.Millisecond
)

// ErrSpent is a Builder's answer when it has done enough work for one request.
var ErrSpent = errors.New("the source has spent its budget")

// Source proposes a scene's candidates in order.
type Source interface {
	// Peek appends up to n candidates from the current place, without passing them. None means the end.
	Peek(ctx context.Context, to []feed.Candidate, n int) ([]feed.Candidate, error)
	// Pass moves on over a non-empty start of what Peek just gave.
	Pass(examined []feed.Candidate)
}

// Builder is a source whose candidates are ranked and stored a stretch at a time. Peek gives only what is built.
type Builder interface {
	// BuildNext moves on to the next stretch, building it if need be. It reports false at the end of the list.
	BuildNext(ctx context.Context) (bool, error)
}

// Judging is a source whose items are more than posts, such as people. It judges them with the view's rules.
type Judging interface {
	// Judge gives an item for each of the candidates that Peek just gave.
	Judge(ctx context.Context, candidates []feed.Candidate) ([]visibility.Item, error)
}

func nextCandidates(ctx context.Context, source Source, to []feed.Candidate, n int) ([]feed.Candidate, error) {
	builder, builds := source.(Builder)
	for {
		candidates, err := source.Peek(ctx, to, n)
		if len(candidates) > 0 || err != nil || !builds {
			return candidates, err
		}
		more, err := builder.BuildNext(ctx)
		if !more || err != nil {
			return nil, err
		}
	}
}

// Fill adds items from the source until the page is full, the source ends or the budget is spent, and reports whether
// more may follow. The source is left just past the last candidate examined. Slots may be nil.
func Fill(ctx context.Context, r *Request, source Source, slots *Slots, page *Page) (more bool, err error) {
	defer func(start time.Duration) { page.ScanTime += stopwatch.Read() - start }(stopwatch.Read())
	if err := slots.judge(ctx, r.View); err != nil {
		return false, err
	}
	budget := max(r.Tuned.Paging.ScanBudget, r.Limit+1)
	judge, judgesItself := source.(Judging)
	if !judgesItself {
		judge = r.View
	}
	candidates := page.batch[:0]
	// Even a request that has waited long for a build has time for a few pages' worth, and so is not short for one hidden post.
	atLeast := 3 * r.Limit
	for scanned, passed := 0, 0; scanned < budget && (scanned < atLeast || !Late(ctx)); {
		// One more than fits tells whether this is the last page.
		wanted := r.Limit + 1 - len(page.Items)
		likelyNeeded := wanted * (scanned + 1) / (passed + 1)
		candidates, err = nextCandidates(ctx, source, candidates[:0], min(likelyNeeded, maxBatch, budget-scanned))
		if errors.Is(err, ErrSpent) {
			break
		}
		if err != nil {
			return false, err
		}
		if len(candidates) == 0 {
			return slots.placeRest(page, r.Limit), nil
		}
		items, err := judge.Judge(ctx, candidates)
		if err != nil {
			return false, err
		}
		for i := range items {
			item := &items[i]
			if item.Verdict == "" && slots.reserves(item.ID) {
				item.Verdict = visibility.Duplicate
			}
			if item.Verdict != "" {
				page.Scanned++
				page.filtered(item.Verdict)
				continue
			}
			slots.placeDue(page, r.Limit)
			if !page.Add(item, r.Limit) {
				// The page filled in mid-batch. Resuming from the batch's end would skip posts that were never served.
				if i > 0 {
					source.Pass(candidates[:i])
				}
				return true, nil
			}
			page.Scanned++
			slots.advance()
			passed++
		}
		source.Pass(candidates)
		scanned += len(candidates)
	}
	if len(page.Items) < r.Limit {
		page.Condition = feed.HighFilterRate
	}
	return true, nil
}

// Late reports whether a request must start no more long work.
func Late(ctx context.Context) bool {
	deadline, ok := ctx.Deadline()
	return ok && time.Until(deadline) < timeReserve
}

// Count returns how many items of the source the viewer would see, up to most, and whether there may be more.
func Count(ctx context.Context, r *Request, source Source, most int) (count int, more bool, err error) {
	counting, page := *r, NewPage()
	defer page.Release()
	counting.Limit, page.unsent = most, true
	more, err = Fill(ctx, &counting, source, nil, page)
	return len(page.Items), more, err
}
