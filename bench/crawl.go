package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/vouchdex/vouchdex/client"
)

type crawlBenchmark struct {
	Hosts     int           `default:"10000" help:"How many hosts publish an agent."`
	Delay     time.Duration `default:"100ms" help:"How long a host takes over each answer."`
	Endpoints int           `default:"1300" help:"How many agents one more host publishes."`
}

const cardPath = "/.well-known/agent-card.json"

func (b *crawlBenchmark) Run(ctx context.Context) error {
	return withProgram(ctx, func(program, dir string) error {
		for i, targets := range []struct{ name, suffix string }{{"bare domains", ""}, {"URLs of cards", cardPath}} {
			if err := b.crawl(ctx, program, filepath.Join(dir, fmt.Sprint(i)), targets.name, targets.suffix); err != nil {
				return err
			}
		}
		return nil
	})
}

// A crowdedHost counts the requests to the host with many agents.
type crowdedHost struct {
	mu                         sync.Mutex
	requests, open, mostAtOnce int
}

func (c *crowdedHost) count(change int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.open += change
	c.requests, c.mostAtOnce = c.requests+max(change, 0), max(c.mostAtOnce, c.open)
}

// crowdedName sorts before the others, so that it would be in their way.
const crowdedName = "a-crowd" + hostSuffix

func (b *crawlBenchmark) hosts(crowded *crowdedHost) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		if request.Host == crowdedName {
			crowded.count(1)
			defer crowded.count(-1)
		}
		time.Sleep(b.Delay)
		if !strings.HasSuffix(request.URL.Path, cardPath) {
			w.WriteHeader(http.StatusNotFound)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"name":"%s%s","description":"Reads invoices and returns their line items.","version":"1","capabilities":{"streaming":%t},`+
			`"supportedInterfaces":[{"url":"https://%[1]s/a2a","protocolBinding":"JSONRPC","protocolVersion":"1.0"}],"defaultInputModes":["text/plain"],`+
			`"defaultOutputModes":["text/plain"],"skills":[{"id":"read","name":"Read","description":"Turns an invoice into rows.","tags":["invoices"]}]}`,
			request.Host, request.URL.Path, request.Host != crowdedName)
	}
}

func (b *crawlBenchmark) crawl(ctx context.Context, program, dir, name, suffix string) error {
	var list []byte
	for n := range b.Endpoints {
		list = fmt.Appendf(list, "%s/%d%s\n", crowdedName, n, cardPath)
	}
	for n := range b.Hosts {
		list = fmt.Appendln(list, hostName(n)+suffix)
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	crowded := new(crowdedHost)
	web, err := startInternet(dir, b.hosts(crowded))
	if err != nil {
		return err
	}
	defer web.Close()
	flags, err := settingsFlags(dir, web.network+"sources: [{name: hosts, domains_file: hosts.txt}]\nprobes: {interval: 0s}")
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "hosts.txt"), list, 0o600)
	}
	if err != nil {
		return err
	}

	began := time.Now()
	server, err := startRegistry(ctx, program, filepath.Join(dir, "data"), flags...)
	if err != nil {
		return err
	}
	defer server.stop()
	if err := awaitAgents(ctx, server, b.Hosts); err != nil {
		return err
	}
	elapsed := time.Since(began)
	crowded.mu.Lock()
	defer crowded.mu.Unlock()
	fmt.Printf("%-14s %4.0f hosts a second, %.1f ms of the registry's CPU each, at most %d MB; the crowded host got %.1f requests a second, %d at once\n",
		name, float64(b.Hosts)/elapsed.Seconds(), cpuTime(server.Process.Pid).Seconds()*1000/float64(b.Hosts), server.megabytes("VmHWM"),
		float64(crowded.requests)/elapsed.Seconds(), crowded.mostAtOnce)
	return nil
}

// awaitAgents waits until so many agents, besides the crowded host's, are searchable.
func awaitAgents(ctx context.Context, server *registry, count int) error {
	const patience = 30 * time.Second
	for listed, lastGain := 0, time.Now(); listed < count; time.Sleep(100 * time.Millisecond) {
		page, err := server.Search(ctx, client.Search{Limit: 1, Capabilities: []string{"streaming"}})
		switch {
		case err != nil:
			return err
		case page.Total > listed:
			listed, lastGain = page.Total, time.Now()
		case time.Since(lastGain) > patience:
			return fmt.Errorf("only %d of %d agents were listed", listed, count)
		}
	}
	return nil
}
