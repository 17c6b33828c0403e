package main

import (
	"context"
	"log/slog"

	"twinfeed/app"
	"twinfeed/feed"
)

type migrateCommand struct {
	app.Database `embed:""`
}

func (c *migrateCommand) Run(ctx context.Context, log *slog.Logger) error {
	store, err := c.Open(ctx, feed.Now, log)
	if err != nil {
		return err
	}
	store.Close()
	log.Info("the schema is up to date")
	return nil
}
