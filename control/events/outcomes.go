package events

import (
	"context"

	"twinfeed/control/packs"
	"twinfeed/control/queries"
	"twinfeed/feed"
)

// Outcome is what one user did on the pages of one variant. All but Impressions count a post once.
type Outcome struct {
	UserID                                string
	Impressions, Engaged, Viewed, Refused int64
}

// Outcomes visits each user who has events that are credited to the variant with this label, and arrived by a time.
func (s *Store) Outcomes(ctx context.Context, label string, until feed.Time, visit func(Outcome)) error {
	var o Outcome
	var briefs [][]byte
	return s.db.EachRow(ctx, queries.Outcomes, []any{label, (until + 1).Std()}, []any{&o.UserID, &o.Impressions, &briefs}, func() error {
		engaged, viewed, refused := postSet{}, postSet{}, postSet{}
		for _, brief := range briefs {
			err := (&packs.Pack{Brief: brief}).Each(func(e *feed.Event) {
				engaged.addIf(e.Type.Engages(), e.PostID)
				viewed.addIf(e.Type.Opens(), e.PostID)
				refused.addIf(e.Type.Refuses(), e.PostID)
			})
			if err != nil {
				return err
			}
		}
		o.Engaged, o.Viewed, o.Refused = int64(len(engaged)), int64(len(viewed)), int64(len(refused))
		visit(o)
		return nil
	})
}

type postSet map[string]struct{}

func (s postSet) addIf(counts bool, postID string) {
	if counts {
		s[postID] = struct{}{}
	}
}
