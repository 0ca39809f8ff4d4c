// Package worker runs the background work: it leases jobs from the store's
// queue, visits their hosts and stores what it found.
package worker

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/internal/ingest"
	"github.com/vouchdex/vouchdex/internal/source"
	"github.com/vouchdex/vouchdex/internal/standing"
	"github.com/vouchdex/vouchdex/internal/store"
)

const (
	// leaseTime is how long a crashed worker keeps a host from the others. A
	// live one renews well before.
	leaseTime  = 9 * time.Second
	renewEvery = leaseTime / 3
	// pollInterval is how soon a job starts whose time has come.
	pollInterval = 50 * time.Millisecond
	// With more visits than this under way, the worker looks for work only that
	// often, and so leases many hosts in one commit.
	hostsBeforeBatching = 32
)

// A Worker visits hosts, several at once and each by one job at a time.
type Worker struct {
	Store   *store.Store
	Crawler *crawler.Crawler
	Sources *source.Syncer
	// Hosts is how many hosts are visited at once.
	Hosts int
	// Offline leaves recrawls in the queue, since they could only fail.
	// Submissions still run, so that their senders learn why.
	Offline bool
	Rules   ingest.Rules
	Probes  Probes
	Scorer  standing.Scorer
	Log     *slog.Logger
}

// Run works until ctx ends. Visits under way are then put back in the queue.
func (w *Worker) Run(ctx context.Context) {
	var visits sync.WaitGroup
	defer visits.Wait()
	busy := make(chan struct{}, w.Hosts)
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	var lastHost string
	for ctx.Err() == nil {
		committed := w.Store.Committed()
		leases, err := w.lease(ctx, lastHost, cap(busy)-len(busy))
		if err != nil && ctx.Err() == nil {
			w.Log.Error("leasing work", "error", err)
			committed = nil // our own failed update would wake us at once
		}
		for _, lease := range leases {
			lastHost = lease.Job.Host
			busy <- struct{}{}
			visits.Go(func() { w.work(ctx, lease, func() { <-busy }) })
		}
		if len(busy) > hostsBeforeBatching {
			committed = nil
		}
		select {
		case <-committed:
		case <-poll.C:
		case <-ctx.Done():
		}
	}
}

// lease looks before it writes, so that an idle registry writes nothing.
func (w *Worker) lease(ctx context.Context, afterHost string, limit int) (leases []store.Lease, err error) {
	lanes := store.Lanes
	if w.Offline {
		lanes = lanes[:len(lanes)-1]
	}
	var ready []store.Job
	err = w.Store.View(ctx, func(tx *store.Tx) error { ready = tx.Ready(lanes, afterHost, limit); return nil })
	if err != nil || len(ready) == 0 {
		return nil, err
	}
	if err = w.Store.Update(ctx, func(tx *store.Tx) error { leases = tx.Lease(ready, leaseTime); return nil }); err != nil {
		return nil, err
	}
	return leases, nil
}

// work does one job for as long as its lease can be kept. It calls done once
// only the storing is left.
func (w *Worker) work(ctx context.Context, lease store.Lease, done func()) {
	held, release := context.WithCancel(ctx)
	var renewer sync.WaitGroup
	renewer.Go(func() { w.keep(held, lease, release) })
	finish := w.do(held, lease)
	if held.Err() != nil {
		finish = func(tx *store.Tx) error { return tx.Renew(lease, 0) }
	}
	release()
	renewer.Wait()
	done()
	ctx = context.WithoutCancel(ctx)
	err := w.Store.Update(ctx, finish)
	if err == nil {
		return
	}
	w.Log.Error("storing a job's result", "host", lease.Job.Host, "error", err)
	// A result that can never be stored would otherwise hold up its host for good.
	// If this fails too, the store is at fault, and the job is done again.
	if lease.Job.Target != "" && !errors.Is(err, store.ErrLeaseLost) {
		_ = w.Store.Update(ctx, w.finishVisit(ctx, lease, failureOf(lease.Job)))
	}
}

// keep renews a lease until ctx ends, and calls lost if another worker has it.
func (w *Worker) keep(ctx context.Context, lease store.Lease, lost func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(renewEvery):
		}
		if err := w.Store.Update(ctx, func(tx *store.Tx) error { return tx.Renew(lease, leaseTime) }); errors.Is(err, store.ErrLeaseLost) {
			lost()
		}
	}
}
