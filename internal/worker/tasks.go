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
	keptChanges = 200_000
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
	return w.sweep(ctx, func(tx *store.Tx, after []byte, limit int) []byte {
		ids := tx.IDs(catalog.ID(after), limit)
		for _, id := range ids {
			fn(tx, id)
		}
		if len(ids) < limit {
			return nil
		}
		return []byte(ids[limit-1])
	})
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

// Tidy deletes the rows that have served their time.
func (w *Worker) Tidy(ctx context.Context) error {
	return errors.Join(
		w.inBatches(ctx, func(tx *store.Tx) int { return tx.TrimChanges(keptChanges, rowsPerUpdate) }),
		w.inBatches(ctx, func(tx *store.Tx) int { return tx.TrimSubmissions(tx.Now().Add(-keptSubmissions), rowsPerUpdate) }),
		w.sweep(ctx, (*store.Tx).TrimLeases),
		w.sweep(ctx, (*store.Tx).TrimMarks),
	)
}
