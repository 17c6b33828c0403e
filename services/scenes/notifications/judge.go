package notifications

import (
	"context"
	"slices"

	"twinfeed/control/cache"
	"twinfeed/control/inbox"
	"twinfeed/feed"
	"twinfeed/services/serving/cards"
	"twinfeed/services/serving/visibility"
)

const (
	// namedActors is how many of a group's actors an item names.
	namedActors = 3
	// moreActions is how far a large group is read when its latest actors are hidden.
	moreActions = 1000
)

// noActors is the verdict on a group whose actions were all undone, or are hidden.
const noActors visibility.Verdict = "NO_ACTORS"

// notification is an item's detail.
type notification struct {
	entry      *inbox.Entry
	kind       feed.NotificationType
	actorCount int
	// actorIDs has the latest first. The actors are loaded for the page alone.
	actorIDs [namedActors]string
	actors   [namedActors]*cache.User
	unread   bool
}

// Bytes implements visibility.Item's Detail.
func (n *notification) Bytes() (bytes int) {
	for _, actor := range n.actors {
		if actor != nil {
			bytes += cards.PersonBytes(actor)
		}
	}
	return bytes
}

// judge makes an item of each entry. One that is shown stands at its latest action that the viewer may see.
func (s *source) judge(ctx context.Context, entries []inbox.Entry) ([]visibility.Item, error) {
	posts := make([]string, len(entries))
	for i := range entries {
		if entries[i].Type != feed.FollowNotification {
			posts[i] = entries[i].Subject
		}
	}
	items, err := s.view.JudgeIDs(ctx, posts, feed.ReasonLatest)
	if err != nil {
		return nil, err
	}
	hiddenReposts, err := s.hiddenReposts(ctx, entries...)
	if err != nil {
		return nil, err
	}
	details := make([]notification, len(entries))
	for i := range items {
		item, n := &items[i], &details[i]
		n.entry, n.kind = &entries[i], entries[i].Type
		item.Position, item.ItemID, item.Detail = n.entry.Position, n.entry.ID, n
		if n.kind == feed.FollowNotification {
			item.Entry, item.Verdict = nil, ""
		}
		switch {
		case item.Verdict != "":
		case n.kind == "":
			item.Verdict = s.judgePost(item.Entry, n)
		case item.Entry != nil && !s.view.Owns(item.Entry):
			item.Verdict = visibility.NotACandidate
		case slices.Contains(s.served, shortFingerprint(item.ID)):
			item.Verdict = visibility.Duplicate
		default:
			err = s.judgeGroup(ctx, item, n, hiddenReposts)
		}
		if err != nil {
			return nil, err
		}
		if item.Verdict == "" && item.At < s.view.Now-feed.NotificationLife {
			item.Verdict = visibility.NotACandidate
		}
		n.unread = item.At > s.readUpTo
	}
	return items, nil
}

// judgePost takes the first way in which a post concerns the viewer.
func (s *source) judgePost(f *visibility.Facts, n *notification) visibility.Verdict {
	v := s.view
	switch {
	case v.Owns(f) || f.IsRepost():
		return visibility.NotACandidate
	case f.Above() != nil && v.Owns(f.Above()):
		n.kind = feed.ReplyNotification
	case f.Quoted() != nil && v.Owns(f.Quoted()):
		n.kind = feed.QuoteNotification
	case slices.Contains(f.Post.Mentions, v.Viewer):
		n.kind = feed.MentionNotification
	default:
		return visibility.NotACandidate
	}
	n.actorCount, n.actorIDs[0] = 1, f.Author.ID
	return ""
}

func (s *source) judgeGroup(ctx context.Context, item *visibility.Item, n *notification, hiddenReposts map[string]bool) error {
	latest := s.takeActors(n, n.entry.Actions, hiddenReposts)
	large := n.entry.Actors > inbox.MaxExact
	if large && n.actorCount < namedActors {
		group := *n.entry
		var err error
		group.Actions, err = s.Inbox.MoreActions(ctx, group, s.until, moreActions)
		if err == nil {
			hiddenReposts, err = s.hiddenReposts(ctx, group)
		}
		if err != nil {
			return err
		}
		latest, large = s.takeActors(n, group.Actions, hiddenReposts), len(group.Actions) == moreActions
	}
	if n.actorCount == 0 {
		item.Verdict = noActors
		return nil
	}
	if large {
		n.actorCount = n.entry.Actors
	}
	item.At = latest
	return nil
}

// takeActors counts and names those whose actions the viewer may see, and returns the time of the latest.
func (s *source) takeActors(n *notification, actions []inbox.Action, hiddenReposts map[string]bool) (latest feed.Time) {
	v := s.view
	silencesAny := len(v.Relations.Blocked)+len(v.Relations.Mutes) > 0
	var reposters []string
	n.actorCount = 0
	for i := range actions {
		a := &actions[i]
		if a.Actor == v.Viewer || silencesAny && v.Silences(cache.Hash(a.Actor)) {
			continue
		}
		if a.Repost != "" {
			if hiddenReposts[a.Repost] || slices.Contains(reposters, a.Actor) {
				continue
			}
			reposters = append(reposters, a.Actor)
		}
		if n.actorCount < namedActors {
			n.actorIDs[n.actorCount] = a.Actor
		}
		n.actorCount, latest = n.actorCount+1, max(latest, a.At)
	}
	return latest
}

// hiddenReposts judges the reposts of some groups, since each is a post with an audience of its own.
func (s *source) hiddenReposts(ctx context.Context, groups ...inbox.Entry) (hidden map[string]bool, err error) {
	var ids []string
	for i := range groups {
		if groups[i].Type != feed.RepostNotification {
			continue
		}
		for _, action := range groups[i].Actions {
			ids = append(ids, action.Repost)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	reposts, err := s.view.JudgeIDs(ctx, ids, feed.ReasonLatest)
	hidden = map[string]bool{}
	for i := range reposts {
		if reposts[i].Verdict != "" {
			hidden[reposts[i].ID] = true
		}
	}
	return hidden, err
}
