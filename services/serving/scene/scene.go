// Package scene says what a list that viewers read is made of. Routes, query parsing, explain, preview, streams and
// metrics all come from these values, so a new list is one of them and a line in package scenes.
package scene

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"twinfeed/feed"
	"twinfeed/services/serving/filters"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/visibility"
)

// Scene is one list.
type Scene struct {
	Name feed.Scene
	// Path is that of its pages. Its other routes lie below it. An {id} in it is the filter About.
	Path string
	// Guests may read it without a token, if the server allows guests at all.
	Guests bool
	// Shared says that the list is the same for everyone before the rules apply, so an operator need name no viewer.
	Shared bool
	// Stored says that pages come from a list that was built earlier, whose age is worth watching.
	Stored bool
	// Consumes says that reading it changes what the viewer gets next, so a HEAD request must not stand in for a GET.
	Consumes bool
	// Unpaged says that its one answer has no limit and no cursor.
	Unpaged bool
	// Posted says that it is asked for by POST, with a body.
	Posted bool

	Filters []*filters.Filter
	// Options are the query parameters that Page reads itself.
	Options []string
	// Policy holds its own rules. The access rules apply whatever it says.
	Policy visibility.Policy

	// Page fills a page from the scene's source, and reads and writes its cursor. It is the only function that is required.
	Page func(ctx context.Context, r *paging.Request, page *paging.Page) error
	// Encode writes the members of an answer that are the scene's own. Without it they are "items", as cards.
	Encode func(ctx context.Context, b []byte, r *paging.Request, page *paging.Page) ([]byte, error)
	// Status counts what is new. A scene that has it can be refreshed, and streams announce its new versions.
	Status func(ctx context.Context, r *paging.Request) (paging.Status, error)
	// Newest names the version that a refresh would give. Streams count the new posts of the one scene that has it.
	Newest func(ctx context.Context, r *paging.Request) (version string, err error)
	// Rebuild makes a new version active.
	Rebuild func(ctx context.Context, r *paging.Request) (version string, err error)
	// Explain accounts for a post. Without it, the post is looked for in the top of a scroll.
	Explain func(ctx context.Context, r *paging.Request, postID string) (paging.Explanation, error)
	// Badge is set by the one scene whose unread items streams count.
	Badge Badge
	// Actions are further routes, for viewers only.
	Actions []Action
}

// Badge counts a viewer's unread items.
type Badge interface {
	// Unread also gives a mark, by which MayHaveChanged tells cheaply whether anything has arrived or been read since.
	Unread(ctx context.Context, r *paging.Request) (count int, mark uint64, err error)
	MayHaveChanged(viewer string, mark uint64) bool
}

// Action is a route below a scene's path.
type Action struct {
	Method, Path string
	// Do gets a function that reads the JSON body into a struct. A nil answer is 204.
	Do func(ctx context.Context, r *paging.Request, decode func(into any) error) (answer any, err error)
}

// Cards is the scene of posts that are asked for by id. It has no pages, and is in no Set.
var Cards = &Scene{Name: feed.Cards, Policy: visibility.Policy{AccessOnly: true}}

// Subject is a viewer who looks at the scene.
func (s *Scene) Subject(viewer string, filter feed.Filter, fenced feed.Moment) visibility.Subject {
	return visibility.Subject{Viewer: viewer, Scene: s.Name, Policy: &s.Policy, Filter: filter, Fenced: fenced}
}

// ParseFilter reads the scene's filters from a query.
func (s *Scene) ParseFilter(query url.Values) (feed.Filter, error) {
	f, err := filters.Parse(s.Name, s.Filters, query)
	if err == nil && f.About == "" && slices.Contains(s.Filters, filters.About) {
		err = feed.Invalid(filters.About.Name, "is required")
	}
	return f, err
}

// Account says why a post is in the scene, or why it is not.
func (s *Scene) Account(ctx context.Context, r *paging.Request, postID string) (e paging.Explanation, err error) {
	if s.Explain != nil {
		e, err = s.Explain(ctx, r, postID)
	} else {
		e, err = paging.ExplainByReading(ctx, r, postID, s.Page)
	}
	switch {
	case err != nil:
		return e, err
	case e.Rule != "":
		return e, e.NameCulprit(ctx, r, postID)
	case e.Position > 0 && s.Newest != nil:
		status, err := s.Status(ctx, r)
		e.AfterRefresh = e.Position <= status.NewCount
		return e, err
	}
	return e, nil
}

func (s *Scene) check() error {
	incomplete := func(r visibility.Rule) bool { return r.Name == "" || r.Hides == nil }
	switch {
	case !slices.Contains(feed.Scenes, s.Name):
		return errors.New("needs a name in feed.Scenes, or a declared feed could take it")
	case !strings.HasPrefix(s.Path, "/api/"):
		return errors.New("needs a path below /api")
	case strings.Contains(s.Path, "{") && !slices.Contains(s.Filters, filters.About):
		return errors.New("has a variable in its path, but not the filter About")
	case s.Page == nil:
		return errors.New("has no Page")
	case slices.ContainsFunc(s.Policy.Own, incomplete):
		return errors.New("has a rule without a name or a test")
	case s.Newest != nil && s.Status == nil:
		return errors.New("has Newest without Status")
	case s.Policy.AccessOnly && slices.Contains(feed.Feeds, s.Name):
		return errors.New("can be named in a mute, but applies none")
	}
	enforced := slices.ContainsFunc(s.Policy.Own, func(r visibility.Rule) bool { return r.Name == visibility.WithinFilter.Name })
	for _, filter := range s.Filters {
		applied := enforced
		switch filter {
		case filters.Language:
			applied = !s.Policy.AccessOnly && !s.Policy.Conversation
		case filters.About, filters.Owner:
			applied = true
		}
		if !applied {
			return fmt.Errorf("takes the filter %s, but has no rule that applies it", filter.Name)
		}
	}
	return nil
}
