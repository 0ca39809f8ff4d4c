// Package worker runs the background work: it leases jobs from the store's
// queue, visits their hosts and stores what it found.
package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/internal/ingest"
	"github.com/vouchdex/vouchdex/internal/store"
)

const (
	// leaseTime is how long a crashed worker keeps a host from the others. A
	// live one renews well before.
	leaseTime  = 9 * time.Second
	renewEvery = leaseTime / 3
	// pollInterval is how soon a job starts whose time has come.
	pollInterval = 200 * time.Millisecond
	// restTime is the pause between two recrawls on one host.
	restTime = time.Second
	// maxRest caps the Retry-After of a host, as one path may not speak for all.
	maxRest = time.Hour
)

// A Worker visits hosts, several at once and each by one job at a time.
type Worker struct {
	Store   *store.Store
	Crawler *crawler.Crawler
	// Hosts is how many hosts are visited at once.
	Hosts int
	// Offline leaves recrawls in the queue, since they could only fail.
	// Submissions still run, so that their senders learn why.
	Offline   bool
	Intervals ingest.Intervals
	Log       *slog.Logger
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
		select {
		case <-committed:
		case <-poll.C:
		case <-ctx.Done():
		}
	}
}

// lease looks before it writes, so that an idle registry writes nothing.
func (w *Worker) lease(ctx context.Context, afterHost string, limit int) (leases []store.Lease, err error) {
	lanes := []store.Lane{store.SubmissionLane, store.RecrawlLane}
	if w.Offline {
		lanes = lanes[:1]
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

// work does one job. It calls visited once the network is done with.
func (w *Worker) work(ctx context.Context, lease store.Lease, visited func()) {
	result := w.visit(ctx, lease)
	visited()
	finish := func(tx *store.Tx) error { return tx.Renew(lease, 0) }
	if ctx.Err() == nil {
		if lease.Job.Claim.Standing && len(result.Observations) == 0 && len(result.Findings) > 0 {
			w.Log.Warn("a seed gave no entry", "seed", lease.Job.Target, "cause", result.Findings[0].Message)
		}
		visit := ingest.NewVisit(lease.Job, result, w.Intervals)
		finish = func(tx *store.Tx) error {
			if err := tx.Finish(lease, restAfter(lease.Job, result)); err != nil {
				return err
			}
			return visit.Store(tx)
		}
	}
	if err := w.Store.Update(context.WithoutCancel(ctx), finish); err != nil {
		w.Log.Error("storing a visit; it will be made again", "host", lease.Job.Host, "error", err)
	}
}

// restAfter gives no rest for a submission, or strangers could keep a host's
// recrawls away by submitting it.
func restAfter(job store.Job, result crawler.Result) time.Duration {
	asked := min(result.RetryAfter, maxRest)
	if job.Lane == store.SubmissionLane {
		return asked
	}
	return max(asked, restTime)
}

var failed = catalog.Rule{Code: "visit_failed", Severity: catalog.SeverityError, Fix: "Report this to the registry's operator, whose log has the details."}

// visit crawls a job's target for as long as the lease can be kept.
func (w *Worker) visit(ctx context.Context, lease store.Lease) (result crawler.Result) {
	job := lease.Job
	fail := func(cause error) {
		w.Log.Error("visiting a host", "host", job.Host, "error", cause)
		result = crawler.Result{Outcome: crawler.Unusable, Findings: []catalog.Finding{failed.Saw("the registry failed while reading this").At(job.Target)}}
	}
	// The job is stored, so a document that crashed the process would crash every restart.
	defer func() {
		if cause := recover(); cause != nil {
			fail(fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
		}
	}()
	target, err := crawler.ParseTarget(job.Target)
	if err != nil {
		fail(err)
		return result
	}
	ctx, cancel := context.WithCancel(ctx)
	var renewer sync.WaitGroup
	defer renewer.Wait()
	defer cancel()
	renewer.Go(func() { w.keep(ctx, lease, cancel) })
	return w.Crawler.Visit(ctx, crawler.Request{
		Target: target, AllowPrivate: job.AllowPrivate, Refresh: job.Lane == store.RecrawlLane, Protocol: job.Protocol,
	})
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
