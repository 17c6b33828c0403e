package ranking

import (
	"slices"
	"strings"
	"testing"

	"twinfeed/feed"
	"twinfeed/services/ranking/model"
	"twinfeed/services/ranking/rankingtest"
	"twinfeed/services/ranking/score"
)

const noon, pageSize = rankingtest.Noon, 20

func request(viewer string) Request {
	cfg := DefaultConfig()
	return Request{Viewer: Viewer{ID: viewer}, Now: noon, Config: &cfg, Size: 150}
}

func rank(m *model.Model, req Request, reach score.Learned) Result {
	return Rank(m, req, score.Trained{Reach: reach})
}

func profileOf(m *model.Model, user string) model.Summary {
	req := request(user)
	return m.Summarize(req.ProfileRequest(m))
}

func idsOf(candidates []feed.Candidate) (ids []string) {
	for _, c := range candidates {
		ids = append(ids, c.ID)
	}
	return ids
}

func onFirstPage(result Result, prefix string) (n int) {
	for _, c := range result.Candidates[:pageSize] {
		if strings.HasPrefix(c.ID, prefix) {
			n++
		}
	}
	return n
}

func explain(m *model.Model, req Request, postID string) *Explanation {
	req.Explain = postID
	return rank(m, req, nil).Explanation
}

func (e *Explanation) term(name string) Term {
	return e.Terms[slices.IndexFunc(e.Terms, func(t Term) bool { return t.Feature == name })]
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
