package main

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"twinfeed/app"
	"twinfeed/feed"
	"twinfeed/services/intake/consumer"
)

type consumeCommand struct {
	app.Database      `embed:""`
	consumer.Settings `embed:""`
	MetricsListen     string `env:"TWINFEED_KAFKA_METRICS_LISTEN" placeholder:"HOST:PORT" help:"Serve /metrics here. Keep it private."`
}

func (c *consumeCommand) Run(ctx context.Context, log *slog.Logger) error {
	store, err := c.Open(ctx, feed.Now, log)
	if err != nil {
		return err
	}
	defer store.Close()
	metrics := prometheus.NewRegistry()
	if c.MetricsListen != "" {
		listener, err := net.Listen("tcp", c.MetricsListen)
		if err != nil {
			return err
		}
		server := &http.Server{Handler: promhttp.HandlerFor(metrics, promhttp.HandlerOpts{}), ReadHeaderTimeout: 5 * time.Second}
		defer server.Close()
		go func() { _ = server.Serve(listener) }() // It ends when it is closed.
	}
	return (&consumer.Consumer{Settings: c.Settings, Store: store, Clock: feed.Now, Log: log, Metrics: metrics}).Run(ctx)
}
