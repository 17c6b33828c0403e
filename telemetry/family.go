package telemetry

import (
	"maps"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	// maxLabelValues bounds the series of one label, whatever callers pass.
	maxLabelValues = 128
	overflowLabel  = "other"
)

// family resolves each label value to its series once. Reads take no lock and allocate nothing.
type family[V any] struct {
	create func(label string) V
	known  atomic.Pointer[map[string]V]
	mu     sync.Mutex
}

// newFamily creates the expected series at zero: Prometheus sees no increase in a series' first sample.
func newFamily[V any](create func(label string) V, expected ...string) *family[V] {
	f := &family[V]{create: create}
	f.known.Store(&map[string]V{})
	for _, label := range expected {
		f.of(label)
	}
	return f
}

func (f *family[V]) of(label string) V {
	if series, ok := (*f.known.Load())[label]; ok {
		return series
	}
	return f.add(label)
}

func (f *family[V]) add(label string) V {
	f.mu.Lock()
	defer f.mu.Unlock()
	known := *f.known.Load()
	if len(known) >= maxLabelValues {
		label = overflowLabel
	}
	if series, ok := known[label]; ok {
		return series
	}
	label = strings.Clone(label)
	grown := maps.Clone(known)
	grown[label] = f.create(strings.ToValidUTF8(label, "?"))
	f.known.Store(&grown)
	return grown[label]
}

// by makes a family of the one label of a vector.
func by[V any](with func(...string) V, expected ...string) *family[V] {
	return under(with, nil, expected...)
}

// under makes a family of the last label of a vector, given the values of those before it.
func under[V any](with func(...string) V, leading []string, expected ...string) *family[V] {
	return newFamily(func(label string) V { return with(append(leading[:len(leading):len(leading)], label)...) }, expected...)
}

func names[S ~string](values ...S) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}
