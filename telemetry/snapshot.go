package telemetry

import (
	"math"
	"strconv"
	"strings"

	dto "github.com/prometheus/client_model/go"
)

// Sample is the present value of one series. Each bucket of a histogram is a sample that counts only its own range.
type Sample struct {
	// Name has no prefix.
	Name string
	// Labels has "le" for a bucket's upper bound.
	Labels map[string]string
	Value  float64
}

// Samples reads every series, so that the console shows the same figures as Prometheus.
func (m *Metrics) Samples() ([]Sample, error) {
	families, err := m.registry.Gather()
	var samples []Sample
	for _, family := range families {
		name := strings.TrimPrefix(family.GetName(), prefix)
		for _, series := range family.GetMetric() {
			histogram := series.GetHistogram()
			if histogram == nil {
				samples = append(samples, Sample{name, labelsOf(series), series.GetCounter().GetValue() + series.GetGauge().GetValue()})
				continue
			}
			var below uint64
			beyond := &dto.Bucket{UpperBound: new(math.Inf(1)), CumulativeCount: histogram.SampleCount}
			for _, bucket := range append(histogram.GetBucket(), beyond) {
				labels := labelsOf(series)
				labels["le"] = strconv.FormatFloat(bucket.GetUpperBound(), 'g', -1, 64)
				samples = append(samples, Sample{name, labels, float64(bucket.GetCumulativeCount() - below)})
				below = bucket.GetCumulativeCount()
			}
		}
	}
	return samples, err
}

func labelsOf(series *dto.Metric) map[string]string {
	labels := map[string]string{}
	for _, label := range series.GetLabel() {
		labels[label.GetName()] = label.GetValue()
	}
	return labels
}
