package train

import (
	"slices"

	"gonum.org/v1/gonum/mat"
)

// strengths says how hard each free weight is drawn toward its prior.
func (f *fitter) strengths() []float64 {
	strengths := make([]float64, len(f.free))
	for i, k := range f.free {
		strengths[i] = priorStrength * f.meanWeight() * max(f.variances[k]/float64(f.examples), leastDeviation*leastDeviation)
	}
	return strengths
}

func (f *fitter) meanWeight() float64 { return f.totalWeight / float64(f.examples) }

// withPrior adds that pull to the quadratic of the earlier batches.
func (f *fitter) withPrior(strengths []float64) (curvature *mat.SymDense, pull *mat.VecDense) {
	curvature, pull = mat.NewSymDense(len(f.free), nil), mat.VecDenseCopyOf(f.pull)
	curvature.CopySym(f.curvature)
	for i, k := range f.free {
		curvature.SetSym(i, i, curvature.At(i, i)+strengths[i])
		pull.SetVec(i, pull.AtVec(i)+strengths[i]*f.prior[k])
	}
	return curvature, pull
}

// dropNoise is automatic relevance determination: the less the examples have to say against a weight's prior, the harder
// it is drawn back there. Many features and a weak signal would otherwise give mostly noise.
func (f *fitter) dropNoise() {
	// A weight moves once it is about the root of caution standard errors from its prior.
	const rounds, caution, mostTimes = 30, 3, 1e5
	least := f.strengths()
	strengths := slices.Clone(least)
	for range rounds {
		curvature, pull := f.withPrior(strengths)
		var covariance mat.Dense
		if covariance.Inverse(curvature) != nil {
			return
		}
		var x mat.VecDense
		x.MulVec(&covariance, pull)
		for i, k := range f.free {
			f.weights[k] = x.AtVec(i)
			determined, moved := 1-strengths[i]*covariance.At(i, i), f.weights[k]-f.prior[k]
			wanted := caution * f.meanWeight() * determined / (moved*moved + 1e-12)
			strengths[i] = min(max(wanted, least[i]), mostTimes*least[i])
		}
	}
}
