package main

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"time"
)

type speedBenchmark struct {
	Texts    string        `arg:"" type:"existingfile" help:"Real texts, one to a line, such as the summaries of software packages."`
	Agents   int           `default:"100000" help:"How many agents to make of them."`
	Clients  int           `default:"4" help:"How many connections search at once."`
	Duration time.Duration `default:"10s" help:"How long to keep up each kind of search."`
}

func (b *speedBenchmark) Run(ctx context.Context) error {
	texts, err := readCorpus(b.Texts)
	if err != nil {
		return err
	}
	return withProgram(ctx, func(program, dir string) error { return b.run(ctx, program, dir, texts) })
}

func (b *speedBenchmark) run(ctx context.Context, program, dir string, texts *corpus) error {
	cards, data := filepath.Join(dir, "cards.jsonl"), filepath.Join(dir, "data")
	if err := writeLines(cards, b.Agents, texts.agent); err != nil {
		return err
	}
	fmt.Printf("%d agents from %d texts; %d task sentences; %d clients\n", b.Agents, len(texts.texts), len(texts.sentences), b.Clients)
	if err := b.timeImports(ctx, program, data, cards); err != nil {
		return err
	}

	began := time.Now()
	server, err := startRegistry(ctx, program, data, "--offline")
	if err != nil {
		return err
	}
	defer server.stop()
	fmt.Printf("%-24s %7.2f s\n", "restart", time.Since(began).Seconds())
	return b.timeSearches(ctx, server, texts)
}

func (b *speedBenchmark) timeImports(ctx context.Context, program, data, cards string) error {
	server, err := startRegistry(ctx, program, data, "--offline")
	if err != nil {
		return err
	}
	defer server.stop()
	for _, name := range []string{"import", "the same import again"} {
		began := time.Now()
		report, err := server.importFile(ctx, cards)
		if err != nil {
			return err
		}
		fmt.Printf("%-24s %7.0f a second   %d added, %d unchanged\n", name, float64(report.Entries)/time.Since(began).Seconds(), report.Added, report.Unchanged)
	}
	return nil
}

func (b *speedBenchmark) timeSearches(ctx context.Context, server *registry, texts *corpus) error {
	for _, class := range []struct {
		name       string
		queries    []string
		parameters string
	}{
		{"task sentences", texts.sentences, ""},
		{"keywords", texts.keywords, ""},
		{"with two filters", texts.sentences, "&tag=" + category(3) + "&capability=streaming"},
		{"with three facets", texts.sentences, "&facets=protocol,tag,capability"},
		{"task sentences again", texts.sentences, ""}, // now that their terms' postings are decoded
	} {
		result, err := searches(server, b.Clients, class.queries, class.parameters).run(ctx, b.Duration)
		if err != nil {
			return err
		}
		fmt.Printf("%-24s %v\n", class.name, result)
	}
	fmt.Printf("%-24s %7d MB resident, of which %d MB is mapped files\n", "memory", server.megabytes("VmRSS"), server.megabytes("RssFile"))
	return nil
}

func searches(server *registry, clients int, queries []string, parameters string) load {
	l := load{address: server.address, clients: clients}
	for _, query := range queries {
		l.requests = append(l.requests, fmt.Appendf(nil, "GET /v1/search?q=%s%s HTTP/1.1\r\nHost: bench\r\n\r\n", url.QueryEscape(query), parameters))
	}
	return l
}
