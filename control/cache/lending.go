package cache

import (
	"cmp"
	"slices"
)

type anyTable interface {
	clear()
	measure() (used, share int64)
	resize(bytes int64)
}

// growth is how much more than it uses a table may borrow until the next rebalance.
const growth = 1.25

// rebalance lends the memory that some tables do not use to those that have nearly filled their share, since
// which ones those are depends on the deployment. It is taken back as the lenders grow.
func (c *Cache) rebalance() {
	type borrower struct {
		anyTable
		share, wanted float64
	}
	var borrowers []borrower
	var spare, shares float64
	for _, table := range c.tables {
		used, share := table.measure()
		if wanted := growth*float64(used) - float64(share); wanted > 0 {
			borrowers = append(borrowers, borrower{table, float64(max(1, share)), wanted})
			shares += float64(max(1, share))
		} else {
			spare += float64(share - used)
			table.resize(share)
		}
	}
	// The modest come first, and leave what they do not need to the others.
	slices.SortFunc(borrowers, func(a, b borrower) int { return cmp.Compare(a.wanted/a.share, b.wanted/b.share) })
	for i, b := range borrowers {
		lent := spare * b.share / shares
		if i < len(borrowers)-1 {
			lent = min(lent, b.wanted)
		}
		b.resize(int64(b.share + lent))
		spare, shares = spare-lent, shares-b.share
	}
}
