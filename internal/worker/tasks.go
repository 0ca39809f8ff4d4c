package worker

import (
	"context"
	"errors"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/ingest"
	"github.com/vouchdex/vouchdex/internal/store"
)

const (
	// rowsPerUpdate keeps a task from holding the writer's lock for long.
	rowsPerUpdate = 2000
	// keptChanges is how far behind an index may be and still follow the log.
	keptChanges = 6 * time.Hour
	// keptSubmissions is how long a submitter can come back for the result.
	keptSubmissions = 7 * 24 * time.Hour
)

// inBatches repeats an update until it deals with fewer than rowsPerUpdate rows.
func (w *Worker) inBatches(ctx context.Context, batch func(*store.Tx) int) error {
	for rows := rowsPerUpdate; rows >= rowsPerUpdate; {
		if err := w.Store.Update(ctx, func(tx *store.Tx) error { rows = batch(tx); return nil }); err != nil {
			return err
		}
	}
	return nil
}

// QueueDue queues a recrawl of each entry whose time has come.
func (w *Worker) QueueDue(ctx context.Context) error {
	return w.inBatches(ctx, func(tx *store.Tx) int {
		due := tx.TakeDue(rowsPerUpdate)
		for _, id := range due {
			ingest.Recrawl(tx, id)
		}
		return len(due)
	})
}

// EachEntry calls fn for every entry, in a series of updates.
func (w *Worker) EachEntry(ctx context.Context, fn func(*store.Tx, catalog.ID)) error {
	return w.eachPage(ctx, func(ids []catalog.ID) error { return w.updateEach(ctx, ids, fn) })
}

func (w *Worker) updateEach(ctx context.Context, ids []catalog.ID, fn func(*store.Tx, catalog.ID)) error {
	return w.Store.Update(ctx, func(tx *store.Tx) error {
		for _, id := range ids {
			fn(tx, id)
		}
		return nil
	})
}

// eachPage passes fn the ids of all entries, a page at a time.
func (w *Worker) eachPage(ctx context.Context, fn func([]catalog.ID) error) error {
	for after := catalog.ID(""); ; {
		var ids []catalog.ID
		if err := w.Store.View(ctx, func(tx *store.Tx) error { ids = tx.IDs(after, rowsPerUpdate); return nil }); err != nil || len(ids) == 0 {
			return err
		}
		after = ids[len(ids)-1]
		if err := fn(ids); err != nil {
			return err
		}
	}
}

// sweep repeats an update from where the last one ended, until one reaches the end.
func (w *Worker) sweep(ctx context.Context, batch func(tx *store.Tx, from []byte, limit int) (next []byte)) error {
	for from, next := []byte(nil), []byte(nil); ; from = next {
		err := w.Store.Update(ctx, func(tx *store.Tx) error { next = batch(tx, from, rowsPerUpdate); return nil })
		if err != nil || next == nil {
			return err
		}
	}
}

// Idle reports whether no job is due or under way.
func (w *Worker) Idle(ctx context.Context) (idle bool, err error) {
	err = w.Store.View(ctx, func(tx *store.Tx) error { idle = !tx.Busy(); return nil })
	return idle, err
}

// Drain returns once every job that is due has been done.
func (w *Worker) Drain(ctx context.Context) error {
	// An update wakes the worker, which may not have noticed that the clock moved.
	err := w.Store.Update(ctx, func(*store.Tx) error { return nil })
	for idle := false; err == nil; {
		committed := w.Store.Committed()
		if idle, err = w.Idle(ctx); idle {
			break
		}
		select {
		case <-committed:
		case <-ctx.Done():
		}
	}
	return err
}

// Tidy deletes the rows that have served their time.
func (w *Worker) Tidy(ctx context.Context) error {
	return errors.Join(
		w.inBatches(ctx, func(tx *store.Tx) int { return tx.TrimChanges(tx.Now().Add(-keptChanges), rowsPerUpdate) }),
		w.inBatches(ctx, func(tx *store.Tx) int { return tx.TrimSubmissions(tx.Now().Add(-keptSubmissions), rowsPerUpdate) }),
		w.sweep(ctx, (*store.Tx).TrimLeases),
		w.sweep(ctx, (*store.Tx).TrimMarks),
	)
}
