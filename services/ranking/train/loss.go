package train

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// measure moves the free weights to x, and gives the batch's loss. It adds to those of the derivatives that are not nil.
func (f *fitter) measure(x, gradient []float64, hessian *mat.SymDense) (loss float64) {
	for i, k := range f.free {
		f.weights[k] = x[i]
	}
	var chances []float64
	var spread spread
	for _, e := range f.batch {
		chances = chances[:0]
		for i, row := range e.rows {
			chances = append(chances, f.weights.Score(e.valuesOf(i))+float64(row.offset))
		}
		logTotal := floats.LogSumExp(chances)
		for i, row := range e.rows {
			loss -= e.weight * float64(row.gain) * (chances[i] - logTotal)
			chances[i] = math.Exp(chances[i] - logTotal)
		}
		for i := 0; i < len(e.rows) && gradient != nil; i++ {
			miss, values := e.weight*(chances[i]-float64(e.rows[i].gain)), e.valuesOf(i)
			for j, k := range f.free {
				gradient[j] += miss * float64(values[k])
			}
		}
		if hessian != nil {
			spread.add(e, chances)
		}
	}
	for i := 0; i < len(f.free) && hessian != nil; i++ {
		for j := i; j < len(f.free); j++ {
			hessian.SetSym(i, j, hessian.At(i, j)+float64(spread.sum[f.free[i]*width+f.free[j]]))
		}
	}
	return loss
}

// spread sums the covariance of each example's values under its chances, which is the second derivative of its loss.
type spread struct{ sum, centred, mean []float32 }

func (s *spread) add(e *example, chances []float64) {
	if s.sum == nil {
		s.sum, s.mean = make([]float32, width*width), make([]float32, width)
	}
	clear(s.mean)
	for i, chance := range chances {
		for k, value := range e.valuesOf(i) {
			s.mean[k] += float32(chance) * value
		}
	}
	s.centred = s.centred[:0]
	for i, chance := range chances {
		root := float32(math.Sqrt(e.weight * chance))
		for k, value := range e.valuesOf(i) {
			s.centred = append(s.centred, root*(value-s.mean[k]))
		}
	}
	blas32.Implementation().Ssyrk(blas.Upper, blas.Trans, width, len(chances), 1, s.centred, width, 1, s.sum, width)
}
