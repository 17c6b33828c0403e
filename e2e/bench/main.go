// Command bench measures twinfeed on a generated world, beside plain SQL and a server that returns a constant page.
// It starts its own stores, and prints tables in Markdown.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"twinfeed/devstores"
	"twinfeed/e2e/launch"
	"twinfeed/gateway/auth"
)

const secret = "a-secret-for-benchmarks-0123456789"

var (
	scale    = flag.Int("scale", 1, "size of the world: 2,000 users and 60,000 posts and events for each unit")
	seconds  = flag.Duration("for", 3*time.Second, "length of each measurement")
	sections = flag.String("sections", "trips,cold,throughput,mix,operations,lists,shapes", "what to measure; also streams and hot")
	chart    = flag.String("chart", "", "draw the throughput into this SVG file")
	baseline = flag.String("baseline", "", "only serve the baselines at this address")
)

// bench is a loaded world, and a server on it.
type bench struct {
	launch.Deployment
	ctx            context.Context
	world          world
	server         *launch.Server
	tokens         []string
	backend, admin string
}

// must ends the run. The stores and servers go with this process.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func sign(user, scope string) string {
	return must(auth.Settings{JWTSecret: secret}.Sign(user, scope, 24*time.Hour))
}

func main() {
	if flag.Parse(); *baseline != "" {
		serveBaselines(*baseline)
		return
	}
	b := &bench{ctx: context.Background(), world: newWorld(*scale), backend: sign("backend", auth.BackendScope), admin: sign("operator", auth.AdminScope)}
	dir := must(os.MkdirTemp("", "twinfeed-bench-"))
	defer os.RemoveAll(dir)
	check(os.Chmod(dir, 0o711))
	// With a folder of their own the stores are as durable as a deployment's.
	stores := must(devstores.Start(b.ctx, devstores.Options{Dir: filepath.Join(dir, "stores"), Progress: os.Stderr}))
	defer stores.Stop() //nolint:errcheck // Their data is removed next.
	b.Deployment = launch.Deployment{Binary: must(launch.Build(dir)), Dir: dir, URLs: stores.URLs, Secret: secret}
	for i := range b.world.users {
		b.tokens = append(b.tokens, sign(user(i), ""))
	}
	b.load()
	for _, section := range []struct {
		name string
		run  func()
	}{
		{"trips", b.trips}, {"cold", b.cold}, {"throughput", b.throughput}, {"mix", b.mix}, {"operations", b.operations},
		{"streams", b.streams}, {"hot", b.hot}, {"lists", b.lists}, {"shapes", b.shapes},
	} {
		if slices.Contains(strings.Split(*sections, ","), section.name) {
			b.restart()
			section.run()
			fmt.Printf("\nPeak memory of the server: %d MiB\n", b.server.PeakMiB())
		}
	}
	if b.server != nil {
		b.server.Stop()
	}
}

// restart gives a server with empty caches and a loaded model.
func (b *bench) restart(flags ...string) {
	if b.server != nil {
		b.server.Stop()
	}
	b.server = must(b.Serve(b.ctx, flags...))
	b.call("POST", "/api/admin/jobs/run", b.admin, nil)
}

func (b *bench) run(args ...string) time.Duration {
	start := time.Now()
	if out, err := b.Command(args...).CombinedOutput(); err != nil {
		log.Panicf("twinfeed %v: %v\n%s", args, err, out)
	}
	return time.Since(start)
}

func table(title string, columns ...string) {
	fmt.Printf("\n## %s\n\n| %s |\n|%s\n", title, strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

func row(cells ...any) {
	for _, cell := range cells {
		if d, ok := cell.(time.Duration); ok && d < time.Second {
			cell = fmt.Sprintf("%.2f ms", d.Seconds()*1000)
		} else if ok {
			cell = fmt.Sprintf("%.1f s", d.Seconds())
		}
		fmt.Printf("| %v ", cell)
	}
	fmt.Println("|")
}
