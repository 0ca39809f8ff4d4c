package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/client"
	"github.com/vouchdex/vouchdex/verify"
)

const ourName = "Vouchdex"

// serveRegistry returns a registry that has just started on the loaded agents.
func (b *speedBenchmark) serveRegistry(ctx context.Context, program string, data dataset) (*contender, error) {
	dir := filepath.Join(data.dir, "vouchdex")
	serve := func() (*registry, error) {
		return startRegistry(ctx, program, filepath.Join(dir, "data"), "--offline", "--config", settingsFile(dir))
	}
	if err := loadOnce(dir, func() error { return b.loadRegistry(ctx, dir, data, serve) }); err != nil {
		return nil, err
	}
	began := time.Now()
	server, err := serve()
	if err != nil {
		return nil, err
	}
	printRow("start", ourName, "%7.2f s", time.Since(began).Seconds())
	if err := checkRegistry(ctx, server, data); err != nil {
		server.stop()
		return nil, err
	}
	return &contender{
		process: server.process, name: ourName, data: data, warmUp: min(b.WarmUp, registryWarmUp), request: server.classRequest,
		pageSize: func(answer []byte) (int, error) {
			var page catalog.Page
			err := json.Unmarshal(answer, &page)
			return len(page.Results), err
		},
		replace: func(ctx context.Context, agents []numberedAgent) error {
			_, err := importCards(ctx, server, len(agents), func(n int) agent { return agents[n].agent })
			return err
		},
	}, nil
}

// anchorCount is enough trusted reporters to lift an agent near the highest score.
const anchorCount = 20

func (b *speedBenchmark) loadRegistry(ctx context.Context, dir string, data dataset, serve func() (*registry, error)) error {
	anchors, err := newIssuers(anchorCount)
	if err != nil {
		return err
	}
	var dids []string
	for _, anchor := range anchors {
		dids = append(dids, fmt.Sprintf("%q", anchor.DID))
	}
	if _, err := settingsFlags(dir, "reputation: {anchors: ["+strings.Join(dids, ", ")+"]}"); err != nil {
		return err
	}
	server, err := serve()
	if err != nil {
		return err
	}
	defer server.stop()
	imports := []string{"load"}
	if b.Reimport {
		imports = append(imports, "load again")
	}
	for _, name := range imports {
		began := time.Now()
		if _, err := importCards(ctx, server, data.size, data.agent); err != nil {
			return err
		}
		printRow(name, ourName, "%7.0f a second", float64(data.size)/time.Since(began).Seconds())
	}
	err = rate(ctx, server, anchors, data, min(b.Rated, data.size))
	settle(ctx, server.Process.Pid)
	return err
}

// rate has anchors report on some agents, of which three tasks in four succeed.
// Most get up to three reports, and one in a hundred gets one from every anchor.
func rate(ctx context.Context, server *registry, anchors []*verify.Issuer, data dataset, count int) error {
	const clients = 64 // to share each write to disk
	reports := load{address: server.address, clients: clients, once: true}
	random := rand.New(rand.NewPCG(3, 4))
	for i, n := range random.Perm(data.size)[:count] {
		voices := anchors
		if i%100 != 0 {
			voices = anchors[:1+random.IntN(3)]
		}
		for _, anchor := range voices {
			outcome := catalog.OutcomeSuccess
			if random.IntN(4) == 0 {
				outcome = catalog.OutcomeFailure
			}
			request, err := reportRequest(server, anchor, data.agent(n), n, outcome)
			if err != nil {
				return err
			}
			reports.requests = append(reports.requests, request)
		}
	}
	_, err := reports.run(ctx, time.Hour)
	return err
}

// checkRegistry fails unless every agent is there, and their reputations differ.
// It searches for no text, and so warms no postings.
func checkRegistry(ctx context.Context, server *registry, data dataset) error {
	const aboveUnrated = 0.45
	all, err := server.Search(ctx, client.Search{Limit: 1})
	if err != nil {
		return err
	}
	good, err := server.Search(ctx, client.Search{Limit: 1, MinReputation: aboveUnrated})
	switch {
	case err != nil:
		return err
	case all.Total != data.size:
		return fmt.Errorf("the registry has %d agents, not %d", all.Total, data.size)
	case good.Total == 0:
		return errors.New("no agent has a better reputation than a newcomer: raise --rated")
	}
	printRow("reputation", ourName, "%7d agents score over %.2f", good.Total, aboveUnrated)
	return nil
}

func (r *registry) classRequest(ctx context.Context, c class, query string) ([]byte, error) {
	parameters := url.Values{"q": {query}}
	switch c {
	case filters:
		parameters.Set("tag", filterTag)
		parameters.Set("capability", filterCapability)
	case facets:
		parameters.Set("facets", "protocol,tag,capability")
	case pages:
		page, err := r.Search(ctx, client.Search{Text: query, Limit: pageDepth})
		if err != nil {
			return nil, err
		}
		parameters.Set("cursor", page.NextCursor)
	}
	return searchRequest(parameters), nil
}

func searchRequest(parameters url.Values) []byte {
	return fmt.Appendf(nil, "GET /v1/search?%s HTTP/1.1\r\nHost: bench\r\n\r\n", parameters.Encode())
}
