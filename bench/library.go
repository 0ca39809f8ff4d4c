package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

type libraryBenchmark struct {
	workload
	OpenSearch installation  `name:"opensearch" type:"path" env:"VOUCHDEX_OPENSEARCH" placeholder:"DIR" help:"Where conda-forge's opensearch is installed, for its Java and Lucene. Without it Lucene is left out."`
	Python     string        `env:"VOUCHDEX_TANTIVY_PYTHON" placeholder:"PROGRAM" help:"A Python that has the tantivy package. Without it Tantivy is left out."`
	WarmUp     time.Duration `default:"30s" help:"How long each library warms up."`
}

// A library is a loaded index that one thread searches, for the ten best.
type library struct {
	name string
	pid  int
	// pass asks each query once, and returns how long each took and the number of all their hits.
	pass  func(queries []string) (latencies []time.Duration, hits int, err error)
	close func() error
}

func (b *libraryBenchmark) Run(ctx context.Context) error {
	return withFolder(func(scratch string) error {
		if err := os.CopyFS(scratch, driverSources); err != nil {
			return err
		}
		var drivers []driver
		if b.OpenSearch != "" {
			drivers = append(drivers, luceneDriver(b.OpenSearch, filepath.Join(scratch, "drivers")))
		}
		if b.Python != "" {
			drivers = append(drivers, tantivyDriver(b.Python, filepath.Join(scratch, "drivers")))
		}
		return b.eachDataset(scratch, func(data dataset) error { return b.run(ctx, drivers, data) })
	})
}

func (b *libraryBenchmark) run(ctx context.Context, drivers []driver, data dataset) error {
	ours, err := openIndex(ctx, data)
	if err != nil {
		return err
	}
	defer ours.close() //nolint:errcheck // nothing was written since it opened
	libraries := []*library{ours}
	for _, d := range drivers {
		theirs, err := d.open(ctx, data)
		if err != nil {
			return fmt.Errorf("%s: %w", d.name, err)
		}
		defer theirs.close() //nolint:errcheck // a driver that fails does so in a pass
		libraries = append(libraries, theirs)
	}

	warmUp, measured := halves(data.sentences)
	for _, l := range libraries {
		if _, err := l.round(ctx, warmUp, b.WarmUp); err != nil {
			return err
		}
	}
	results, err := alternate(b.Rounds, len(libraries), func(i int) (measurement, error) { return libraries[i].round(ctx, measured, b.Round) })
	if err != nil {
		return err
	}
	for i, l := range libraries {
		printRow(string(sentences), l.name, "%v   mean %6.1f us", results[i], results[i].microsecondsEach(results[i].elapsed))
	}
	for i, l := range libraries[1:] {
		printRow("our lead", l.name, "%s", results[0].against(results[i+1]))
	}
	return nil
}

// round makes whole passes, so that every library answers the same mix of queries.
// Only the time inside searches counts.
func (l *library) round(ctx context.Context, queries []string, duration time.Duration) (m measurement, err error) {
	for began := time.Now(); time.Since(began) < duration && ctx.Err() == nil; {
		latencies, hits, err := l.pass(queries)
		if err != nil {
			return m, fmt.Errorf("%s: %w", l.name, err)
		}
		if hits == 0 {
			return m, fmt.Errorf("%s found nothing for %d queries", l.name, len(queries))
		}
		m.latencies = append(m.latencies, latencies...)
	}
	for _, latency := range m.latencies {
		m.elapsed += latency
	}
	settle(ctx, l.pid)
	return m, ctx.Err()
}
