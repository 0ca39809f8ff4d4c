package worker

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler/probe"
	"github.com/vouchdex/vouchdex/internal/standing"
	"github.com/vouchdex/vouchdex/internal/store"
)

const (
	// firstProbeTime bounds what a submitter waits for probes. Those that it
	// does not reach wait for the next round.
	firstProbeTime = 20 * time.Second
	// firstProbeHosts is how many hosts one submission has probed at once.
	firstProbeHosts = 8
)

// probeNow probes what a submission found, so that its answer can tell the
// publisher whether the agent works.
func (w *Worker) probeNow(ctx context.Context, observations []catalog.Observation) map[probe.Target]catalog.Probe {
	results := map[probe.Target]catalog.Probe{}
	if !w.probing() {
		return results
	}
	var checks []*checked
	planned := map[probe.Target]bool{}
	for i := range observations {
		if target, ok := probe.TargetOf(&observations[i].Entry); ok && !planned[target] {
			checks, planned[target] = append(checks, &checked{check: check{target, observations[i].Private}}), true
		}
	}
	ctx, cancel := context.WithTimeout(ctx, firstProbeTime)
	defer cancel()
	var mu sync.Mutex
	var hosts errgroup.Group
	hosts.SetLimit(firstProbeHosts)
	for _, share := range byHost(checks) {
		hosts.Go(func() error {
			w.probeInTurn(ctx, rate.NewLimiter(rate.Inf, 0), share, func(c *checked) {
				mu.Lock()
				defer mu.Unlock()
				results[c.target] = c.result
			})
			return nil
		})
	}
	_ = hosts.Wait() // they return no error
	return results
}

// storeFirstProbes records those probes, and gives each entry its standing.
func (w *Worker) storeFirstProbes(tx *store.Tx, listed []catalog.ID, results map[probe.Target]catalog.Probe) {
	for _, id := range listed {
		record, _ := tx.Record(id)
		target := standing.WatchOf(tx, &record).Target
		standing.AddProbe(tx, id, target, results[target])
		w.Scorer.Refresh(tx, id)
	}
}
