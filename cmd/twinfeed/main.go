// Command twinfeed is a self-hosted feed backend.
package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"
)

// version is set when a release is built. Otherwise it is what Go derived from the checkout.
var version string

func init() {
	if build, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = build.Main.Version
	}
}

type commands struct {
	Version kong.VersionFlag `env:"-" help:"Print the version."`

	Dev        devCommand        `cmd:"" help:"Run private stores, a demo community, the server and the web app, on loopback."`
	Serve      serveCommand      `cmd:"" help:"Run the server."`
	Import     importCommand     `cmd:"" help:"Load CSV or JSON Lines files, also while serving."`
	Sync       syncCommand       `cmd:"" help:"Keep twinfeed equal to an app's own Postgres."`
	Consume    consumeCommand    `cmd:"" help:"Read operations and events from Kafka."`
	Export     exportCommand     `cmd:"" help:"Write every fact, deletion, event and setting to files that import reads."`
	Token      tokenCommand      `cmd:"" help:"Print a signed token."`
	Check      checkCommand      `cmd:"" help:"Exercise a running deployment, and report each broken promise."`
	Migrate    migrateCommand    `cmd:"" help:"Bring the schema up to date."`
	Eval       evalCommand       `cmd:"" help:"Replay the history through For You, and compare it with simple rankers."`
	Capacity   capacityCommand   `cmd:"" help:"Estimate storage, write rates and gateways, from the deployment or from flags."`
	RotateKey  rotateKeyCommand  `cmd:"" name:"rotate-cursor-key" help:"Seal new cursors with a new key. Open scrolls go on."`
	Completion completionCommand `cmd:"" help:"Print a shell completion script."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	parser := kong.Must(&commands{},
		kong.Vars{"version": "twinfeed " + version}, kong.Resolvers(devResolver()),
		kong.Name("twinfeed"), kong.Description("A self-hosted backend for Following and For You feeds."),
		kong.DefaultEnvars("TWINFEED"), kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(slog.New(slog.NewTextHandler(os.Stderr, nil))),
	)
	kongplete.Complete(parser)
	command, err := parser.Parse(os.Args[1:])
	parser.FatalIfErrorf(err)
	command.FatalIfErrorf(command.Run())
}
