package worker

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler/probe"
	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/standing"
	"github.com/vouchdex/vouchdex/internal/store"
	"github.com/vouchdex/vouchdex/reputation"
)

// Probes say how agents are probed.
type Probes struct {
	// Interval is the time between two rounds. Zero turns probing off.
	Interval time.Duration `yaml:"interval"`
	// Canary is a URL that is always up. When probes fail and it does too, the
	// outage is ours, which a small catalog cannot tell in any other way.
	Canary string `yaml:"canary"`
}

// Validate returns what is wrong with the settings.
func (p Probes) Validate() error {
	if p.Interval != 0 && p.Interval < time.Second {
		return fmt.Errorf("probes: interval must be at least 1s, or 0s for no probes, not %v", p.Interval)
	}
	if _, err := catalog.NormalizeURL(p.Canary); p.Canary != "" && err != nil {
		return fmt.Errorf("probes: canary: %w", err)
	}
	return nil
}

const (
	// probeHost is where the round's job is queued. No real host's name has a space.
	probeHost = "probe round"
	// probesAtOnce keeps up the pace of a large catalog in which one endpoint
	// in five takes the full ten seconds to fail.
	probesAtOnce = 512
	// A host gets one probe at a time, and after the first few a pause between
	// them. More than hostShare endpoints on one host are probed side by side.
	unpausedProbes = 8
	hostPause      = 100 * time.Millisecond
	hostShare      = 2000
	// probeBatch is how many results are judged and stored together.
	probeBatch = 2000
)

// A check is one endpoint to probe, on behalf of the agents that give it.
type check struct {
	target       probe.Target
	allowPrivate bool
}

type checked struct {
	check
	watchers []watcher
	result   catalog.Probe
}

// A watcher is an agent, and its state before the round.
type watcher struct {
	id     catalog.ID
	before catalog.State
}

// StartProbes queues the next round, unless probing is off.
func (w *Worker) StartProbes(ctx context.Context) error {
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		tx.Dequeue(store.OperatorLane, probeHost)
		last, _ := time.Parse(time.RFC3339, tx.Setting(probeHost)) // at once, if there has been none
		w.queueRound(tx, last)
		return nil
	})
}

func (w *Worker) probing() bool { return w.Probes.Interval > 0 && !w.Offline }

func (w *Worker) queueRound(tx *store.Tx, last time.Time) {
	if w.probing() {
		tx.Enqueue(store.Job{Lane: store.OperatorLane, Host: probeHost, NotBefore: last.Add(w.Probes.Interval)})
	}
}

// doRound probes every listed agent once, spread over most of the interval so
// that searches keep the machine.
func (w *Worker) doRound(ctx context.Context, lease store.Lease) func(*store.Tx) error {
	began := w.Crawler.Now()
	if err := guarded(func() error { return w.round(ctx) }); err != nil && ctx.Err() == nil {
		w.Log.Error("probing", "error", err)
	}
	return func(tx *store.Tx) error {
		err := tx.Finish(lease, 0, 0)
		tx.PutSetting(probeHost, began.Format(time.RFC3339))
		w.queueRound(tx, began)
		return err
	}
}

func (w *Worker) round(ctx context.Context) error {
	checks, err := w.plan(ctx)
	if err != nil {
		return err
	}
	// What a round has not reached in its time waits for the next, in another order.
	probing, cancel := context.WithTimeout(ctx, max(w.Probes.Interval, time.Minute))
	defer cancel()
	pace := rate.NewLimiter(rate.Limit(max(100, 1.25*float64(len(checks))/w.Probes.Interval.Seconds())), probesAtOnce/2)
	results := make(chan *checked, probeBatch)
	go func() {
		defer close(results)
		var hosts errgroup.Group
		hosts.SetLimit(probesAtOnce)
		for _, share := range byHost(checks) {
			hosts.Go(func() error { w.probeInTurn(probing, pace, share, func(c *checked) { results <- c }); return nil })
		}
		_ = hosts.Wait() // they return no error
	}()

	// The last results are the slowest, and so the likeliest to be failures.
	// They are never left to be judged by themselves.
	var batch []*checked
	for result := range results {
		if batch = append(batch, result); len(batch) == 2*probeBatch {
			if err == nil {
				err = w.record(ctx, batch[:probeBatch])
			}
			batch = batch[probeBatch:]
		}
	}
	if err != nil || len(batch) == 0 {
		return err
	}
	return w.record(ctx, batch)
}

