package visibility

import (
	"cmp"
	"slices"
)

// Verdict applies the rules to a loaded entry, then to the post that it reposts, and then looks at those that it refers to.
func (v *View) Verdict(f *Facts) Verdict {
	verdict := v.commonVerdict(f)
	if verdict == "" {
		verdict = v.firstThatHides(v.Policy.Own, f)
	}
	if verdict == "" && f.source != nil {
		verdict = v.commonVerdict(f.source)
	}
	shown := f.Shown()
	if verdict == "" && !v.Owns(shown) {
		verdict = v.referenceVerdict(shown)
	}
	if verdict == "" && shown.quoted != nil && v.mayQuote(shown.quoted) && v.mayQuote(shown.quoted.Shown()) {
		shown.Quote = shown.quoted.Shown()
		v.nameParentsAuthor(shown.Quote)
	}
	if verdict == "" {
		v.nameParentsAuthor(shown)
	}
	return verdict
}

func (v *View) nameParentsAuthor(reply *Facts) {
	parent := reply.above
	if parent == nil || !v.MayAccess(parent) {
		return
	}
	if source := sourceAbove(parent); source == nil || v.MayAccess(source) {
		reply.ReplyingTo = parent.Author
	}
}

// ThreadVerdict judges a post above a reply as any scene with these preferences would. It looks past a deletion.
func (v *View) ThreadVerdict(f *Facts) Verdict {
	if verdict := v.commonVerdict(f); verdict != "" && verdict != Deleted {
		return verdict
	}
	return v.referenceVerdict(f)
}

// MayAccess applies the access rules alone.
func (v *View) MayAccess(f *Facts) bool { return v.firstThatHides(accessRules, f) == "" }

func (v *View) commonVerdict(f *Facts) Verdict {
	verdict := v.firstThatHides(accessRules, f)
	if verdict != "" || v.Policy.AccessOnly {
		return verdict
	}
	return v.firstThatHides(preferenceRules, f)
}

func (v *View) firstThatHides(rules []Rule, f *Facts) Verdict {
	own := v.Owns(f)
	for i := range rules {
		if r := &rules[i]; (!own || r.EvenOwn) && r.Hides(v, f) {
			return r.Name
		}
	}
	return ""
}

// mayQuote reports whether a quoted post's card may be shown inside another. The viewer did not ask for it by name,
// so their preferences count in every scene.
func (v *View) mayQuote(f *Facts) bool {
	objects := func(r Rule) bool { return !r.sparesQuotes && r.Hides(v, f) }
	return v.MayAccess(f) && (v.Owns(f) || !slices.ContainsFunc(preferenceRules, objects))
}

// referenceVerdict leaves out a reply or a quote for what it refers to, so that neither brings a blocked or muted person back.
func (v *View) referenceVerdict(f *Facts) (verdict Verdict) {
	if f.quoted != nil {
		verdict = cmp.Or(v.objection(f.quoted), v.objection(f.quoted.source))
	}
	if f.above != nil {
		verdict = cmp.Or(verdict, v.objection(f.above), v.objection(sourceAbove(f.above)), v.objection(f.first))
	}
	return verdict
}

// Culprit finds the post that a verdict on f is really about, if that is one which f refers to.
func (v *View) Culprit(f *Facts, verdict Verdict) *Facts {
	shown := f.Shown()
	switch own := v.commonVerdict(f); {
	case verdict == Thread:
		return cmp.Or(shown.first, shown.above)
	case own != "":
		return nil
	case f.source != nil && v.commonVerdict(f.source) == verdict:
		return f.source
	}
	referred := []*Facts{shown.quoted, shown.above, sourceAbove(shown.above), shown.first}
	if shown.quoted != nil {
		referred = append(referred, shown.quoted.source)
	}
	if i := slices.IndexFunc(referred, func(other *Facts) bool { return v.objection(other) == verdict }); i >= 0 {
		return referred[i]
	}
	return nil
}

// sourceAbove is the original of a repost that stands in a thread, and nil for any other post.
func sourceAbove(f *Facts) (source *Facts) {
	for range maxRepostChain {
		if f == nil || f.Post == nil || f.Post.RepostOf == "" {
			break
		}
		source, f = f.above, f.above
	}
	return source
}

// objection names what the viewer has against a post that another refers to, whatever else is true of it.
func (v *View) objection(f *Facts) Verdict {
	switch {
	case f == nil || f.Post == nil || v.Owns(f):
		return ""
	case v.blocks(f):
		return Blocked
	case v.Policy.AccessOnly || v.Policy.Conversation:
		return ""
	case mutedAuthor(v, f):
		return MutedAuthor
	// Were it to hold for a post out of reach, muting words would be a way to read that post.
	case mutedWord(v, f) && v.MayAccess(f):
		return MutedWord
	default:
		return ""
	}
}

// dropLateArrivals leaves out what arrived or moved after the scroll's first page, since the scroll may have passed it.
func (v *View) dropLateArrivals(items []Item) {
	if v.Scroll.Start.Stamp == v.Scroll.Now {
		return
	}
	for i := range items {
		if item := &items[i]; item.Entry.Post != nil && !v.InScroll(item.Entry.Post.Arrived) {
			item.Verdict = NotACandidate
		}
	}
}
