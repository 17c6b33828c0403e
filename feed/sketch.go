package feed

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

const (
	// SketchSize is the number of values in a sketch. It is a power of two.
	SketchSize = 256
	// sketchScale makes a byte span four standard deviations of a value, to each side.
	sketchScale = 512
)

// Sketch is an embedding cut down to a fixed size. The cosine of two sketches is close to that of their embeddings, and
// only rounding separates the two for an embedding of up to SketchSize numbers. Outlines store it, so its making must not change.
type Sketch struct {
	// Length is that of the embedding. Sketches of different lengths say nothing about each other.
	Length int `json:"length"`
	// Values are signed.
	Values [SketchSize]byte `json:"values"`
}

// NewSketch is nil for an embedding without a direction.
func NewSketch(embedding []float64) *Sketch {
	length := floats.Norm(embedding, 2)
	if length == 0 || math.IsInf(length, 0) {
		return nil
	}
	coin := rand.NewPCG(1, 1)
	flip := func(x float64) float64 { return x * float64(int(coin.Uint64()&2)-1) }
	var folded [SketchSize]float64
	for i, x := range embedding {
		folded[i%SketchSize] += flip(x / length)
	}
	// These rounds are a random rotation, after which each value, and its sign alone, says equally much.
	const rounds = 3
	for range rounds {
		hadamard(&folded)
		for i, x := range folded {
			folded[i] = flip(x)
		}
	}
	length = floats.Norm(folded[:], 2)
	if length == 0 {
		return nil
	}
	s := &Sketch{Length: len(embedding)}
	for i, x := range folded {
		s.Values[i] = byte(int8(max(-math.MaxInt8, min(math.MaxInt8, math.Round(sketchScale*x/length)))))
	}
	return s
}

// hadamard is the Walsh-Hadamard transform, without its scaling.
func hadamard(v *[SketchSize]float64) {
	for stride := 1; stride < SketchSize; stride *= 2 {
		for start := 0; start < SketchSize; start += 2 * stride {
			for i := start; i < start+stride; i++ {
				v[i], v[i+stride] = v[i]+v[i+stride], v[i]-v[i+stride]
			}
		}
	}
}
