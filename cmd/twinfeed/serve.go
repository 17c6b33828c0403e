package main

import (
	"context"
	"log/slog"
	"os"
	"runtime/debug"

	"twinfeed/app"
)

type serveCommand struct {
	app.Settings `embed:""`
	LogLevel     slog.Level `default:"info" help:"debug, info, warn or error."`
}

func (c *serveCommand) Run(ctx context.Context) error {
	limitMemory(c.Settings)
	log := slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: c.LogLevel}))
	running, err := app.Start(ctx, c.Settings, app.Options{Version: version, Log: log})
	if err != nil {
		return err
	}
	return running.Wait(ctx)
}

// limitMemory keeps the collector from letting a full cache double the process.
func limitMemory(s app.Settings) {
	const workingMiB = 192
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit((s.CacheMiB + s.ModelMiB + workingMiB) << 20)
	}
}
