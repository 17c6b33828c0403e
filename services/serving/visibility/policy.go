package visibility

import "context"

// Policy is what a scene adds to the access rules. The zero value applies those and the viewer's preferences.
type Policy struct {
	// AccessOnly leaves out the viewer's preferences, for lists that show what was asked for by name.
	AccessOnly bool
	// Conversation is for lists of what people said to each other. Mutes then apply only to an item itself, and languages not at all.
	Conversation bool
	// Own are the scene's own rules. They come last, and apply to the entry alone: not to what it reposts or quotes.
	Own []Rule

	// Prefetch, if set, starts to load what the scene will need of a viewer who is not in the cache. It must not wait.
	Prefetch func(viewer string)
	// Open, if set, loads what those rules need to know of the viewer, into View.State.
	Open func(ctx context.Context, v *View) error
	// Load, if set, loads what they need to know of entries.
	Load func(ctx context.Context, v *View, entries []*Facts) error
	// Revise, if set, may change the verdicts on a batch of items after the rules have given them.
	Revise func(ctx context.Context, v *View, items []Item) error
}

// AccessOnly is the policy for posts that are asked for by id.
var AccessOnly = &Policy{AccessOnly: true}

var defaultPolicy = &Policy{}
