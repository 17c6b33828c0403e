package hot

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"twinfeed/control/cache"
	"twinfeed/control/pg"
	"twinfeed/feed"
	"twinfeed/internal/rescue"
	"twinfeed/readmodels/versions"
	"twinfeed/services/operate/tuning"
	"twinfeed/services/serving/paging"
)

const (
	hotPrefix = "fh_"
	// buildTimeout lets a build go on after the request that started it has given up.
	buildTimeout = 2 * time.Minute
	// scoringsAtOnce bounds the derived lists that one process scores at once.
	scoringsAtOnce = 2
	// boostedLength is how much of a list is reordered for a viewer's interests.
	boostedLength = 500
)

// basisOf sums up the settings that a list's scores depend on.
func basisOf(hot *tuning.Hot) int64 {
	const prime = 1099511628211
	sum := uint64(hot.Size)
	for _, n := range [...]float64{hot.View, hot.Like, hot.Comment, hot.Collect, hot.Complete, hot.DecayBase, hot.DecayExponent, hot.WindowHours} {
		sum = (sum ^ math.Float64bits(n) ^ sum>>29) * prime
	}
	return int64(sum)
}

// Rebuild scores the window anew and makes the list active.
func (h *Service) Rebuild(ctx context.Context) (list *versions.Version, err error) {
	defer func(start time.Time) { h.metrics.Build(feed.Hot, time.Since(start), err) }(time.Now())
	tuned, err := h.tuning.For(ctx, "")
	if err != nil {
		return nil, err
	}
	// After losing the switch to a build that may have started earlier, it tries once more.
	for range 2 {
		pointer, err := h.cache.Pointer(ctx, feed.Hot, "")
		if err != nil {
			return nil, err
		}
		scored, err := h.score(ctx, &tuned.Hot, &feed.Sieve{})
		if err != nil {
			return nil, err
		}
		scored.ID = feed.NewID(hotPrefix)
		if list, err = h.versions.Put(ctx, scored, versions.Grace); err != nil {
			return list, err
		}
		if won, err := h.cache.Switch(ctx, pointer, &list.Version, basisOf(&tuned.Hot)); won || err != nil {
			return list, err
		}
	}
	return list, nil
}

// listFor returns the active list, or the one derived from it for a sieve, a variant's formula or the viewer's interests.
func (h *Service) listFor(ctx context.Context, r *paging.Request, sieve *feed.Sieve, page *paging.Page) (*versions.Version, error) {
	hot := &r.Tuned.Hot
	interests := r.Relations.Settings.Interests
	boost := hot.InterestBoost > 0 && len(interests) > 0
	if r.DryRun {
		list, err := h.score(ctx, hot, sieve)
		if err == nil && boost {
			list, err = h.boost(ctx, list, interests, hot.InterestBoost)
		}
		return versions.Wrap(list), err
	}
	list, basis, err := h.active(ctx, r)
	err = page.Excuse(err)
	if err != nil {
		return nil, err
	}
	// Nothing is stored for a filter that no post can match.
	if unknown, err := h.latest.Unknown(ctx, &r.Filter); unknown || err != nil {
		return versions.Wrap(feed.Version{ID: list.ID, BuiltAt: list.BuiltAt}), err
	}
	if wanted := basisOf(hot); len(sieve.Topics)+len(sieve.Languages) > 0 || sieve.Hides() || wanted != basis {
		id := feed.DerivedID(hotPrefix, list.ID, sieve.Key(), strconv.FormatInt(wanted, 36))
		viewer := r.Viewer // The build may outlive the request.
		list, err = h.derive(ctx, id, func(ctx context.Context) (feed.Version, error) { return h.scoreInTurn(ctx, viewer, hot, sieve) })
	}
	if err != nil || !boost {
		return list, err
	}
	id := feed.DerivedID(hotPrefix, list.ID, strings.Join(interests, "\x1f"), strconv.FormatFloat(hot.InterestBoost, 'g', -1, 64))
	return h.derive(ctx, id, func(ctx context.Context) (feed.Version, error) {
		return h.boost(ctx, list.Version, interests, hot.InterestBoost)
	})
}

