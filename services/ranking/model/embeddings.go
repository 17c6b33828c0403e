package model

import (
	"math"
	"math/bits"
	"slices"

	"twinfeed/feed"
)

const (
	// maxSpaces is how many lengths of embedding a model tells apart. Further ones are ignored.
	maxSpaces = 16
	// A space's centre moves each time its posts double, up to this many.
	settledCentre = 4096
)

// Point is an embedding in a space: a sketch less the space's centre, with the length 1.
type Point [feed.SketchSize]float32

// signs has a bit for each value of a point. The share in which two differ estimates their angle.
type signs [feed.SketchSize / 64]uint64

func (p *Point) signs() (s signs) {
	for i, value := range p {
		s[i/64] |= uint64(math.Float32bits(value)>>31) << (i % 64)
	}
	return s
}

func (s *signs) agreeing(other *signs) int {
	return feed.SketchSize - bits.OnesCount64(s[0]^other[0]) - bits.OnesCount64(s[1]^other[1]) -
		bits.OnesCount64(s[2]^other[2]) - bits.OnesCount64(s[3]^other[3])
}

// Cosine is that of the angle between two points.
func (p *Point) Cosine(other *Point) float64 {
	return float64(linear.Sdot(len(p), p[:], 1, other[:], 1))
}

func (p *Point) add(times float64, other *Point) {
	linear.Saxpy(len(p), float32(times), other[:], 1, p[:], 1)
}

func (p *Point) normalize() {
	if length := math.Sqrt(p.Cosine(p)); length > 0 {
		linear.Sscal(len(p), float32(1/length), p[:], 1)
	}
}

// space holds the sketches of the embeddings of one length. A model's embeddings mostly share one direction, which says
// nothing about any of them, so they are compared from their centre.
type space struct {
	length int
	centre Point
	// These three have a row for each sketch, in the order of their arrival. A post is None once its embedding has gone.
	sketches table[[feed.SketchSize]byte]
	signs    table[signs]
	posts    table[Ref]
}

func (s *space) bytes() int64 { return s.sketches.bytes() + s.signs.bytes() + s.posts.bytes() }

func (s *space) place(sketch *[feed.SketchSize]byte, p *Point) {
	for i, value := range sketch {
		p[i] = float32(int8(value)) - s.centre[i]
	}
	p.normalize()
}

func (s *space) sign(row Ref) {
	var p Point
	s.place(s.sketches.at(row), &p)
	*s.signs.at(row) = p.signs()
}

func (s *space) recentre() {
	// A few posts have a centre by chance, so it starts out drawn toward zero.
	const smoothing = 8
	s.centre = Point{}
	for row := range s.sketches.size {
		for i, value := range s.sketches.at(row) {
			s.centre[i] += float32(int8(value)) / float32(s.sketches.size+smoothing)
		}
	}
	for row := range s.sketches.size {
		s.sign(row)
	}
}

// spaceOf counts from 1, and is 0 if the model has no embedding of that length.
func (m *Model) spaceOf(sketch *feed.Sketch) uint8 {
	return uint8(1 + slices.IndexFunc(m.spaces, func(s *space) bool { return sketch != nil && s.length == sketch.Length }))
}

func (m *Model) putSketch(post Ref, sketch *feed.Sketch) {
	if sketch != nil && m.spaceOf(sketch) == 0 && len(m.spaces) < maxSpaces {
		m.spaces = append(m.spaces, &space{length: sketch.Length})
	}
	p, number := m.Post(post), m.spaceOf(sketch)
	if p.space != 0 && p.space != number {
		*m.spaces[p.space-1].posts.at(p.sketch) = None
		p.space = 0
	}
	if number == 0 {
		return
	}
	s, added := m.spaces[number-1], p.space == 0
	if added {
		p.space, p.sketch = number, s.posts.add(post)
		s.sketches.add(sketch.Values)
		s.signs.add(signs{})
	}
	*s.sketches.at(p.sketch) = sketch.Values
	s.sign(p.sketch)
	if count := uint32(s.posts.size); added && count <= settledCentre && bits.OnesCount32(count) == 1 {
		s.recentre()
	}
}

// Embedding is a point, and the space that it lies in. The zero value is none.
type Embedding struct {
	space uint8
	Point Point
}

// Exists reports whether there is one.
func (e *Embedding) Exists() bool { return e.space != 0 }

// Load takes a post's embedding.
func (e *Embedding) Load(m *Model, p *Post) {
	e.space = p.space
	if e.Exists() {
		s := m.spaces[p.space-1]
		s.place(s.sketches.at(p.sketch), &e.Point)
	}
}

// LoadSketch takes that of a post which the model need not hold.
func (e *Embedding) LoadSketch(m *Model, sketch *feed.Sketch) {
	e.space = m.spaceOf(sketch)
	if e.Exists() {
		m.spaces[e.space-1].place(&sketch.Values, &e.Point)
	}
}

// Cosine is 0 for embeddings that cannot be compared.
func (e *Embedding) Cosine(other *Embedding) float64 {
	if !e.Exists() || e.space != other.space {
		return 0
	}
	return e.Point.Cosine(&other.Point)
}

// Nearest lists up to n posts by their cosine with an embedding, out of the newest among. It scans their signs, which take 32
// bytes each, and computes the cosines of the few that agree most.
func (m *Model) Nearest(to *Embedding, n, among int) []Scored {
	const shortlisted = 4
	if !to.Exists() {
		return nil
	}
	s, wanted := m.spaces[to.space-1], to.Point.signs()
	shortlist := TopK{K: shortlisted * n}
	// The newest come first, and so win ties.
	for page := len(s.signs.pages) - 1; page >= 0 && among > 0; page-- {
		first := Ref(page * pageRows)
		rows := s.signs.pages[page][:min(pageRows, s.signs.size-first)]
		among -= len(rows)
		floor := int(shortlist.floor)
		for i := range rows {
			if agreeing := rows[i].agreeing(&wanted); agreeing > floor {
				shortlist.Offer(first+Ref(i), float64(agreeing))
			}
		}
	}
	nearest := TopK{K: n}
	var p Point
	for _, entry := range shortlist.kept {
		if post := *s.posts.at(entry.Row); m.Post(post).Recommendable {
			s.place(s.sketches.at(entry.Row), &p)
			nearest.Offer(post, p.Cosine(&to.Point))
		}
	}
	return nearest.Sorted()
}
