// Package demo runs sample agents as real HTTPS servers inside the process.
//
// Each has a name under .example, and shows one thing that the registry can
// find out: a good signature, a forged one, a dead endpoint. The folder
// hosts/NAME holds the files that a host serves; samples.go says what else it does.
package demo

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/loopback"
)

// Agents are the running samples.
type Agents struct {
	network *loopback.Network
	sites   map[string]http.Handler
}

// Start serves the samples on loopback, with new keys. It downloads nothing.
func Start() (*Agents, error) {
	network, err := loopback.Start()
	if err != nil {
		return nil, fmt.Errorf("starting the sample agents: %w", err)
	}
	sites := map[string]http.Handler{}
	for _, sample := range samples {
		if sites[sample.host], err = sample.serve(network); err != nil {
			return nil, errors.Join(fmt.Errorf("starting the sample agent %s: %w", sample.host, err), network.Close())
		}
	}
	return &Agents{network, sites}, nil
}

// setDown takes a sample's host off the network, or puts it back.
func (a *Agents) setDown(host string, down bool) {
	if down {
		a.network.Refuse(host)
	} else {
		a.network.Handle(host, a.sites[host])
	}
}

// Network returns the options of a fetcher that reaches the samples, and
// nothing else.
func (a *Agents) Network() fetch.Options { return a.network.Options() }

// Targets returns the domains, URLs and DIDs that lead to every sample.
func (*Agents) Targets() []string {
	targets := make([]string, len(samples))
	for i, sample := range samples {
		targets[i] = cmp.Or(sample.target, sample.host)
	}
	return targets
}

// Close stops the samples.
func (a *Agents) Close() error { return a.network.Close() }
