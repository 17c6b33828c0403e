package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"twinfeed/check"
	"twinfeed/gateway/auth"
)

type checkCommand struct {
	Gateways  []string      `arg:"" name:"url" help:"Each gateway, such as http://127.0.0.1:8080."`
	JWTSecret string        `name:"jwt-secret" help:"The deployment's secret."`
	Duration  time.Duration `default:"30s" env:"-" help:"How long to run."`
	Seed      uint64        `env:"-" help:"Repeats the steps of an earlier run."`
	Worlds    int           `default:"4" env:"-" help:"Viewers that act at once."`
	SlowAfter time.Duration `default:"2500ms" env:"-" help:"An answer that takes longer is a finding."`
	Patience  time.Duration `default:"1m" env:"-" help:"An outage that lasts longer is a finding."`
}

func (c *checkCommand) Run(ctx context.Context) error {
	if c.Worlds < 1 || c.Worlds > 1000 || c.Duration <= 0 {
		return errors.New("--worlds must be from 1 to 1000, and --duration positive")
	}
	token, err := auth.Settings{JWTSecret: c.JWTSecret}.Sign("twinfeed-check", auth.BackendScope, c.Duration+10*c.Patience)
	if err != nil {
		return err
	}
	for i, gateway := range c.Gateways {
		c.Gateways[i] = strings.TrimRight(gateway, "/")
	}
	seed := cmp.Or(c.Seed, 1+rand.Uint64N(1e9))
	ctx, cancel := context.WithTimeout(ctx, c.Duration)
	defer cancel()
	report, err := check.Run(ctx, check.Options{
		Gateways: c.Gateways, BackendToken: token, Seed: seed, Worlds: c.Worlds, SlowAfter: c.SlowAfter, Patience: c.Patience,
	})
	if report.Prefix == "" {
		return err
	}
	fmt.Printf("seed %d: %d steps, %d pages, %d writes, %d refusals tried again\n", seed, report.Steps, report.Pages, report.Writes, report.Refusals)
	for _, finding := range report.Findings {
		fmt.Println(finding)
	}
	if len(report.Findings) > 0 {
		return errors.Join(fmt.Errorf("%d promises were broken; repeat the run with --seed %d", len(report.Findings), seed), err)
	}
	fmt.Println("every promise held")
	return err
}