// scoreInTurn gives up on a turn that comes later than any request would wait, so that builds do not pile up.
func (h *Service) scoreInTurn(ctx context.Context, viewer string, hot *tuning.Hot, sieve *feed.Sieve) (feed.Version, error) {
	waiting, cancel := context.WithTimeout(ctx, pg.Timeout)
	defer cancel()
	done, err := h.scorings.Take(waiting, viewer)
	if err != nil {
		return feed.Version{}, feed.ErrOverloaded
	}
	defer done()
	return h.score(ctx, hot, sieve)
}

func (h *Service) active(ctx context.Context, r *paging.Request) (list *versions.Version, basis int64, err error) {
	pointer, err := h.cache.Pointer(ctx, feed.Hot, "")
	if err == nil && pointer.Serial != 0 {
		list, err = h.versions.Get(ctx, "", pointer.VersionID)
	}
	// Workers renew the list at each interval. A gateway steps in when they are far behind, or the list is lost.
	if err != nil || list != nil && r.Now-list.BuiltAt < 3*feed.Time(r.Tuned.Hot.IntervalSeconds)*feed.Second {
		return list, pointer.Basis, err
	}
	if list != nil {
		h.builds.DoChan("", detached(h.Rebuild))
		return list, pointer.Basis, nil
	}
	h.metrics.MissingPointer(feed.Hot)
	if list, err = h.share(ctx, "", h.Rebuild); err != nil {
		return list, 0, err
	}
	pointer, err = h.cache.Pointer(ctx, feed.Hot, "")
	return list, pointer.Basis, err
}

func (h *Service) derive(ctx context.Context, id string, build func(context.Context) (feed.Version, error)) (*versions.Version, error) {
	if list, err := h.versions.Get(ctx, "", id); list != nil || err != nil {
		return list, err
	}
	return h.share(ctx, id, func(ctx context.Context) (*versions.Version, error) {
		return h.versions.Ensure(ctx, "", id, versions.Grace, func() (feed.Version, error) { return build(ctx) })
	})
}

// share lets concurrent requests wait for one build.
func (h *Service) share(ctx context.Context, key string, build func(context.Context) (*versions.Version, error)) (*versions.Version, error) {
	select {
	case result := <-h.builds.DoChan(key, detached(build)):
		return result.Val.(*versions.Version), result.Err
	case <-ctx.Done():
		return nil, feed.ErrOverloaded
	}
}

func detached(build func(context.Context) (*versions.Version, error)) func() (any, error) {
	return func() (any, error) {
		ctx, cancel := context.WithTimeout(context.Background(), buildTimeout)
		defer cancel()
		return rescue.Value(func() (*versions.Version, error) { return build(ctx) })
	}
}

func (h *Service) boost(ctx context.Context, list feed.Version, interests []string, by float64) (feed.Version, error) {
	candidates := list.Candidates.AppendRange(nil, 0, list.Candidates.Len())
	top := candidates[:min(len(candidates), boostedLength)]
	err := h.cache.Posts.Each(ctx, len(top), func(i int) string { return top[i].ID }, func(i int, post *cache.Post) {
		for _, interest := range interests {
			if post != nil && (interest == post.CategoryLabel || slices.Contains(post.Labels, interest)) {
				top[i].Score *= float32(1 + by)
				top[i].Reasons, top[i].Tag = top[i].Reasons.With(feed.ReasonInterest), feed.RefTo(post.ID, interest)
				break
			}
		}
	})
	slices.SortStableFunc(top, func(a, b feed.Candidate) int { return cmp.Compare(b.Score, a.Score) })
	list.Candidates = feed.Pack(candidates)
	return list, err
}
