package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type probesBenchmark struct {
	Texts    string        `arg:"" type:"existingfile" help:"Real texts, as for the speed benchmark."`
	Agents   int           `default:"100000" help:"How many agents to probe, each on its own host."`
	Interval time.Duration `default:"15m" help:"The time between two rounds."`
	Duration time.Duration `default:"60s" help:"How long to search for, with probes and without."`
}

func (b *probesBenchmark) Run(ctx context.Context) error {
	texts, err := readCorpus(b.Texts)
	if err != nil {
		return err
	}
	return withProgram(ctx, func(program, dir string) error {
		var probes atomic.Int64
		web, err := startInternet(dir, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			var call struct {
				ID jsontext.Value `json:"id"`
			}
			if json.UnmarshalRead(request.Body, &call) == nil {
				probes.Add(1)
				w.Header().Set("Content-Type", "application/json")
				fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32001,"message":"Task not found"}}`, call.ID)
			}
		}))
		if err != nil {
			return err
		}
		defer web.Close()
		if err := fill(ctx, program, dir, b.Agents, texts.agent); err != nil {
			return err
		}
		for _, interval := range []time.Duration{0, b.Interval} {
			if err := b.search(ctx, program, dir, fmt.Sprintf("%sprobes: {interval: %v}", web.network, interval), texts, &probes); err != nil {
				return err
			}
		}
		fmt.Printf("a round every %v needs %.0f probes a second\n", b.Interval, float64(b.Agents)/b.Interval.Seconds())
		return nil
	})
}

func (b *probesBenchmark) search(ctx context.Context, program, dir, settings string, texts *corpus, probes *atomic.Int64) error {
	flags, err := settingsFlags(dir, settings)
	if err != nil {
		return err
	}
	server, err := startRegistry(ctx, program, filepath.Join(dir, "data"), flags...)
	if err != nil {
		return err
	}
	defer server.stop()
	const warmUp = 10 * time.Second // in which the round is planned, and its first burst passes
	load := load{address: server.address, clients: 4}
	for _, sentence := range texts.sentences {
		load.requests = append(load.requests, searchRequest(url.Values{"q": {sentence}}))
	}
	if _, err := load.run(ctx, warmUp); err != nil {
		return err
	}
	probes.Store(0)
	result, err := load.run(ctx, b.Duration)
	fmt.Printf("%4.0f probes a second: task sentences %v\n", float64(probes.Load())/b.Duration.Seconds(), result)
	return err
}

// fill imports agents into the data folder under dir, and stops.
func fill(ctx context.Context, program, dir string, count int, card func(n int) agent) error {
	server, err := startRegistry(ctx, program, filepath.Join(dir, "data"), "--offline")
	if err != nil {
		return err
	}
	defer server.stop()
	_, err = importCards(ctx, server, count, card)
	return err
}
