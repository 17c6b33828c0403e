package visibility

import (
	"slices"

	"twinfeed/feed"
)

// Learn adds to a sieve what hid some judged posts, if it will hide others: their communities, labels and expiry, and
// the hidden authors who wrote at least so many of them.
func (v *View) Learn(sieve *feed.Sieve, judged []Item, least int) {
	written := map[string]int{}
	for i := range judged {
		item := &judged[i]
		if item.Verdict == "" || item.Entry == nil || item.Entry.Post == nil || item.Entry.Author == nil {
			continue
		}
		switch f := item.Entry; {
		case v.hidesAuthor(f):
			written[f.Author.ID]++
			if written[f.Author.ID] == least && !slices.Contains(sieve.HiddenAuthors, f.Author.ID) {
				sieve.HiddenAuthors = append(sieve.HiddenAuthors, f.Author.ID)
			}
		case outsideCommunity(v, f) || len(v.hiddenLabels) > 0 && restrictedCommunity(v, f):
			v.close(sieve, f.Post.CommunityID)
		case item.Verdict == Restricted:
			sieve.HiddenLabels = v.hiddenLabels
		case item.Verdict == Expired:
			sieve.ExpiredBy = v.Now
		}
	}
}

func (v *View) close(sieve *feed.Sieve, community string) {
	if slices.Contains(sieve.Closed, community) {
		return
	}
	sieve.Closed = append(sieve.Closed, community)
	isClosed := func(id string) bool { return slices.Contains(sieve.Closed, id) }
	sieve.Joined = slices.DeleteFunc(slices.Clone(v.Relations.Targets(feed.KindMember)), isClosed)
}

// hidesAuthor reports whether every post by this one's author is hidden in the scene.
func (v *View) hidesAuthor(f *Facts) bool {
	if v.Owns(f) {
		return false
	}
	// A private account's posts for a community reach its members.
	private := f.Author.Private && !v.Follows(f) && len(v.Relations.Targets(feed.KindMember)) == 0
	unwanted := !f.Author.Recommendable && slices.ContainsFunc(v.Policy.Own, func(r Rule) bool { return r.Name == NotRecommendable })
	return f.Author.Deleted || f.Author.Suspended || v.Silences(f.Author.Hash) || unknownAuthor(v, f) || private || unwanted
}
