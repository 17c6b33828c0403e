package check

import (
	"bytes"
	"encoding/json/v2"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"twinfeed/feed"
)

// forYouPages bounds a For You scroll, which also holds the deployment's own posts.
const forYouPages = 6

type item struct {
	ID   string `json:"id"`
	Post struct {
		ID string `json:"id"`
	} `json:"post"`
	// Viewer is nil in a notification.
	Viewer *struct {
		Liked bool `json:"liked"`
	} `json:"viewer"`
}

type page struct {
	Items      []item         `json:"items"`
	NextCursor string         `json:"nextCursor"`
	HasMore    bool           `json:"hasMore"`
	Condition  feed.Condition `json:"condition"`
}

// scroll reads a list from its top, and changes the world between its pages.
func (w *world) scroll(l list) *Finding {
	due := slices.Clone(w.posts)
	served := map[string]bool{}
	method, path, cursor := http.MethodGet, l.path+"?", ""
	if l.refreshes {
		method, path = http.MethodPost, l.path+"/refresh?"
	}
	for pages := 1; ; pages++ {
		limit := 5 + w.random.IntN(40)
		due = slices.DeleteFunc(due, func(p *post) bool { return !p.accessible() || !l.holds(p) })
		query := url.Values{"viewer": {w.viewer}, "limit": {strconv.Itoa(limit)}}
		maps.Copy(query, l.query)
		if cursor != "" {
			query.Set("cursor", cursor)
		}
		status, body, finding := w.call(method, path+query.Encode(), nil, http.StatusGone)
		if finding != nil || status == http.StatusGone && !l.newestFirst {
			return finding // A stored ranking may be lost with MongoDB.
		}
		w.pages.Add(1)
		var got page
		if json.Unmarshal(body, &got) != nil || status != http.StatusOK || got.HasMore != (got.NextCursor != "") {
			return found(BadAnswer, "%s answered %d %.200s", l.name, status, body)
		}
		if due, finding = w.inspect(l, &got, body, served, due); finding != nil {
			return finding
		}
		switch {
		case !got.HasMore && len(due) > 0:
			return w.missing(due[0], FalseEnd, l.name)
		case got.HasMore && len(got.Items) != limit && got.Condition != feed.HighFilterRate:
			return found(BadAnswer, "%s gave %d of %d items before its end", l.name, len(got.Items), limit)
		case !got.HasMore || l.ranked && pages == forYouPages:
			return nil
		case w.random.IntN(2) == 0:
			if finding := w.change(); finding != nil {
				return finding
			}
		}
		method, path, cursor = http.MethodGet, l.path+"?", got.NextCursor
	}
}

// inspect judges one page, and returns the posts that are still due after it.
func (w *world) inspect(l list, got *page, body []byte, served map[string]bool, due []*post) ([]*post, *Finding) {
	for _, p := range w.posts {
		switch {
		case p.accessible() || !bytes.Contains(body, []byte(p.text())):
		case p.author.blocked && p.author.followed && !p.deleted:
			return nil, found(StaleBlock, "%s holds %s after its author was blocked", l.name, p.ID)
		default:
			return nil, found(Leak, "%s holds the text of %s, which is deleted or for followers only", l.name, p.ID)
		}
	}
	for _, item := range got.Items {
		if served[item.ID] {
			return nil, found(Repeat, "%s gave %s twice", l.name, item.ID)
		}
		served[item.ID] = true
		named := func(p *post) bool { return p.ID == item.Post.ID }
		if i := slices.IndexFunc(w.posts, named); i >= 0 && w.posts[i].liked && (item.Viewer != nil && !item.Viewer.Liked || l.ranked) {
			return nil, found(LostWrite, "the like of %s was acknowledged, and %s does not know of it", item.ID, l.name)
		}
		i := slices.IndexFunc(due, named)
		if i > 0 && l.newestFirst {
			return nil, w.missing(due[0], Hole, l.name)
		}
		if i >= 0 {
			due = slices.Delete(due, i, i+1)
		}
	}
	return due, nil
}
