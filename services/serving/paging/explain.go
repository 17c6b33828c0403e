package paging

import (
	"context"
	"slices"

	"twinfeed/feed"
	"twinfeed/services/serving/visibility"
)

// locateDepth is how far down a scroll a post's position is looked for.
const locateDepth = 1000

// Explanation says why a post is in a viewer's scene, or why it is not.
type Explanation struct {
	Shown bool               `json:"shown"`
	Rule  visibility.Verdict `json:"rule,omitzero"`
	// About names the post that the rule holds for, if that is one which this post reposts, quotes or answers.
	About string `json:"about,omitzero"`
	// AfterRefresh says that the post is newer than the viewer's active version, so only a refresh gives it that Position.
	AfterRefresh bool `json:"afterRefresh,omitzero"`
	// ShownAs names the original of a repost.
	ShownAs string `json:"shownAs,omitzero"`
	// Position counts from 1 in a scroll started now. It is left out for a post that lies deeper than was looked.
	Position    int           `json:"position,omitzero"`
	Score       float64       `json:"score"`
	Sources     []feed.Reason `json:"sources"`
	FeedVersion string        `json:"feedVersion,omitzero"`
	Variant     string        `json:"variant,omitzero"`
	// Ranking holds the scene's own account of the score.
	Ranking any `json:"ranking,omitzero"`
}

// Verdict starts an explanation for a scene that proposes every post.
func Verdict(ctx context.Context, r *Request, postID string) (Explanation, error) {
	items, err := r.JudgeIDs(ctx, []string{postID}, feed.ReasonLatest)
	if err != nil {
		return Explanation{}, err
	}
	return Explanation{Shown: items[0].Verdict == "", Rule: items[0].Verdict}, nil
}

// ExplainByReading accounts for a post in any scene, by reading the top of a scroll.
func ExplainByReading(ctx context.Context, r *Request, postID string, read func(context.Context, *Request, *Page) error) (Explanation, error) {
	e, err := Verdict(ctx, r, postID)
	if !e.Shown {
		return e, err
	}
	return ExplainByFinding(ctx, r, postID, read)
}

// ExplainByFinding accounts for an item that no rule is known to hide, by looking for it in the top of a scroll.
func ExplainByFinding(ctx context.Context, r *Request, id string, read func(context.Context, *Request, *Page) error) (Explanation, error) {
	e, ended := Explanation{Shown: true}, false
	err := e.search(r, id, func(deep *Request, page *Page) error {
		deep.DryRun = true
		err := read(ctx, deep, page)
		ended = page.Next == nil
		return err
	})
	if e.Position == 0 && ended {
		e.Shown, e.Rule = false, visibility.NotACandidate
	}
	return e, err
}

// NameCulprit sets About, for a post that a rule hides.
func (e *Explanation) NameCulprit(ctx context.Context, r *Request, postID string) error {
	loaded, err := r.Load(ctx, postID)
	if err != nil {
		return err
	}
	if culprit := r.Culprit(loaded[0], e.Rule); culprit != nil {
		e.About = culprit.ID
	}
	return nil
}

// Locate runs the paging loop to find the post's position, and the reasons on its card.
func (e *Explanation) Locate(ctx context.Context, r *Request, source Source, slots *Slots, postID string) error {
	return e.search(r, postID, func(deep *Request, page *Page) error {
		_, err := Fill(ctx, deep, source, slots, page)
		return err
	})
}

func (e *Explanation) search(r *Request, postID string, fill func(*Request, *Page) error) error {
	deep, page := *r, NewPage()
	defer page.Release()
	deep.Limit, page.unsent = locateDepth, true
	err := fill(&deep, page)
	i := slices.IndexFunc(page.Items, func(item *visibility.Item) bool {
		return item.ID == postID || item.ItemID == postID || item.Entry != nil && item.Entry.Shown().ID == postID
	})
	if i < 0 {
		return err
	}
	item := page.Items[i]
	e.Position, e.Sources = i+1, []feed.Reason{item.Reason}
	for reason := range feed.ReasonCount {
		if reason != item.Reason && item.Reasons.Has(reason) {
			e.Sources = append(e.Sources, reason)
		}
	}
	return err
}
