package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/dustin/go-humanize/english"

	"twinfeed/app"
	"twinfeed/control/source/mapping"
	"twinfeed/feed"
	"twinfeed/services/intake/ingest"
	"twinfeed/services/intake/mirror"
)

type syncCommand struct {
	app.Database `embed:""`
	SourceURL    string `name:"source-url" help:"The app's own Postgres, as postgres://user:password@host:5432/database. Not through a pooler."`

	File   string `arg:"" optional:"" help:"The mapping, in YAML."`
	Once   bool   `env:"-" xor:"mode" help:"End when twinfeed has caught up."`
	Verify bool   `env:"-" xor:"mode" help:"Compare both sides, and list the differences."`
	Repair bool   `env:"-" xor:"mode" help:"Mend the differences. Posts and users that the source lacks are withheld, not deleted."`
	DryRun bool   `env:"-" xor:"mode" help:"Check the mapping and the source, and print the first facts of each kind."`
	Remove bool   `env:"-" xor:"mode" help:"Drop the replication slot and the publication. The facts stay."`
}

func (c *syncCommand) Run(ctx context.Context, log *slog.Logger) (err error) {
	m := mirror.Mirror{SourceURL: c.SourceURL, Clock: feed.Now, Log: log}
	if !c.Remove {
		if c.File == "" {
			return errors.New("name the mapping file")
		}
		if m.File, err = mapping.Read(c.File); err != nil {
			return err
		}
	}
	if c.DryRun {
		return mirror.Preview(ctx, m.File, c.SourceURL, feed.Now(), printFact)
	}
	if m.Store, err = c.Open(ctx, feed.Now, log); err != nil {
		return err
	}
	defer m.Store.Close()
	switch {
	case c.Once:
		return m.Once(ctx)
	case c.Verify:
		return verify(ctx, &m)
	case c.Repair:
		return m.Repair(ctx)
	case c.Remove:
		return m.Remove(ctx)
	default:
		return m.Follow(ctx)
	}
}

func printFact(w feed.Write, refusal error) {
	for i, key := range w.Kind.Keys {
		w.Fields = w.Fields.With(key.Name, ingest.Quote(w.IDs[i]))
	}
	if refusal != nil {
		fmt.Printf("%s %s is refused: %v\n", w.Kind.Name, w.Fields.Encode(), refusal)
		return
	}
	fmt.Printf("%s %s\n", w.Kind.Name, w.Fields.Encode())
}

func verify(ctx context.Context, m *mirror.Mirror) error {
	listed, count, err := m.Verify(ctx)
	if err != nil {
		return err
	}
	for _, difference := range listed {
		fmt.Println(difference)
	}
	if count > 0 {
		return fmt.Errorf("%s; --repair makes twinfeed equal to the source", english.Plural(count, "difference", ""))
	}
	fmt.Println("twinfeed is equal to the source.")
	return nil
}
