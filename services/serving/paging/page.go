// Package paging is the one loop behind every feed: take candidates, judge them, and go on until the page is full.
package paging

import (
	"net/url"
	"slices"
	"sync"
	"time"

	"twinfeed/feed"
	"twinfeed/services/operate/tuning"
	"twinfeed/services/serving/cards"
	"twinfeed/services/serving/visibility"
)

// Limits on the items of a page.
const (
	DefaultLimit = 20
	MaxLimit     = 100
	// MaxNewCount is where counting stops.
	MaxNewCount = 100
)

// Request asks a scene for one page.
type Request struct {
	*visibility.View
	Tuned tuning.Tuned
	Limit int
	// Cursor is what an earlier page gave as Next or Previous; nil asks for a first page.
	Cursor []byte
	// Refresh asks for newer posts than those of the version OnScreen, which may be empty.
	Refresh  bool
	OnScreen string
	// Options has the query parameters that the scene declares as its own. They count on a first page alone.
	Options url.Values
	// Interests, if any, stand in for those of the viewer's settings, for one scroll. They are folded and sorted.
	Interests []string
	// Decode reads the JSON body into a struct, for a scene that is Posted. It is nil in an operator's explain or preview.
	Decode func(into any) error
	// DryRun builds what it needs afresh, and stores nothing.
	DryRun bool
	// Onlooker says that an operator reads as the viewer.
	Onlooker bool
}

// Passive reports whether the request must change nothing for the viewer: no active version, queued build or record of
// what was served. A deleted user's token may outlive their erasure.
func (r *Request) Passive() bool { return r.DryRun || r.Onlooker || r.Relations.Deleted }

// Owner is the viewer under whom the lists of a scroll are stored. Nothing is stored under a deleted user.
func (r *Request) Owner() string {
	if r.Relations.Deleted {
		return ""
	}
	return r.Viewer
}

// RefreshReason tells an app what became of its wish for newer posts.
type RefreshReason string

// The refresh reasons.
const (
	NewVersion     RefreshReason = "NEW_VERSION"
	RebuildQueued  RefreshReason = "REBUILD_QUEUED"
	NewerAvailable RefreshReason = "NEWER_AVAILABLE"
	CurrentFresh   RefreshReason = "CURRENT_VERSION_FRESH"
)

// Accepted reports whether a refresh led to a newer version, or will.
func (r RefreshReason) Accepted() bool { return r == NewVersion || r == RebuildQueued }

// Page is a scene's answer. Its items last as long as the request's view.
type Page struct {
	Items []*visibility.Item
	// Next is nil at the true end. Previous is set only on pages that HavePrevious, and is nil at the top.
	Next, Previous []byte
	HavePrevious   bool
	Version        string
	BuiltAt        feed.Time
	Refresh        RefreshReason
	NewCount       int
	Condition      feed.Condition
	Degraded       []string

	// UnreadCount is for notifications.
	UnreadCount int

	// Scanned counts the candidates examined, and Filtered those left out.
	Scanned  int
	ScanTime time.Duration
	Filtered []Filtered
	// Left is how much of a pool remains, or negative.
	Left int

	// Truncated says that the page ended early because the next item would make it too large.
	Truncated bool

	budget cards.Budget
	// unsent pages are only counted or searched, so their size does not matter.
	unsent bool
	// batch is room for an ordinary page's candidates.
	batch [DefaultLimit + 1]feed.Candidate
}

// Filtered counts the candidates that one rule left out.
type Filtered struct {
	Verdict visibility.Verdict
	Count   int
}

// Status is the state of a feed, without a page.
type Status struct {
	ActiveVersion string    `json:"activeVersion"`
	NewCount      int       `json:"newCount"`
	GeneratedAt   feed.Time `json:"generatedAt"`
}

var pages = sync.Pool{New: func() any { return &Page{} }}

// NewPage returns an empty page, to be released after use.
func NewPage() *Page {
	p := pages.Get().(*Page)
	p.Reset()
	return p
}

// Reset empties the page.
func (p *Page) Reset() {
	*p = Page{Items: p.Items[:0], Filtered: p.Filtered[:0], Refresh: CurrentFresh, Condition: feed.OK, Left: -1}
}

// Release lets another request use the page's memory.
func (p *Page) Release() {
	clear(p.Items)
	pages.Put(p)
}

// Degrade names something that the page had to do without.
func (p *Page) Degrade(names ...string) {
	for _, name := range names {
		if !slices.Contains(p.Degraded, name) {
			p.Degraded = append(p.Degraded, name)
		}
	}
}

// Add appends an item, unless the page is full.
func (p *Page) Add(item *visibility.Item, limit int) bool {
	if len(p.Items) == limit || p.Truncated {
		return false
	}
	if !p.unsent && !p.budget.Take(item) {
		// Apps know a short page by this condition, and ask for the next.
		p.Truncated, p.Condition = true, feed.HighFilterRate
		return false
	}
	p.Items = append(p.Items, item)
	return true
}

// Empty reports whether the page holds nothing, with nothing after it.
func (p *Page) Empty() bool { return len(p.Items) == 0 && p.Next == nil }

func (p *Page) filtered(rule visibility.Verdict) {
	for i := range p.Filtered {
		if p.Filtered[i].Verdict == rule {
			p.Filtered[i].Count++
			return
		}
	}
	p.Filtered = append(p.Filtered, Filtered{rule, 1})
}
