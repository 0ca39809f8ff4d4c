// Package projection keeps the search index in step with the store, by
// following the change log.
package projection

import (
	"context"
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

	// pollInterval is how soon a failed batch is tried again.
	pollInterval = time.Second
	// checkpointInterval bounds what a start after a crash has to replay.
	checkpointInterval = 2 * time.Second
)

// A Follower applies the change log to an index.
type Follower struct {
	store *store.Store
	index *index.Index
	log   *slog.Logger

	mu     sync.Mutex
	cursor store.Cursor
	// failure is why the latest attempt to catch up did not.
	failure  error
	advanced chan struct{}
	ready    bool
}

// New returns a follower, which does nothing until it is run.
func New(s *store.Store, ix *index.Index, log *slog.Logger) *Follower {
	return &Follower{store: s, index: ix, log: log, cursor: store.Cursor(ix.Cursor()), advanced: make(chan struct{})}
}

// Run follows the log until ctx ends.
func (f *Follower) Run(ctx context.Context) {
	poll, checkpoint := time.NewTicker(pollInterval), time.NewTicker(checkpointInterval)
	defer poll.Stop()
	defer checkpoint.Stop()
	for ctx.Err() == nil {
		committed := f.store.Committed()
		caughtUp, err := f.step(ctx)
		if err != nil && ctx.Err() == nil {
			f.log.Error("updating the search index", "error", err)
		}
		f.publish(caughtUp, err)
		if !caughtUp && err == nil {
			committed = closed
		}
		select {
		case <-committed:
		case <-poll.C:
		case <-checkpoint.C:
			if err := f.index.Checkpoint(); err != nil {
				f.log.Error("saving a checkpoint of the search index", "error", err)
			}
		case <-ctx.Done():
		}
	}
}

var closed = func() chan struct{} { c := make(chan struct{}); close(c); return c }()

func (f *Follower) publish(caughtUp bool, failure error) {
	cursor := store.Cursor(f.index.Cursor())
	f.mu.Lock()
	defer f.mu.Unlock()
	f.cursor, f.failure, f.ready = cursor, failure, f.ready || caughtUp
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
		select {
		case <-advanced:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// step applies one batch of the log, and reports whether that was the end of it.
func (f *Follower) step(ctx context.Context) (caughtUp bool, err error) {
	cursor := store.Cursor(f.index.Cursor())
	var changes []index.Change
	var head store.Cursor
	var logged bool
	err = f.store.View(ctx, func(tx *store.Tx) error {
		var ids []catalog.ID
		ids, logged = tx.Changes(cursor, batchEntries)
		// An empty index reads each record once, rather than its whole history.
		if head, logged = tx.Head(), logged && (cursor > 0 || len(ids) < batchEntries); logged {
			var taken int
			changes, taken = load(tx, ids)
			cursor += store.Cursor(taken)
		}
		return nil
	})
	switch {
	case err != nil:
		return false, err
	case !logged:
		return false, f.rescan(ctx, head)
	case len(changes) > 0:
		err = f.index.Apply(changes, uint64(cursor))
	}
	return err == nil && cursor == head, err
}

// rescan indexes every record, and then sets the cursor to where the log ended
// before it began. What has not changed costs little.
func (f *Follower) rescan(ctx context.Context, head store.Cursor) error {
	f.log.Info("building the search index from the store")
	for after := catalog.ID(""); ; {
		var changes []index.Change
		err := f.store.View(ctx, func(tx *store.Tx) error {
			changes, _ = load(tx, tx.IDs(after, batchEntries))
			return nil
		})
		if err != nil {
			return err
		}
		if len(changes) == 0 {
			return f.index.Apply(nil, uint64(head))
		}
		if err := f.index.Apply(changes, f.index.Cursor()); err != nil {
			return err
		}
		after = changes[len(changes)-1].ID
	}
}
