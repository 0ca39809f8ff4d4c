package kv

import (
	"context"
	"errors"
	"slices"
	"sync"
)

// Grouped returns a DB whose concurrent updates share a transaction, and so
// the cost of a commit. A lone update is not delayed: a group is whatever
// arrived while the previous one was being written.
func Grouped(db DB) DB { return &grouped{DB: db} }

var errPanicked = errors.New("the update panicked")

type grouped struct {
	DB

	// writing is held by the caller that is committing a group.
	writing sync.Mutex

	mu      sync.Mutex
	waiting []*update
}

type update struct {
	fn func(Tx) error
	// err and done are guarded by grouped.writing.
	err  error
	done bool
}

func (g *grouped) Update(ctx context.Context, fn func(Tx) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	mine := &update{fn: fn}
	g.mu.Lock()
	g.waiting = append(g.waiting, mine)
	g.mu.Unlock()

	g.writing.Lock()
	defer g.writing.Unlock()
	// The group is not this caller's alone, so its leaving must not cancel it.
	for !mine.done {
		g.commitWaiting(context.WithoutCancel(ctx))
	}
	return mine.err
}

// commitWaiting commits every waiting update. When one fails, the others stay
// waiting for a transaction without it.
func (g *grouped) commitWaiting(ctx context.Context) {
	g.mu.Lock()
	group := slices.Clone(g.waiting)
	g.mu.Unlock()

	var failed *update
	defer func() { // also when an update panics, or it would poison every later group
		if failed != nil {
			failed.done = true
		}
		g.mu.Lock()
		g.waiting = slices.DeleteFunc(g.waiting, func(u *update) bool { return u.done })
		g.mu.Unlock()
	}()
	err := g.DB.Update(ctx, func(tx Tx) error {
		for _, u := range group {
			failed, u.err = u, errPanicked
			if u.err = u.fn(tx); u.err != nil {
				return u.err
			}
		}
		failed = nil
		return nil
	})
	if failed != nil {
		failed.err = err
		return
	}
	for _, u := range group {
		u.err, u.done = err, true
	}
}
