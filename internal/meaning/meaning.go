// Package meaning gives search its second signal. It keeps a model loaded,
// embeds queries, and builds the index's vectors in the background. Without a
// model, or while one fails, it gives no meaning and search goes by words.
package meaning

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/index"
	"github.com/vouchdex/vouchdex/internal/embed"
	"github.com/vouchdex/vouchdex/internal/projection"
	"github.com/vouchdex/vouchdex/internal/store"
)

// Options are the parts of an [Engine].
type Options struct {
	Store    *store.Store
	Index    *index.Index
	Follower *projection.Follower
	// DataDir holds the installed model, if any, and the cache of vectors.
	DataDir string
	// Endpoint, if set, is used in place of an installed model.
	Endpoint embed.Embedder
	Log      *slog.Logger
}

// An Engine is safe for concurrent use.
type Engine struct {
	Options
	state atomic.Pointer[state]
	// embedding has a place for each query that may be embedded at once.
	embedding chan struct{}
}

// A state is the model in use, if any, and why it cannot be used, if so.
type state struct {
	embedder embed.Embedder
	failure  error
}

// New returns an engine, which has no model until it is run.
func New(options Options) *Engine {
	// A local model keeps a processor busy, while an endpoint is only waited for.
	places := runtime.GOMAXPROCS(0)
	if options.Endpoint != nil {
		places = 64
	}
	e := &Engine{Options: options, embedding: make(chan struct{}, places)}
	e.state.Store(new(state))
	return e
}

// A query goes by its words alone once it has waited queuePatience for its
// turn, or modelPatience for the model.
const (
	queuePatience = time.Second
	modelPatience = 3 * time.Second
)

// Of returns the meaning of a query, or nil if none is to be had.
func (e *Engine) Of(ctx context.Context, text string) *index.Meaning {
	current := e.state.Load()
	if current.embedder == nil || current.failure != nil {
		return nil
	}
	select {
	case e.embedding <- struct{}{}:
		defer func() { <-e.embedding }()
	case <-time.After(queuePatience):
		return nil
	case <-ctx.Done():
		return nil
	}
	limited, cancel := context.WithTimeout(ctx, modelPatience)
	defer cancel()
	text = catalog.Clip(text, index.MaxEmbeddedText)
	vectors, err := current.embedder.Embed(limited, embed.Query, []string{text})
	if err == nil {
		return &index.Meaning{Model: current.embedder.ID(), Vector: index.Quantize(vectors[0])}
	}
	// Later queries need not wait for the same failure. Run finds out when it ends.
	if ctx.Err() == nil && e.state.CompareAndSwap(current, &state{current.embedder, err}) {
		e.Log.Warn("embedding a query", "error", err)
	}
	return nil
}

// Status reports on the model, and on the entries that some audiences may see.
func (e *Engine) Status(audiences []string) catalog.ModelStatus {
	current := e.state.Load()
	var status catalog.ModelStatus
	if status.Embedded, status.Total = e.Index.Coverage(audiences); current.embedder != nil {
		status.Model = current.embedder.Name()
	}
	_, err := e.wanted()
	switch {
	case current.failure != nil:
		status.State, status.Error = catalog.ModelFailing, current.failure.Error()
	case errors.Is(err, embed.ErrNoModel):
		return catalog.ModelStatus{State: catalog.ModelNone, Total: status.Total}
	case current.embedder == nil || status.Embedded < status.Total || !e.Follower.Ready():
		status.State = catalog.ModelBuilding
	default:
		status.State = catalog.ModelReady
	}
	return status
}

// wanted returns the id of the model that should be in use.
func (e *Engine) wanted() (string, error) {
	if e.Endpoint != nil {
		return e.Endpoint.ID(), nil
	}
	return embed.Installed(e.DataDir)
}
