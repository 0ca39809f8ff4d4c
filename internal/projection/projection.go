// Package projection keeps the search index in step with the store, by
// following the change log.
package projection

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/index"
	"github.com/vouchdex/vouchdex/internal/store"
)

const (
	// A batch of Bleve's costs less for each entry the larger it is, but is
	// held in memory: it ends at whichever of these it reaches first.
	batchEntries = 5000
	batchSkills  = 50_000

	// pollInterval is how soon a write shows that nobody is waiting for. Taking
	// each at once would have Bleve merging tiny segments all through a crawl.
	pollInterval = 400 * time.Millisecond
	// checkpointInterval bounds what a start after a crash has to replay.
	checkpointInterval = 2 * time.Second
)

// A Follower applies the change log to an index.
type Follower struct {
	store   *store.Store
	index   *index.Index
	log     *slog.Logger
	hurried chan struct{}

	// These belong to Run.
	applied      store.Cursor
	hasStandings bool

	mu     sync.Mutex
	cursor store.Cursor
	// failure is why the latest attempt to catch up did not.
	failure  error
	advanced chan struct{}
	ready    bool
}

// New returns a follower, which does nothing until it is run.
func New(s *store.Store, ix *index.Index, log *slog.Logger) *Follower {
	return &Follower{store: s, index: ix, log: log, hurried: make(chan struct{}, 1), applied: store.Cursor(ix.Cursor()), advanced: make(chan struct{})}
}

// Run follows the log until ctx ends.
func (f *Follower) Run(ctx context.Context) {
	poll, checkpoint := time.NewTicker(pollInterval), time.NewTicker(checkpointInterval)
	defer poll.Stop()
	defer checkpoint.Stop()
	for ctx.Err() == nil {
		caughtUp, err := f.step(ctx)
		if err != nil && ctx.Err() == nil {
			f.log.Error("updating the search index", "error", err)
		}
		if f.publish(caughtUp, err); !caughtUp && err == nil {
			f.hurry()
		}
		select {
		case <-f.hurried:
		case <-poll.C:
		case <-checkpoint.C:
			if err := f.checkpoint(); err != nil {
				f.log.Error("saving a checkpoint of the search index", "error", err)
			}
		case <-ctx.Done():
		}
	}
}

// hurry has the next step taken at once.
func (f *Follower) hurry() {
	select {
	case f.hurried <- struct{}{}:
	default:
	}
}

func (f *Follower) publish(caughtUp bool, failure error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.cursor, f.failure, f.ready = f.applied, failure, f.ready || caughtUp
	close(f.advanced)
	f.advanced = make(chan struct{})
}

// Ready reports whether the index has caught up with the store since the start.
// Until then it may lack entries, or have ones that were removed.
func (f *Follower) Ready() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.ready
}

// Sync waits until the index shows every write that has returned.
func (f *Follower) Sync(ctx context.Context) error {
	head, err := f.store.Head(ctx)
	if err != nil {
		return err
	}
	for waited := false; ; waited = true {
		f.mu.Lock()
		shown, failure, advanced := f.ready && f.cursor >= head, f.failure, f.advanced
		f.mu.Unlock()
		if shown {
			return nil
		}
		if waited && failure != nil {
			return failure
		}
		f.hurry()
		select {
		case <-advanced:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// step applies one batch of the log, and reports whether that was the end of it.
func (f *Follower) step(ctx context.Context) (caughtUp bool, err error) {
	var next batch
	var head store.Cursor
	var logged bool
	err = f.store.View(ctx, func(tx *store.Tx) error {
		var changes []store.Change
		changes, logged = tx.Changes(f.applied, batchEntries)
		// An empty index reads each record once, rather than its whole history.
		if head, logged = tx.Head(), logged && (f.applied > 0 || len(changes) < batchEntries); logged {
			next = load(tx, changes)
		}
		if !f.hasStandings {
			next.loadAllStandings(tx)
		}
		return nil
	})
	if err == nil && len(next.standings) > 0 {
		err = f.index.SetStandings(next.standings)
	}
	if f.hasStandings = f.hasStandings || err == nil; err != nil {
		return false, err
	}
	if !logged {
		return false, f.rescan(ctx, head)
	}
	// Standings are read whole at each start, so Bleve need not hear of them.
	cursor := f.applied + store.Cursor(next.taken)
	if len(next.entries) > 0 {
		if err := f.index.Apply(next.entries, uint64(cursor)); err != nil {
			return false, err
		}
	}
	f.applied = cursor
	return cursor == head, nil
}

// rescan indexes every record, and then sets the cursor to where the log ended
// before it began. What has not changed costs little.
func (f *Follower) rescan(ctx context.Context, head store.Cursor) error {
	f.log.Info("building the search index from the store")
	f.hasStandings = false
	for after := catalog.ID(""); ; {
		var next batch
		err := f.store.View(ctx, func(tx *store.Tx) error {
			var changes []store.Change
			for _, id := range tx.IDs(after, batchEntries) {
				changes = append(changes, store.Change{Kind: store.EntryChanged, IDs: []catalog.ID{id}})
			}
			next = load(tx, changes)
			return nil
		})
		if err != nil {
			return err
		}
		if len(next.entries) == 0 {
			if err = f.index.Apply(nil, uint64(head)); err == nil {
				f.applied = head
			}
			return err
		}
		if err := f.index.Apply(next.entries, f.index.Cursor()); err != nil {
			return err
		}
		after = next.entries[len(next.entries)-1].ID
	}
}

// checkpoint saves the index, with a cursor past the standings that it skipped.
func (f *Follower) checkpoint() (err error) {
	if uint64(f.applied) > f.index.Cursor() {
		err = f.index.Apply(nil, uint64(f.applied))
	}
	return errors.Join(err, f.index.Checkpoint())
}
