package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"twinfeed/app"
	"twinfeed/feed"
	"twinfeed/services/intake/importer"
)

type importCommand struct {
	app.Database `embed:""`

	Paths      []string `arg:"" name:"path" help:"CSV or JSON Lines files, gzipped or not, or folders of them."`
	Kind       string   `env:"-" help:"What the files hold, if their names do not say: users, posts, follows, events and so on."`
	Map        []string `env:"-" placeholder:"FIELD=COLUMN" help:"Read a field from a column with another name, or from a path in nested JSON such as author.id."`
	Set        []string `env:"-" sep:"none" placeholder:"FIELD=VALUE" help:"Give every row this value."`
	Replace    []string `env:"-" sep:"none" placeholder:"FIELD:OLD=NEW" help:"Read one value of a field as another."`
	Ignore     []string `env:"-" placeholder:"COLUMN" help:"Pass over a column."`
	Columns    []string `env:"-" placeholder:"FIELD" help:"The columns of files that have no header."`
	Encoding   string   `env:"-" help:"The encoding of files that are not UTF-8, such as windows-1252."`
	DateOrder  string   `env:"-" enum:"dmy,mdy," default:"" placeholder:"dmy|mdy" help:"How to read a date such as 01/02/2026."`
	TSV        string   `env:"-" name:"tsv" enum:"postgres,quoted," default:"" placeholder:"postgres|quoted" help:"Whether tab-separated files have Postgres's backslash escapes, or quotes as in CSV."`
	DryRun     bool     `env:"-" help:"Only check the files. Needs no database."`
	ShiftToNow bool     `env:"-" help:"Move all times forward so that the latest is the present, for trying old data."`
}

func (c *importCommand) Run(ctx context.Context, log *slog.Logger) error {
	plan, err := importer.Prepare(ctx, c.Paths, importer.Options{
		Kind: c.Kind, Map: c.Map, Ignore: c.Ignore, Set: c.Set, Replace: c.Replace, Columns: c.Columns,
		Encoding: c.Encoding, TSV: c.TSV, DateOrder: c.DateOrder, ShiftToNow: c.ShiftToNow,
	})
	if err != nil {
		return err
	}
	for _, note := range plan.Notes {
		fmt.Fprintln(os.Stderr, note)
	}
	target := importer.Target{Clock: feed.Now}
	if !c.DryRun {
		if target.Store, err = c.Open(ctx, feed.Now, log); err != nil {
			return err
		}
		defer target.Store.Close()
	}
	bar := progressbar.DefaultBytesSilent(-1)
	if term.IsTerminal(int(os.Stderr.Fd())) {
		bar = progressbar.DefaultBytes(max(1, plan.Bytes()), "importing")
		target.Progress = bar
	}
	target.Reject = func(bad importer.BadRow) {
		_ = bar.Clear() // A bar that cannot be drawn is no reason to stop.
		fmt.Fprintln(os.Stderr, bad)
	}
	summary, err := plan.Load(ctx, target)
	_ = bar.Clear()
	c.print(&summary)
	switch {
	case err != nil:
		return fmt.Errorf("the import stopped, and is safe to run again: %w", err)
	case summary.Bad() > 0:
		return fmt.Errorf("%s; correct the files and import them again", english.Plural(int(summary.Bad()), "bad row", ""))
	default:
		return nil
	}
}

func (c *importCommand) print(summary *importer.Summary) {
	for _, repeat := range summary.Repeats {
		fmt.Fprintln(os.Stderr, repeat)
	}
	outcome := "loaded"
	if c.DryRun {
		outcome = "good (dry run)"
	}
	for _, f := range summary.Files {
		fmt.Printf("%s: %s %s %s", f.Path, humanize.Comma(f.Good), f.Kind, outcome)
		if f.Obsolete > 0 {
			fmt.Printf(", %s skipped as their post or user is deleted", humanize.Comma(f.Obsolete))
		}
		if f.Bad > 0 {
			fmt.Printf(", %s bad", humanize.Comma(f.Bad))
		}
		fmt.Println()
	}
	if summary.Shift > 0 {
		fmt.Printf("Times are moved forward by %.1f days.\n", float64(summary.Shift)/float64(feed.Day))
	}
	printUnknown("Authors with no user record, whose posts reach only their followers", summary.UnknownAuthors)
	printUnknown("Communities with no record, whose posts reach only their members", summary.UnknownCommunities)
	printUnknown("Posts that do not exist, though edits, replies, reposts, quotes or events name them", summary.UnknownPosts)
}

// printUnknown gives the number of ids, and the first few.
func printUnknown(heading string, ids []string) {
	const named = 10
	if len(ids) == 0 {
		return
	}
	count := strconv.Itoa(len(ids))
	if len(ids) == importer.MaxUnknown {
		count += " or more"
	}
	names := strings.Join(ids[:min(len(ids), named)], ", ")
	if len(ids) > named {
		names += ", …"
	}
	fmt.Printf("%s (%s): %s\n", heading, count, names)
}
