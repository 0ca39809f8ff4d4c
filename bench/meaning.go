package main

import (
	"context"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
)

type meaningBenchmark struct {
	workload
	Model    string `default:"sentence-transformers/all-MiniLM-L6-v2" placeholder:"MODEL|FOLDER" help:"What to give \"registry model pull\"."`
	Distinct int    `default:"20000" help:"How many of the texts the agents are made of. Each is embedded once, however many agents have it."`
}

func (b *meaningBenchmark) Run(ctx context.Context) error {
	return withProgram(ctx, func(program, scratch string) error {
		return b.eachDataset(scratch, func(data dataset) error { return b.run(ctx, program, data) })
	})
}

func (b *meaningBenchmark) run(ctx context.Context, program string, data dataset) error {
	data.texts = data.texts[:min(len(data.texts), max(1, b.Distinct))]
	dir := filepath.Join(data.dir, fmt.Sprint("meaning-", len(data.texts)))
	if err := loadOnce(dir, func() error { return b.load(ctx, program, dir, data) }); err != nil {
		return err
	}
	began := time.Now()
	server, err := startRegistry(ctx, program, dir, "--offline")
	if err != nil {
		return err
	}
	defer server.stop()
	if err := server.awaitVectors(ctx); err != nil {
		return err
	}
	printRow("start", ourName, "%7.2f s, until every vector is back from the cache", time.Since(began).Seconds())
	warmUp, measured := halves(data.sentences)
	for _, row := range []struct {
		name    string
		queries []string
		clients int
	}{{"cold", warmUp, 1}, {"1 client", measured, 1}, {"4 clients", measured, 4}} {
		searches := load{address: server.address, clients: row.clients, once: true}
		for _, query := range row.queries {
			searches.requests = append(searches.requests, searchRequest(url.Values{"q": {query}}))
		}
		result, err := searches.run(ctx, time.Duration(b.Rounds)*b.Round)
		if err != nil {
			return err
		}
		printRow(row.name, ourName, "%v   resident %d MB anonymous", result, server.megabytes("RssAnon"))
	}
	return nil
}

func (b *meaningBenchmark) load(ctx context.Context, program, dir string, data dataset) error {
	if err := pullModel(ctx, program, dir, b.Model); err != nil {
		return err
	}
	server, err := startRegistry(ctx, program, dir, "--offline")
	if err != nil {
		return err
	}
	defer server.stop()
	began := time.Now()
	if _, err = importCards(ctx, server, data.size, data.agent); err == nil {
		err = server.awaitVectors(ctx)
	}
	printRow("load", ourName, "%7.0f s, for %d distinct texts", time.Since(began).Seconds(), len(data.texts))
	return err
}

// pullModel installs a model, if one is named.
func pullModel(ctx context.Context, program, data, model string) error {
	if model == "" {
		return nil
	}
	if output, err := exec.CommandContext(ctx, program, "model", "pull", model, "--data", data).CombinedOutput(); err != nil {
		return fmt.Errorf("installing the model: %w\n%s", err, output)
	}
	return nil
}

func (r *registry) awaitVectors(ctx context.Context) error {
	for ; ; time.Sleep(200 * time.Millisecond) {
		status, err := r.Model(ctx)
		if err != nil || status.State == catalog.ModelReady {
			return err
		}
		if status.State != catalog.ModelBuilding {
			return fmt.Errorf("the model's state is %q: %s", status.State, status.Error)
		}
	}
}
