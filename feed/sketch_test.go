package feed

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func cosine(a, b []float64) float64 { return floats.Dot(a, b) / floats.Norm(a, 2) / floats.Norm(b, 2) }

func valuesOf(s *Sketch) (values []float64) {
	for _, value := range s.Values {
		values = append(values, float64(int8(value)))
	}
	return values
}

func TestSketchesKeepCosines(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 1))
	for length, tolerance := range map[int]float64{2: 0.02, 32: 0.02, 256: 0.02, 384: 0.15, 2048: 0.25} {
		for range 50 {
			a, b, likeness := make([]float64, length), make([]float64, length), 4*dice.Float64()-2
			for i := range a {
				a[i] = dice.NormFloat64()
				b[i] = 1e6 * (likeness*a[i] + dice.NormFloat64())
			}
			if got, want := cosine(valuesOf(NewSketch(a)), valuesOf(NewSketch(b))), cosine(a, b); math.Abs(got-want) > tolerance {
				t.Fatalf("with %d numbers the cosine is %.3f, want %.3f", length, got, want)
			}
		}
	}
}

func TestAnOutlineHoldsTheSketchThatIsAlreadyStored(t *testing.T) {
	post, err := DecodePost("p", false, Outline([]byte(`{"authorId":"ann","embedding":[0.25,-1,3]}`)))
	if err != nil {
		t.Fatal(err)
	}
	if sum := Fingerprint(string(post.Sketch.Values[:])); post.Sketch.Length != 3 || sum != 0xd09f757671bb0a02 {
		t.Errorf("the sketch has the length %d and the fingerprint %#x", post.Sketch.Length, sum)
	}
	for _, embedding := range []string{"[]", "[0,0]"} {
		if post, err := DecodePost("p", false, Outline([]byte(`{"authorId":"ann","embedding":`+embedding+`}`))); err != nil || post.Sketch != nil {
			t.Errorf("%s gives %+v, %v", embedding, post, err)
		}
	}
}
