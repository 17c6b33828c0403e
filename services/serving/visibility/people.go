package visibility

import (
	"context"
	"fmt"

	"twinfeed/control/cache"
	"twinfeed/feed"
)

// ErrNoSuchPerson is the same for a user who does not exist and for one whom the viewer may not see.
var ErrNoSuchPerson = fmt.Errorf("%w: no such person", feed.ErrNotFound)

// PersonVerdict applies the access rules that are about an author, whatever they wrote.
func (v *View) PersonVerdict(person *cache.User) Verdict {
	switch {
	case person.Deleted:
		return Deleted
	case person.Suspended:
		return Suspended
	case v.Relations.Blocked.Has(person.Hash):
		return Blocked
	default:
		return ""
	}
}

// Person returns a user whom the viewer may ask about, and otherwise feed.ErrNotFound.
func (v *View) Person(ctx context.Context, id string) (*cache.User, error) {
	person, err := v.service.cache.Users.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	if v.PersonVerdict(person) != "" || !person.Written && !v.FollowsPerson(person) {
		return nil, ErrNoSuchPerson
	}
	return person, nil
}

// FollowsPerson reports whether the viewer follows a user, or is that user.
func (v *View) FollowsPerson(person *cache.User) bool {
	return v.Relations.Follows.Hashes.Has(person.Hash)
}

// SeesInside reports whether the viewer may see what a private account keeps to its followers.
func (v *View) SeesInside(person *cache.User) bool {
	return person.Written && !person.Private || v.FollowsPerson(person)
}
