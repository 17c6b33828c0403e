package people

import (
	"cmp"
	"context"
	"strconv"

	"twinfeed/control/cache"
	"twinfeed/control/changelog"
	"twinfeed/control/lists"
	"twinfeed/feed"
	"twinfeed/services/serving/cards"
	"twinfeed/services/serving/paging"
	"twinfeed/services/serving/visibility"
)

// record is an item's detail: a person, as the viewer gets them.
type record struct {
	*cache.User
	counts     feed.PersonCounts
	followedBy bool
	// hasReason says that the record shows its item's.
	hasReason bool
}

// Bytes implements visibility.Item's Detail.
func (p *record) Bytes() int { return cards.PersonBytes(p.User) }

// source gives a list's entries, and judges them as people.
type source struct {
	*paging.Keyset
	judge
}

// judge makes records of people. Its index is nil unless they come from one.
type judge struct {
	service *Service
	view    *visibility.View
	index   *lists.Index
}

func asPeople(candidates []feed.Candidate) []visibility.Item {
	items := make([]visibility.Item, len(candidates))
	for i := range candidates {
		items[i] = visibility.Item{Candidate: candidates[i], ItemID: candidates[i].ID}
	}
	return items
}

// Judge implements paging.Judging. An entry that is a repost stands for its author, if the viewer may access it.
func (s *source) Judge(ctx context.Context, candidates []feed.Candidate) ([]visibility.Item, error) {
	items := asPeople(candidates)
	if !s.index.OfPosts {
		return s.judgePeople(ctx, items)
	}
	reposts, err := s.view.Judge(ctx, candidates)
	if err != nil {
		return nil, err
	}
	for i := range reposts {
		items[i].Verdict, items[i].ItemID = reposts[i].Verdict, ""
		if reposts[i].Verdict == "" {
			items[i].ItemID = reposts[i].Entry.Author.ID
		}
	}
	return s.judgePeople(ctx, items)
}

// judgePeople gives a record and a verdict to each item whose ItemID names a person.
func (s judge) judgePeople(ctx context.Context, items []visibility.Item) ([]visibility.Item, error) {
	records, ids, pairs := make([]record, len(items)), make([]string, len(items)), make([]string, len(items))
	ownFollowers := s.index == lists.Followers && s.view.Filter.About == s.view.Viewer
	for i := range items {
		ids[i], records[i].followedBy = items[i].ItemID, ownFollowers
		if ids[i] != "" && s.view.Viewer != "" && !ownFollowers {
			pairs[i] = changelog.Pair(s.view.Viewer, ids[i])
		}
	}
	// The three tables load side by side.
	id := func(i int) string { return ids[i] }
	waitForCounts := s.service.counts.Begin(len(ids), id, func(i int, counts feed.PersonCounts) { records[i].counts = counts })
	waitForFollows := s.service.follows.Begin(len(ids), func(i int) string { return pairs[i] }, func(i int, follows bool) { records[i].followedBy = follows })
	err := s.service.Cache.Users.Each(ctx, len(ids), id, func(i int, user *cache.User) {
		records[i].User = user
		items[i].Verdict, items[i].Detail = s.view.PersonVerdict(user), &records[i]
	})
	return items, cmp.Or(err, waitForCounts(ctx), waitForFollows(ctx))
}

func encodePeople(_ context.Context, b []byte, r *paging.Request, page *paging.Page) ([]byte, error) {
	b = append(b, `"items":[`...)
	for i, item := range page.Items {
		if i > 0 {
			b = append(b, ',')
		}
		person := item.Detail.(*record)
		b = person.appendMembers(append(b, '{'), r.View)
		if person.hasReason {
			b = cards.AppendString(append(b, `,"reason":`...), item.Reason.String())
		}
		b = append(b, '}')
	}
	return append(b, ']'), nil
}

func encodePerson(_ context.Context, b []byte, r *paging.Request, page *paging.Page) ([]byte, error) {
	return page.Items[0].Detail.(*record).appendMembers(b, r.View), nil
}

func (p *record) appendMembers(b []byte, v *visibility.View) []byte {
	mute, muted := v.Relations.Mutes[p.Hash]
	b = strconv.AppendBool(append(cards.AppendPerson(b, p.User), `,"private":`...), p.Private)
	b = strconv.AppendInt(append(b, `,"counts":{"followers":`...), p.counts.Followers, 10)
	b = strconv.AppendInt(append(b, `,"following":`...), p.counts.Following, 10)
	b = strconv.AppendInt(append(b, `,"posts":`...), p.counts.Posts, 10)
	b = strconv.AppendBool(append(b, `},"viewer":{"following":`...), p.ID != v.Viewer && v.FollowsPerson(p.User))
	b = strconv.AppendBool(append(b, `,"followedBy":`...), p.followedBy)
	b = strconv.AppendBool(append(b, `,"muted":`...), muted && !mute.Ended(v.Now))
	return append(b, '}')
}
