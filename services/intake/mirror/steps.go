package mirror

import (
	"slices"

	"twinfeed/control/source/mapping"
	"twinfeed/feed"
	"twinfeed/internal/spool"
)

// phase orders the writes that lead from one state of the source to the next, when they take more than one transaction.
// All that closes comes before all that opens, so no state in between shows what neither end does.
type phase int

const (
	// closing has the deletes, blocks and mutes, what is withheld, and the fields by which users and communities restrict.
	closing phase = iota
	// restrictedPosts come before openPosts, since they restrict their replies.
	restrictedPosts
	openPosts
	opening
	reacting
	phases
)

// step is a validated write, in a form that can be spooled.
type step struct {
	// Kind is an index of mapping.Kinds.
	Kind   int
	IDs    [2]string
	Delete bool
	Fields feed.Fields
	// Early marks the restricting part of a write that follows whole.
	Early bool
}

func (s *step) bytes() int {
	const overhead = 96
	bytes := overhead + len(s.IDs[0]) + len(s.IDs[1])
	for _, value := range s.Fields {
		bytes += overhead + len(value)
	}
	return bytes
}

func (s *step) write() feed.Write {
	for name, value := range s.Fields {
		// A spool's file does not tell empty from nil.
		if len(value) == 0 {
			s.Fields[name] = nil
		}
	}
	return feed.Write{Kind: mapping.Kinds[s.Kind], IDs: s.IDs, Delete: s.Delete, Fields: s.Fields}
}

// steps holds the writes of one round or load, by phase.
type steps [phases]spool.Spool[step]

func (s *steps) add(in phase, w feed.Write, early bool) error {
	added := step{Kind: slices.Index(mapping.Kinds, w.Kind), IDs: w.IDs, Delete: w.Delete, Fields: w.Fields, Early: early}
	return s[in].Add(added, added.bytes())
}

// put adds a write in the phases that it belongs to.
func (s *steps) put(w feed.Write) error {
	if restricting := restrictingFields(&w); restricting != nil {
		if err := s.add(closing, feed.Write{Key: w.Key, Fields: restricting}, true); err != nil {
			return err
		}
	}
	return s.add(phaseOf(&w), w, false)
}

func (s *steps) len() (count int) {
	for i := range s {
		count += s[i].Len()
	}
	return count
}

func (s *steps) close() {
	for i := range s {
		s[i].Close()
	}
}

func isReaction(kind *feed.Kind) bool { return kind == mapping.Likes || kind == mapping.Collects }

// hides reports whether a fact of the kind shows less by being there.
func hides(kind *feed.Kind) bool {
	return kind == feed.KindBlock || kind == feed.KindMute || kind == feed.KindMutedWord
}

func isTrue(w *feed.Write, field string) bool { return string(w.Fields[field]) == "true" }

func phaseOf(w *feed.Write) phase {
	switch {
	case isReaction(w.Kind):
		return reacting
	case w.Delete != hides(w.Kind), isTrue(w, feed.WithheldField), w.Kind == feed.KindList && !isTrue(w, "public"):
		return closing
	case w.Kind != feed.KindPost:
		return opening
	}
	audience := feed.Audience(w.Fields.Text("audience"))
	if audience != "" && audience != feed.Public || w.Fields["communityId"] != nil || isTrue(w, "hidden") {
		return restrictedPosts
	}
	return openPosts
}

// restrictingFields are those by which a user or a community now restricts posts, or nil.
func restrictingFields(w *feed.Write) (fields feed.Fields) {
	if w.Kind != feed.KindUser && w.Kind != feed.KindCommunity {
		return nil
	}
	for name, value := range w.Fields {
		var restricts bool
		switch name {
		case "private", "suspended", "sensitive":
			restricts = string(value) == "true"
		case "recommendable":
			restricts = string(value) == "false"
		case "labels", "hiddenLabels":
			restricts = len(value) > len("[]")
		}
		if restricts {
			fields = fields.With(name, value)
		}
	}
	return fields
}
