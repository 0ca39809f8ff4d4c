// Command bench measures Vouchdex through the interfaces that its users call.
// docs/performance.md has the method and the latest figures.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

type benchmarks struct {
	Speed     speedBenchmark     `cmd:"" help:"Import agents into a registry and search them, over HTTP."`
	Crawl     crawlBenchmark     `cmd:"" help:"Crawl many slow hosts on loopback."`
	Reports   reportsBenchmark   `cmd:"" help:"Send signed outcome reports."`
	Probes    probesBenchmark    `cmd:"" help:"Search while every agent is being probed."`
	Relevance relevanceBenchmark `cmd:"" help:"Score searches and resolve on labelled sets."`
	Simulate  simulateBenchmark  `cmd:"" help:"Attack the reputation score in a seeded world."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	command := kong.Parse(new(benchmarks), kong.BindTo(ctx, (*context.Context)(nil)))
	err := command.Run()
	stop()
	command.FatalIfErrorf(err)
}