// plan returns the distinct endpoints of all listed agents.
func (w *Worker) plan(ctx context.Context) (checks []*checked, err error) {
	known := map[check]*checked{}
	add := func(tx *store.Tx, id catalog.ID) {
		record, _ := tx.Record(id)
		if !record.Shown() || len(tx.Listings(id)) == 0 {
			return
		}
		watch := standing.WatchOf(tx, &record)
		c := check{watch.Target, w.mayProbePrivate(&record)}
		if c.target == (probe.Target{}) {
			return
		}
		if known[c] == nil {
			known[c] = &checked{check: c}
			checks = append(checks, known[c])
		}
		known[c].watchers = append(known[c].watchers, watcher{id, watch.Uptime.Availability(tx.Now()).State})
	}
	err = w.eachPage(ctx, func(ids []catalog.ID) error {
		return w.Store.View(ctx, func(tx *store.Tx) error {
			for _, id := range ids {
				add(tx, id)
			}
			return nil
		})
	})
	return checks, err
}

// mayProbePrivate holds for an endpoint that the operator gave in a file, or
// that a private host or a trusted upstream named.
func (w *Worker) mayProbePrivate(record *store.Record) bool {
	if record.Crawl.Upstream != "" {
		return w.Sources.AllowsPrivate(record.Crawl.Source)
	}
	return record.URL == "" || record.Crawl.Private
}

// byHost groups checks by host, in random order but for the longest going first.
func byHost(checks []*checked) [][]*checked {
	rand.Shuffle(len(checks), func(i, j int) { checks[i], checks[j] = checks[j], checks[i] })
	hosts := map[string][]*checked{}
	for _, c := range checks {
		hosts[c.target.Host()] = append(hosts[c.target.Host()], c)
	}
	var shares [][]*checked
	for _, ofHost := range hosts {
		shares = slices.AppendSeq(shares, slices.Chunk(ofHost, hostShare))
	}
	slices.SortStableFunc(shares, func(a, b []*checked) int { return len(b) - len(a) })
	return shares
}

func (w *Worker) probeInTurn(ctx context.Context, pace *rate.Limiter, checks []*checked, done func(*checked)) {
	for i, c := range checks {
		if i >= unpausedProbes {
			time.Sleep(hostPause)
		}
		if pace.Wait(ctx) != nil {
			return
		}
		err := guarded(func() error { c.result = probe.Probe(ctx, w.Crawler.Fetcher, c.target, c.allowPrivate); return nil })
		if err != nil {
			w.Log.Error("probing", "host", c.target.Host(), "error", err)
		} else if c.result.At = w.Crawler.Now(); ctx.Err() == nil {
			done(c)
		}
	}
}

// record stores a batch of probes, unless they show an outage of our own.
func (w *Worker) record(ctx context.Context, batch []*checked) error {
	var round reputation.Round
	var failures bool
	results := map[catalog.ID]*checked{}
	var ids []catalog.ID
	for _, c := range batch {
		failures = failures || c.result.State == catalog.StateDown
		for _, agent := range c.watchers {
			round.Add(c.target.Host(), agent.before, c.result.State)
			results[agent.id], ids = c, append(ids, agent.id)
		}
	}
	if round.Void() || failures && w.canaryIsDown(ctx) {
		w.Log.Warn("not counting a batch of probes: so much failed together that the outage seems to be ours", "probes", len(batch))
		return nil
	}
	slices.Sort(ids)
	for chunk := range slices.Chunk(ids, probeBatch/4) {
		err := w.updateEach(ctx, chunk, func(tx *store.Tx, id catalog.ID) { standing.AddProbe(tx, id, results[id].target, results[id].result) })
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *Worker) canaryIsDown(ctx context.Context) bool {
	if w.Probes.Canary == "" {
		return false
	}
	answer, err := w.Crawler.Fetcher.Open(ctx, fetch.Request{URL: w.Probes.Canary, AllowPrivate: true})
	if err == nil {
		answer.Close()
	}
	return err != nil
}
