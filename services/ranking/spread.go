package ranking

// maxCategoryRun is how many neighbours may share a category.
const maxCategoryRun = 2

// Spread reorders items in place so that neighbours differ in author and at most two in a row share a category.
// before is what precedes them. Each place gets the best item that fits, unless an author or category has so many
// items left that one must come now for the rest to be kept apart. Where the two rules conflict, authors win.
func Spread[T any](items, before []T, author, category func(T) string) {
	s := spreader{authors: newGroups(len(items), 1), categories: newGroups(len(items), maxCategoryRun)}
	for _, item := range before[max(0, len(before)-maxCategoryRun):] {
		s.authors.follow(s.authors.number(author(item)))
		s.categories.follow(s.categories.number(category(item)))
	}
	keys := make([]spreadKey, len(items))
	for i, item := range items {
		keys[i] = spreadKey{s.authors.add(author(item)), s.categories.add(category(item))}
	}
	for i := range items {
		chosen := i + s.choose(keys[i:])
		moveUp(items, chosen, i)
		moveUp(keys, chosen, i)
		s.authors.place(keys[i].author)
		s.categories.place(keys[i].category)
	}
}

func moveUp[T any](items []T, from, to int) {
	item := items[from]
	copy(items[to+1:from+1], items[to:from])
	items[to] = item
}

type spreadKey struct{ author, category int }

type spreader struct{ authors, categories groups }

func (s *spreader) choose(rest []spreadKey) int {
	const (
		delaysCategory = 1 << iota
		delaysAuthor
		repeatsCategory
		repeatsAuthor
		worst
	)
	author, category := s.authors.urgent(len(rest)), s.categories.urgent(len(rest))
	best, least := 0, worst
	for i, key := range rest {
		harm := 0
		if s.authors.full(key.author) {
			harm |= repeatsAuthor
		}
		if s.categories.full(key.category) {
			harm |= repeatsCategory
		}
		if author != ungrouped && key.author != author {
			harm |= delaysAuthor
		}
		if category != ungrouped && key.category != category {
			harm |= delaysCategory
		}
		if harm < least {
			best, least = i, harm
		}
		if least == 0 {
			break
		}
	}
	return best
}

// ungrouped is the number of the empty name, to which no limit applies.
const ungrouped = 0

// groups follows the authors, or the categories, of the items that are placed and still to be placed.
type groups struct {
	numbers           map[string]int
	left              []int
	last, run, maxRun int
}

func newGroups(size, maxRun int) groups {
	return groups{numbers: make(map[string]int, size), left: make([]int, 1, size+1), maxRun: maxRun}
}

func (g *groups) number(name string) int {
	n, known := g.numbers[name]
	if !known && name != "" {
		n = len(g.left)
		g.numbers[name], g.left = n, append(g.left, 0)
	}
	return n
}

func (g *groups) add(name string) int {
	n := g.number(name)
	g.left[n]++
	return n
}

func (g *groups) follow(n int) {
	if n != g.last {
		g.last, g.run = n, 0
	}
	g.run++
}

func (g *groups) place(n int) {
	g.follow(n)
	g.left[n]--
}

func (g *groups) full(n int) bool { return n != ungrouped && n == g.last && g.run >= g.maxRun }

// urgent is the group that could no longer be kept apart if another took the next place.
func (g *groups) urgent(total int) int {
	for n, left := range g.left {
		if n != ungrouped && left > g.maxRun*(total-left) && !g.full(n) {
			return n
		}
	}
	return ungrouped
}
