package main

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"log/slog"
	"os"
	"text/tabwriter"

	"twinfeed/app"
	"twinfeed/control"
	"twinfeed/feed"
	"twinfeed/services/operate/tuning"
	"twinfeed/services/ranking/learning"
	"twinfeed/services/ranking/train"
	"twinfeed/telemetry"
)

type evalCommand struct {
	app.Database `embed:""`
	app.Standbys `embed:""`

	Config   string `env:"-" type:"existingfile" placeholder:"FILE" help:"A JSON merge patch of the config, to compare with the one in force."`
	JSON     bool   `env:"-" help:"Print JSON, with the learned weights."`
	ModelMiB int64  `name:"model-mib" default:"256" help:"Memory for the For You model, which bounds how much history is replayed."`
}

// evaluation has a proposed report only with --config.
type evaluation struct {
	Current  train.Report  `json:"current"`
	Proposed *train.Report `json:"proposed,omitzero"`
}

func (c *evalCommand) Run(ctx context.Context, log *slog.Logger) error {
	store, err := c.Open(ctx, feed.Now, log)
	if err != nil {
		return err
	}
	defer store.Close()
	if err := c.Attach(store, log, telemetry.New()); err != nil {
		return err
	}
	current, proposed, err := c.configs(ctx, store)
	if err != nil {
		return err
	}
	log.Info("replaying the history")
	// One reading of the clock, so that both configs meet the same history.
	now := feed.Now()
	replayer := learning.New(store.History, func() feed.Time { return now }, nil, c.ModelMiB<<20, log)
	var e evaluation
	e.Current, err = replayer.Evaluate(ctx, &current.Ranking)
	if err != nil {
		return err
	}
	if proposed != nil {
		e.Proposed = new(train.Report)
		*e.Proposed, err = replayer.Evaluate(ctx, &proposed.Ranking)
		if err != nil {
			return err
		}
	}
	if c.JSON {
		return json.MarshalWrite(os.Stdout, e, jsontext.Multiline(true), json.Deterministic(true))
	}
	if err := printReport(os.Stdout, "The config in force", &e.Current); err != nil || e.Proposed == nil {
		return err
	}
	return printReport(os.Stdout, "\nWith "+c.Config, e.Proposed)
}

func (c *evalCommand) configs(ctx context.Context, store *control.Store) (current, proposed *tuning.Config, err error) {
	stored, err := store.Config.Tuning(ctx)
	if err != nil {
		return nil, nil, err
	}
	current, err = tuning.Resolve(stored.Config)
	if err != nil || c.Config == "" {
		return current, nil, err
	}
	patch, err := os.ReadFile(c.Config)
	if err != nil {
		return nil, nil, err
	}
	proposed, err = tuning.Patch(current, patch)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", c.Config, err)
	}
	return current, proposed, nil
}

func printReport(out io.Writer, title string, report *train.Report) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "%s: %d cases from %s to %s\n", title, report.Cases, report.From, report.Through)
	for name, t := range report.Training.Trials() {
		if t.Better {
			fmt.Fprintf(w, "Weights for %s were learned from %d earlier examples.\n", name, t.Examples)
		} else {
			fmt.Fprintf(w, "Weights for %s from %d earlier examples would not have gone live (%d held-out cases).\n", name, t.Examples, t.HeldOut)
		}
	}
	if report.ShownCases > 0 {
		fmt.Fprintf(w, "AUC is of %d cases with impressions.\n", report.ShownCases)
	}
	fmt.Fprintln(w, "\nranker\tNDCG@20\trecall@20\tAUC\tcoverage\tdiversity")
	for _, m := range report.Rankers {
		auc := "-"
		if report.ShownCases > 0 {
			auc = fmt.Sprintf("%.3f", m.AUC)
		}
		fmt.Fprintf(w, "%s\t%.3f\t%.3f\t%s\t%.3f\t%.3f\n", m.Name, m.NDCG, m.Recall, auc, m.Coverage, m.Diversity)
	}
	return w.Flush()
}
