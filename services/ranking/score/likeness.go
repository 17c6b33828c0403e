package score

import (
	"math"

	"twinfeed/services/ranking/model"
)

// voteScale lets the logarithm tell small votes apart, which most are.
const voteScale = 300

// The features of how like the viewer's posts a post is, by its audience or its embedding.
var (
	// Peers is the log of the recent votes of the viewer's peers.
	Peers = &Feature{Name: "peers", Version: 2, Weight: 0.2, value: func(p *pair) float64 {
		return logScaled(p.votes.Recent, voteScale)
	}}
	// Similar is the log of their votes at any time.
	Similar = &Feature{Name: "similar", Version: 2, Weight: 0.2, value: func(p *pair) float64 {
		return logScaled(p.votes.AllTime, voteScale)
	}}
	// SimilarNiche is Similar relative to the post's audience.
	SimilarNiche = &Feature{Name: "similarNiche", Version: 2, value: func(p *pair) float64 {
		return logScaled(p.votes.AllTime/math.Sqrt(1+float64(p.post.Engagers)), voteScale)
	}}
	// Sequence is the log of how often others met the post just after the viewer's last few.
	Sequence = &Feature{Name: "sequence", Version: 1, Weight: 0.1, value: func(p *pair) float64 {
		return logScaled(p.votes.Next, voteScale)
	}}
	// Factors is the inner product of the post's factors and the viewer's.
	Factors = &Feature{Name: "factors", Version: 1, value: func(p *pair) float64 {
		return p.towardFactors(&p.Profile.Factors.All) * p.factorsLength
	}}
	// RecentFactors is the same for their last twenty posts or so.
	RecentFactors = &Feature{Name: "recentFactors", Version: 1, value: func(p *pair) float64 {
		return p.towardFactors(&p.Profile.Factors.Recent) * p.factorsLength
	}}
	// FactorCosine is the cosine of the two, which popularity does not raise.
	FactorCosine = &Feature{Name: "factorCosine", Version: 1, Weight: 1, value: func(p *pair) float64 {
		return p.towardFactors(&p.Profile.Factors.Direction)
	}}
	// Embedding is the cosine of the post's embedding and the mean of the viewer's.
	Embedding = &Feature{Name: "embedding", Version: 1, Weight: 3, value: func(p *pair) float64 {
		return p.Profile.Embeddings.Cosine(&p.embedding)
	}}
	// RecentEmbedding is the same for their last few posts.
	RecentEmbedding = &Feature{Name: "recentEmbedding", Version: 1, Weight: 1, value: func(p *pair) float64 {
		return p.Profile.Embeddings.Latest.Cosine(&p.embedding)
	}}
)

// towardFactors is the length of a vector in the direction of the post's factors.
func (p *pair) towardFactors(v *model.Vector) float64 {
	if p.factors == nil {
		return 0
	}
	return p.factors.Dot(v) / p.factorsLength
}
