package ranking

import (
	"math"
	"slices"

	"twinfeed/feed"
	"twinfeed/services/ranking/model"
	"twinfeed/services/ranking/recall"
)

const (
	// The present is the last day, or the span of the newest presentPosts if that is shorter.
	presentPosts = 20_000
	// What is usual comes from up to usualSpans spans of the same length before it.
	usualSpans = 7
	// comparedTags are the most used at present. Only they can trend.
	comparedTags = 1000
	// The samples of a trend.
	presentSample, usualSample = 40, 20
)

// Trend is a tag that more people use now than usually, as far as the model knows who may see what.
type Trend struct {
	Tag            string
	Present, Usual Usage
}

// Usage is how much a tag was used in one span, or in the mean of several.
type Usage struct {
	Authors, Posts float64
	// Sample has the newest uses. From those that pass the visibility rules, the caller corrects the totals.
	Sample []Use
}

// Use is one author's posts with a tag in one span and one community. The rules treat them alike.
type Use struct {
	PostID string
	Posts  int
	// Author tells authors apart. The same one in two spans counts as two.
	Author int64
}

// TrendScore is how many standard deviations the present number of authors is above the usual one.
func TrendScore(present, usual float64) float64 { return (present - usual) / math.Sqrt(usual+1) }

// Trends lists up to req.Size tags, the strongest first, from the unmarked posts that could be recommended to a stranger.
func Trends(m *model.Model, req Request) (trends []Trend) {
	req.Viewer.ID = ""
	b := NewBareBuild(m, &req)
	defer b.Release()
	timeline := m.Timeline()
	if len(timeline) == 0 {
		return nil
	}
	c := tagCounter{Search: &b.Search, span: feed.Day}
	if len(timeline) > presentPosts {
		c.span = min(feed.Day, max(feed.Minute, req.Now-timeline[len(timeline)-presentPosts].At))
	}
	c.spans = min(usualSpans, max(1, int64((req.Now-timeline[0].At)/c.span)-1))
	strongest := model.TopK{K: req.Size}
	for tag := range model.Rows(c.mostUsed()) {
		if t := c.count(tag, false); t.Present.Authors >= feed.LeastCrowd {
			strongest.Offer(tag, TrendScore(t.Present.Authors, t.Usual.Authors))
		}
	}
	for tag := range model.Rows(strongest.Sorted()) {
		trends = append(trends, c.count(tag, true))
	}
	return trends
}

type tagCounter struct {
	*recall.Search
	span feed.Time
	// spans is how many lie before the present one.
	spans int64
	// authors has a bit for each span in which they used the tag.
	authors model.RowMap[uint8]
}

// spanOf counts back from 0, the present.
func (c *tagCounter) spanOf(at feed.Time) int64 { return int64(max(0, c.Now-at) / c.span) }

func (c *tagCounter) counts(post model.Ref) bool {
	return !c.Model.Post(post).Marked && c.Eligible(post)
}

// mostUsed counts a run of posts by one author once, which is enough to keep a few busy authors from filling the list.
func (c *tagCounter) mostUsed() []model.Scored {
	type tally struct {
		runs       float64
		lastAuthor model.Ref
	}
	var tags model.RowMap[tally]
	for _, entry := range slices.Backward(c.Model.Timeline()) {
		if c.spanOf(entry.At) > 0 {
			break
		}
		if !c.counts(entry.Post) {
			continue
		}
		p := c.Model.Post(entry.Post)
		for posting := range c.Model.PostingsOf(p) {
			if posting.Kind != model.Tag {
				continue
			}
			if t := tags.At(posting.Attribute); t.lastAuthor != p.Author {
				*t = tally{t.runs + 1, p.Author}
			}
		}
	}
	return tags.Best(comparedTags, func(t *tally) float64 { return t.runs - (feed.LeastCrowd - 1) })
}

func (c *tagCounter) count(tag model.Ref, sampled bool) Trend {
	trend := Trend{Tag: c.Model.ValueOf(tag)}
	c.authors.Reset()
	places := map[useKey]int{}
	for post := range c.Model.NewestWith(tag) {
		if post == model.None {
			continue
		}
		p := c.Model.Post(post)
		span := c.spanOf(p.Published)
		if span > c.spans {
			break
		}
		if !c.counts(post) {
			continue
		}
		usage, share, most := &trend.Present, 1.0, presentSample
		if span > 0 {
			usage, share, most = &trend.Usual, 1/float64(c.spans), usualSample
		}
		usage.Posts += share
		if used := c.authors.At(p.Author); *used&(1<<span) == 0 {
			*used |= 1 << span
			usage.Authors += share
		}
		if sampled {
			usage.note(places, useKey{span<<32 | int64(p.Author), c.Model.ValueOfKind(p, model.Community)}, c.Model.PostID(post), most)
		}
	}
	return trend
}

type useKey struct {
	author    int64
	community string
}

// note adds a post to its use in the sample, or starts one if there is room.
func (u *Usage) note(places map[useKey]int, key useKey, postID string, most int) {
	if place, found := places[key]; found {
		u.Sample[place].Posts++
	} else if len(u.Sample) < most {
		places[key] = len(u.Sample)
		u.Sample = append(u.Sample, Use{PostID: postID, Posts: 1, Author: key.author})
	}
}
