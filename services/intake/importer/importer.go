// Package importer loads facts and events from CSV and JSON Lines files, in bounded memory.
package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"twinfeed/control"
	"twinfeed/control/changelog"
	"twinfeed/feed"
)

// Options say how to read the files.
type Options struct {
	// Kind, if set, is the kind of every file.
	Kind string
	// Map holds "field=column" and Ignore columns. "kind." before either limits it to that kind.
	Map, Ignore []string
	// Set holds "field=value" and Replace "field:old=new". "kind." may stand before these too.
	Set, Replace []string
	// Columns names the columns of files that have no header.
	Columns []string
	// Encoding is that of files without a byte-order mark; empty is UTF-8.
	Encoding string
	// DateOrder is DayFirst, MonthFirst or empty.
	DateOrder string
	// TSV is PostgresTSV or QuotedTSV. If it is empty, each tab-separated file's cells decide.
	TSV        string
	ShiftToNow bool
}

// Plan is a set of files whose columns are all understood.
type Plan struct {
	files []*file
	// Notes say what will be passed over.
	Notes      []string
	shiftToNow bool
}

// Prepare finds the files and matches their columns. It stores nothing.
func Prepare(ctx context.Context, paths []string, o Options) (*Plan, error) {
	plan := &Plan{shiftToNow: o.ShiftToNow}
	names, err := newNaming(o)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if err := plan.find(path, &o); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(plan.files, func(a, b *file) int { return slices.Index(kinds, a.kind) - slices.Index(kinds, b.kind) })
	for _, f := range plan.files {
		if err := f.survey(ctx, names); err != nil {
			return nil, fmt.Errorf("%s: %w", f.path, err)
		}
	}
	if err := names.bind(plan.files); err != nil {
		return nil, fmt.Errorf("nothing was loaded:\n%w", err)
	}
	for _, f := range plan.files {
		plan.Notes = append(plan.Notes, f.notes...)
	}
	return plan, nil
}

// Bytes is the size of all files, which is what Load writes to its progress.
func (p *Plan) Bytes() (total int64) {
	for _, f := range p.files {
		total += f.size
	}
	return total
}

// Target is where a plan is loaded.
type Target struct {
	// Store is nil for a dry run.
	Store *control.Store
	Clock feed.Clock
	// Reject is called for bad rows, never concurrently. Of many with one cause it gets the first few.
	Reject func(BadRow)
	// Progress, if set, is sent the files' bytes as they are read.
	Progress io.Writer
}

// BadRow is a row that was not loaded.
type BadRow struct {
	Path string
	Line int
	// Field and Value are empty when the row as a whole is at fault.
	Field, Value string
	Cause        string
}

func (b BadRow) String() string {
	switch {
	case b.Value != "" && b.Field != "":
		return fmt.Sprintf("%s:%d: %s %.80q: %s", b.Path, b.Line, b.Field, b.Value, b.Cause)
	case b.Value != "":
		return fmt.Sprintf("%s:%d: %.80q: %s", b.Path, b.Line, b.Value, b.Cause)
	case b.Field != "":
		return fmt.Sprintf("%s:%d: %s: %s", b.Path, b.Line, b.Field, b.Cause)
	default:
		return fmt.Sprintf("%s:%d: %s", b.Path, b.Line, b.Cause)
	}
}

// Summary says what an import did.
type Summary struct {
	Files []FileSummary
	// Shift is how far times were moved.
	Shift feed.Time
	// These are named by rows, but have no record once all files are loaded. Each holds at most MaxUnknown ids.
	UnknownAuthors, UnknownCommunities, UnknownPosts []string
	// Repeats counts the bad rows that Reject was spared.
	Repeats []Repeat
}

// FileSummary counts the rows of one file.
type FileSummary struct {
	Path, Kind string
	// Good rows were stored, or were there already. Obsolete ones belong to a deleted post or user.
	Good, Obsolete, Bad int64
}

// Bad counts the bad rows of all files.
func (s *Summary) Bad() (rows int64) {
	for _, f := range s.Files {
		rows += f.Bad
	}
	return rows
}

// run is one Load.
type run struct {
	Target
	shift                       feed.Time
	authors, communities, posts references
	// edited has the posts whose edits came before they did.
	edited references
	// reporting guards Reject, causes and the counts of files.
	reporting sync.Mutex
	causes    causes
}

// Load stores the good rows, file by file. After an error, the summary covers what was stored before it.
func (p *Plan) Load(ctx context.Context, target Target) (summary Summary, err error) {
	r := &run{Target: target}
	r.authors.kind, r.communities.kind, r.posts.kind = feed.KindUser, feed.KindCommunity, feed.KindPost
	r.edited.kind = feed.KindPost
	if p.shiftToNow {
		if r.shift, err = p.findShift(ctx, target); err != nil {
			return summary, err
		}
	}
	for _, f := range p.files {
		counts := FileSummary{Path: f.path, Kind: f.kind.name}
		err = f.kind.load(ctx, &fileRun{run: r, file: f, counts: &counts})
		summary.Files = append(summary.Files, counts)
		if err != nil {
			// Later files must not load: the rest of this one may restrict them.
			err = fmt.Errorf("%s: %w", f.path, err)
			break
		}
	}
	if err == nil && target.Store != nil {
		err = r.checkReferredPosts(ctx, p.files)
	}
	summary.Shift, summary.Repeats = r.shift, r.causes.repeats()
	summary.UnknownAuthors = r.authors.unknownIDs()
	summary.UnknownCommunities = r.communities.unknownIDs()
	summary.UnknownPosts = r.posts.unknownIDs()
	if target.Store != nil && ctx.Err() == nil {
		// Transactions ran side by side, so a reply may have missed the post whose author it notifies.
		err = errors.Join(err, target.Store.Inbox.Tidy(ctx), target.Store.ChangeLog.Announce(ctx, changelog.SettledKey))
	}
	return summary, err
}

// findShift measures from the latest time in the files to the present. Times that lie ahead, and ends of mutes, do not count.
func (p *Plan) findShift(ctx context.Context, target Target) (feed.Time, error) {
	now := target.Clock()
	var latest feed.Time
	for _, f := range p.files {
		if !slices.ContainsFunc(f.columns, func(c column) bool { return c.field != nil && c.field.happened() }) {
			continue
		}
		err := f.eachRow(ctx, nil, func(r *row) error {
			for _, c := range r.cells {
				if !c.field.happened() {
					continue
				}
				if at, err := c.time(f.options.DateOrder); err == nil && at <= now {
					latest = max(latest, at)
				}
			}
			return nil
		})
		if err != nil {
			return 0, fmt.Errorf("%s: %w", f.path, err)
		}
	}
	switch {
	case latest == 0:
		return 0, nil
	case target.Store == nil:
		return now - latest, nil
	default:
		return target.Store.Deployment.ImportShift(ctx, latest, now-latest)
	}
}
