package cursors

import (
	"twinfeed/feed"
	"twinfeed/internal/wire"
)

// Sealer seals and opens the cursors of one list, as one viewer reads it with one filter. The zero value leaves cursors out.
type Sealer struct {
	keys    Keys
	binding []byte
}

// For binds cursors to everything that names a list.
func (k Keys) For(parts ...string) Sealer {
	binding := make([]byte, 0, 64)
	for _, part := range parts {
		binding = wire.AppendString(binding, part)
	}
	return Sealer{k, binding}
}

// ForScene is For a viewer's scroll of a scene.
func (k Keys) ForScene(scene feed.Scene, viewer string, f *feed.Filter) Sealer {
	return k.For(f.AppendParts(append(make([]string, 0, 16), string(scene), viewer))...)
}

// Open returns the state in a cursor, or feed.ErrInvalidCursor.
func (s Sealer) Open(text string) ([]byte, error) {
	state, ok := s.keys.Open(text, s.binding)
	if !ok {
		return nil, feed.ErrInvalidCursor
	}
	return state, nil
}

// Append writes a cursor as a JSON string, or null for no state.
func (s Sealer) Append(b, state []byte) []byte {
	if state == nil || s.keys == nil {
		return append(b, "null"...)
	}
	return append(s.keys.Seal(append(b, '"'), state, s.binding), '"')
}
