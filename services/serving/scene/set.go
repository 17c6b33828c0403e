package scene

import (
	"fmt"
	"slices"
	"strings"

	"twinfeed/feed"
)

// Set is all the scenes of a server.
type Set []*Scene

// NewSet refuses scenes that are incomplete, so that a mistake stops the server from starting.
func NewSet(scenes ...*Scene) (Set, error) {
	set := Set(scenes)
	for i, s := range set {
		if err := s.check(); err != nil {
			return nil, fmt.Errorf("the scene %q %w", s.Name, err)
		}
		clashes := func(other *Scene) bool {
			return other.Name == s.Name || other.Path == s.Path || other.Newest != nil && s.Newest != nil || other.Badge != nil && s.Badge != nil
		}
		if slices.ContainsFunc(set[:i], clashes) {
			return nil, fmt.Errorf("the scene %q has the name, the path, the Newest or the Badge of another", s.Name)
		}
	}
	return set, nil
}

// Find returns a scene, or an error that lists them all.
func (set Set) Find(name feed.Scene) (*Scene, error) {
	var names []string
	for _, s := range set {
		if s.Name == name {
			return s, nil
		}
		names = append(names, string(s.Name))
	}
	return nil, feed.Invalid("scene", "must be one of %s", strings.Join(names, ", "))
}
