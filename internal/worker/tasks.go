package worker

import (
	"context"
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

// QueueAll queues a recrawl of every crawled entry.
func (w *Worker) QueueAll(ctx context.Context) error {
	for after := catalog.ID(""); ; {
		var ids []catalog.ID
		err := w.Store.Update(ctx, func(tx *store.Tx) error {
			ids = tx.IDs(after, rowsPerUpdate)
			for _, id := range ids {
				ingest.Recrawl(tx, id)
			}
			return nil
		})
		if err != nil || len(ids) == 0 {
			return err
		}
		after = ids[len(ids)-1]
	}
}

// Idle reports whether no job is queued or under way.
func (w *Worker) Idle(ctx context.Context) (idle bool, err error) {
	err = w.Store.View(ctx, func(tx *store.Tx) error {
		idle = tx.Backlog(store.SubmissionLane, "", 1)+tx.Backlog(store.RecrawlLane, "", 1) == 0
		return nil
	})
	return idle, err
}

// Tidy deletes the rows that have served their time.
func (w *Worker) Tidy(ctx context.Context) error {
	return w.inBatches(ctx, func(tx *store.Tx) int {
		return max(
			tx.TrimChanges(keptChanges, rowsPerUpdate),
			tx.TrimSubmissions(tx.Now().Add(-keptSubmissions), rowsPerUpdate),
			tx.TrimLeases(rowsPerUpdate),
			tx.TrimMarks(rowsPerUpdate),
		)
	})
}
