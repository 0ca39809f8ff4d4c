package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"
)

type speedBenchmark struct {
	workload
	OpenSearch installation  `name:"opensearch" type:"path" env:"VOUCHDEX_OPENSEARCH" placeholder:"DIR" help:"Where conda-forge's opensearch is installed. Without it the registry runs alone."`
	Classes    []class       `default:"sentences,keywords,filters,facets,pages,writes" enum:"sentences,keywords,filters,facets,pages,writes" help:"The kinds of search to measure."`
	WarmUp     time.Duration `default:"3m" help:"How long OpenSearch warms up. The registry gets at most 15s."`
	Clients    int           `default:"4" help:"How many connections search at once."`
	Writes     int           `default:"200" help:"How many agents change each second, in the class of writes."`
	Rated      int           `default:"30000" help:"How many agents get outcome reports, when the registry is loaded."`
	Reimport   bool          `help:"When the registry is loaded, time the same import again."`
}

// A class is a kind of search. All but keywords use the task sentences.
type class string

const (
	sentences class = "sentences"
	keywords  class = "keywords"
	// filters pass one agent in twenty, by a tag and a capability.
	filters class = "filters"
	// facets count the protocols, tags and capabilities of all matches.
	facets class = "facets"
	// pages ask for the ten results after the first pageDepth.
	pages class = "pages"
	// writes search while agents are being replaced.
	writes class = "writes"

	pageDepth                   = 100
	filterTag, filterCapability = "categoryd", "streaming"
)

// classes is the order of a run. The writes are last, as they leave more segments.
var classes = []class{sentences, keywords, filters, facets, pages, writes}

// registryWarmUp is short, as there is no compiler to wait for.
const registryWarmUp = 15 * time.Second

func (b *speedBenchmark) Run(ctx context.Context) error {
	if b.Clients < 1 || b.Writes < 1 || b.Rated < 1 {
		return errors.New("--clients, --writes and --rated must be over zero")
	}
	return withProgram(ctx, func(program, scratch string) error {
		return b.eachDataset(scratch, func(data dataset) error { return b.run(ctx, program, data) })
	})
}

func (b *speedBenchmark) run(ctx context.Context, program string, data dataset) error {
	ours, err := b.serveRegistry(ctx, program, data)
	if err != nil {
		return err
	}
	defer ours.stop()
	if err := b.timeCold(ctx, ours, data); err != nil {
		return err
	}
	engines := []*contender{ours}
	if b.OpenSearch != "" {
		settle(ctx, ours.Process.Pid)
		theirs, err := b.serveOpenSearch(ctx, data)
		if err != nil {
			return err
		}
		defer theirs.stop()
		engines = append(engines, theirs)
	}

	chosen := slices.DeleteFunc(slices.Clone(classes), func(c class) bool { return !slices.Contains(b.Classes, c) })
	for _, engine := range slices.Backward(engines) {
		if err := b.warm(ctx, engine, data, chosen); err != nil {
			return err
		}
	}
	for _, c := range chosen {
		if err := b.compare(ctx, engines, data, c); err != nil {
			return fmt.Errorf("%s: %w", c, err)
		}
	}
	return nil
}

// queries returns a class's queries, none of which is in both halves.
func (c class) queries(data dataset) (warmUp, measured []string) {
	if c == keywords {
		return halves(data.keywords)
	}
	return halves(data.sentences)
}

// timeCold asks each warm-up sentence once, of a server that has just started.
func (b *speedBenchmark) timeCold(ctx context.Context, engine *contender, data dataset) error {
	warmUp, _ := sentences.queries(data)
	searches, err := engine.load(ctx, sentences, warmUp, b.Clients)
	if err != nil {
		return err
	}
	searches.once = true
	result, err := searches.run(ctx, registryWarmUp)
	if err == nil {
		printRow("cold", engine.name, "%v", result)
	}
	return err
}

// warm goes round the classes several times, so that Java compiles for them all.
func (b *speedBenchmark) warm(ctx context.Context, engine *contender, data dataset, chosen []class) error {
	const laps = 6
	loads := make([]*load, len(chosen))
	for i, c := range chosen {
		warmUp, _ := c.queries(data)
		var err error
		if loads[i], err = engine.load(ctx, c, warmUp, b.Clients); err != nil {
			return err
		}
	}
	_, err := alternate(laps, len(loads), func(i int) (measurement, error) {
		return loads[i].run(ctx, engine.warmUp/time.Duration(laps*len(loads)))
	})
	settle(ctx, engine.Process.Pid)
	return err
}

// compare measures one class, after a round on the warm-up queries that does not count.
func (b *speedBenchmark) compare(ctx context.Context, engines []*contender, data dataset, c class) error {
	warmUp, measured := c.queries(data)
	loads := make([]*load, len(engines))
	for i, engine := range engines {
		rehearsal, err := engine.load(ctx, c, warmUp, b.Clients)
		if err == nil {
			_, err = b.round(ctx, engine, c, rehearsal)
		}
		if err == nil {
			loads[i], err = engine.load(ctx, c, measured, b.Clients)
		}
		if err != nil {
			return err
		}
	}
	generator := make([]time.Duration, len(engines))
	results, err := alternate(b.Rounds, len(engines), func(i int) (measurement, error) {
		before := cpuTime(os.Getpid())
		defer func() { generator[i] += cpuTime(os.Getpid()) - before }()
		return b.round(ctx, engines[i], c, loads[i])
	})
	if err != nil {
		return err
	}
	for i, engine := range engines {
		size, err := engine.meanPageSize(ctx, loads[i])
		if err != nil {
			return err
		}
		r := results[i]
		printRow(string(c), engine.name, "%v   CPU %5.0f us + %2.0f in the clients   %4.1f hits   resident %d MB anonymous + %d file-backed",
			r, r.microsecondsEach(r.cpu), r.microsecondsEach(generator[i]), size, engine.megabytes("RssAnon"), engine.megabytes("RssFile"))
	}
	for _, theirs := range results[1:] {
		printRow(string(c), "our lead", "%s", results[0].against(theirs))
	}
	return nil
}

// round is one engine's turn. It ends once the engine is idle again.
func (b *speedBenchmark) round(ctx context.Context, engine *contender, c class, searches *load) (measurement, error) {
	pid := engine.Process.Pid
	before := cpuTime(pid)
	written := make(chan error, 1)
	if c == writes {
		go func() { written <- engine.keepWriting(ctx, b.Writes, b.Round) }()
	} else {
		written <- nil
	}
	result, err := searches.run(ctx, b.Round)
	err = errors.Join(err, <-written)
	settle(ctx, pid)
	result.cpu = cpuTime(pid) - before
	return result, err
}
