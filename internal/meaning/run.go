package meaning

import (
	"context"
	"errors"
	"time"

	"github.com/vouchdex/vouchdex/index"
	"github.com/vouchdex/vouchdex/internal/embed"
)

const (
	// pollInterval is how soon a new entry or a new model is noticed.
	pollInterval = 250 * time.Millisecond
	// longestRetry is how seldom a failing model is tried again, at the least.
	longestRetry = 30 * time.Second
)

// Run follows the installed model and builds vectors until ctx ends.
func (e *Engine) Run(ctx context.Context) {
	r := runner{Engine: e}
	defer func() {
		if err := r.stopBuilding(); err != nil {
			e.Log.Error("closing the cache of vectors", "error", err)
		}
	}()
	for retry := pollInterval; ctx.Err() == nil; {
		busy, err := r.step(ctx)
		pause := pollInterval
		switch {
		case err != nil && ctx.Err() == nil:
			e.state.Store(&state{e.state.Load().embedder, err})
			e.Log.Error("search by meaning is failing, and goes by words meanwhile", "error", err)
			pause, retry = retry, min(2*retry, longestRetry)
		case busy:
			pause, retry = 0, pollInterval
		default:
			retry = pollInterval
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

// A runner is what only [Engine.Run] knows.
type runner struct {
	*Engine
	// builder is nil while there is no model.
	builder *builder
}

// step does some work, and reports whether there is more.
func (r *runner) step(ctx context.Context) (busy bool, err error) {
	id, err := r.wanted()
	if errors.Is(err, embed.ErrNoModel) {
		r.state.Store(new(state))
		return false, r.stopBuilding()
	}
	if err == nil && (r.builder == nil || r.builder.model.ID != id || r.state.Load().failure != nil) {
		err = r.load(ctx)
	}
	if err != nil || !r.Follower.Ready() {
		return false, err
	}
	return r.builder.step(ctx)
}

// load puts the wanted model to use, once it has shown that it works.
func (r *runner) load(ctx context.Context) (err error) {
	embedder := r.Endpoint
	if embedder == nil {
		if embedder, err = embed.Open(r.DataDir); err != nil {
			return err
		}
	}
	model, err := examine(ctx, embedder)
	if err != nil {
		r.state.Store(&state{embedder, err})
		return err
	}
	if r.builder == nil || r.builder.model.ID != model.ID || r.builder.model.Dimensions != model.Dimensions {
		if err := r.stopBuilding(); err != nil {
			return err
		}
		if r.builder, err = newBuilder(r.Options, embedder, model); err != nil {
			return err
		}
	}
	r.state.Store(&state{embedder: embedder})
	r.Log.Info("search goes by meaning too", "model", embedder.Name())
	return r.Index.UseModel(r.builder.model)
}

func (r *runner) stopBuilding() error {
	if r.builder == nil {
		return nil
	}
	defer func() { r.builder = nil }()
	return errors.Join(r.Index.UseModel(index.Model{}), r.builder.cache.close())
}

// No task here has anything to do with any of the skills.
var (
	probeTasks = []string{
		"When does the next ferry leave?", "I need a recipe for lentil soup", "Tune my guitar to an open chord", "How old is this oak tree?",
	}
	probeSkills = []string{
		"Rotate Keys: Replaces the credentials of a service account.", "Invoice Reader: Extracts totals and dates from scanned bills.",
		"Chess Coach: Analyses a game and suggests better moves.", "Resize Image: Scales and crops photos.",
	}
)

// examine finds out how a model's vectors are to be read. Some models put
// unrelated texts at a cosine of 0, and others at 0.7.
func examine(ctx context.Context, embedder embed.Embedder) (index.Model, error) {
	tasks, err := embedder.Embed(ctx, embed.Query, probeTasks)
	if err != nil {
		return index.Model{}, err
	}
	skills, err := embedder.Embed(ctx, embed.Passage, probeSkills)
	model := index.Model{ID: embedder.ID(), Dimensions: len(tasks[0])}
	for _, task := range tasks {
		for _, skill := range skills {
			if len(skill) != len(task) {
				return model, errDimensions
			}
			model.Unrelated += index.Quantize(task).Cosine(index.Quantize(skill)) / float64(len(tasks)*len(skills))
		}
	}
	return model, err
}

var errDimensions = errors.New("the model's vectors are not all of one length")
