package worker

import (
	"context"
	"slices"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/standing"
	"github.com/vouchdex/vouchdex/internal/store"
)

const (
	// agentsPerScoring keeps one batch from holding a snapshot for long.
	agentsPerScoring = 32
	// scoringRest is how many times as long as a batch took the next one waits,
	// so that a flood of reports on a well-known agent cannot take a whole core.
	scoringRest = 4
)

// Rescore scores the agents whose standing lags behind their reports, until ctx ends.
func (w *Worker) Rescore(ctx context.Context) {
	for after := catalog.ID(""); ctx.Err() == nil; {
		committed, began := w.Store.Committed(), time.Now()
		last, err := w.rescoreBatch(ctx, after)
		if err != nil && ctx.Err() == nil {
			w.Log.Error("scoring agents", "error", err)
		}
		rest := max(scoringRest*time.Since(began), 10*time.Millisecond)
		if err != nil {
			rest = time.Second
		} else if last == "" && after == "" {
			select { // nothing is marked
			case <-committed:
			case <-time.After(time.Second):
			case <-ctx.Done():
			}
		}
		select {
		case <-time.After(rest):
		case <-ctx.Done():
		}
		after = last
	}
}

// rescoreBatch scores the marked agents that follow one, outside the writer's
// lock, and returns the last of them.
func (w *Worker) rescoreBatch(ctx context.Context, after catalog.ID) (last catalog.ID, err error) {
	type scored struct {
		id       catalog.ID
		marks    uint64
		standing store.Standing
	}
	var batch []scored
	err = w.Store.View(ctx, func(tx *store.Tx) error {
		for _, id := range tx.NextUnscored(after, agentsPerScoring) {
			record, _ := tx.Record(id)
			batch, last = append(batch, scored{id, tx.Unscored(id), w.Scorer.Score(tx, &record)}), id
		}
		return nil
	})
	if err != nil || len(batch) == 0 {
		return "", err
	}
	return last, w.Store.Update(ctx, func(tx *store.Tx) error {
		for _, s := range batch {
			if standing.Store(tx, s.id, s.standing); tx.Unscored(s.id) == s.marks {
				tx.ClearUnscored(s.id)
			}
		}
		return nil
	})
}

// RefreshStandings brings every standing up to the present. It looks before it
// writes, since most agents have no reports and nothing that has gone stale.
func (w *Worker) RefreshStandings(ctx context.Context) error {
	return w.eachPage(ctx, func(ids []catalog.ID) error {
		err := w.Store.View(ctx, func(tx *store.Tx) error {
			ids = slices.DeleteFunc(ids, func(id catalog.ID) bool { return !standing.MayAge(tx, id) })
			return nil
		})
		for chunk := range slices.Chunk(ids, agentsPerScoring*4) {
			if err == nil {
				err = w.updateEach(ctx, chunk, w.Scorer.Refresh)
			}
		}
		return err
	})
}
