// Package node assembles one running registry from its parts.
package node

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/index"
	"github.com/vouchdex/vouchdex/internal/config"
	"github.com/vouchdex/vouchdex/internal/embed"
	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/ingest"
	"github.com/vouchdex/vouchdex/internal/meaning"
	"github.com/vouchdex/vouchdex/internal/projection"
	"github.com/vouchdex/vouchdex/internal/schedule"
	"github.com/vouchdex/vouchdex/internal/service"
	"github.com/vouchdex/vouchdex/internal/source"
	"github.com/vouchdex/vouchdex/internal/standing"
	"github.com/vouchdex/vouchdex/internal/store"
	"github.com/vouchdex/vouchdex/internal/worker"
)

// Options configure a [Node].
type Options struct {
	Settings config.Settings
	// Network is the way out. Its Settings are taken from the above.
	Network    fetch.Options
	Public     bool
	PublicURL  string
	AdminToken string
	Log        *slog.Logger
}

// A Node is a service and the background work behind it.
type Node struct {
	Service  *service.Service
	Worker   *worker.Worker
	Follower *projection.Follower

	index      *index.Index
	meaning    *meaning.Engine
	stop       context.CancelFunc
	background sync.WaitGroup
}

const (
	// tidyInterval is how often rows that have served their time are deleted.
	tidyInterval = 15 * time.Minute
	// refreshInterval is how often scores are worked out again though no report came.
	refreshInterval = time.Hour
)

// Start runs a registry on a data folder until [Node.Stop].
func Start(ctx context.Context, data *Data, options Options) (*Node, error) {
	records, ix, err := data.open(ctx, options.Log)
	if err != nil {
		return nil, err
	}
	n := &Node{index: ix, Follower: projection.New(records, ix, options.Log)}
	if err := n.assemble(ctx, data, records, options); err != nil {
		return nil, errors.Join(err, ix.Close())
	}
	ctx, n.stop = context.WithCancel(context.WithoutCancel(ctx))
	n.background.Go(func() { n.Follower.Run(ctx) })
	n.background.Go(func() {
		if n.Follower.Sync(ctx) == nil {
			_ = ix.Warm(ctx) // a search that meets the same fault reports it
		}
	})
	n.background.Go(func() { n.meaning.Run(ctx) })
	n.background.Go(func() { n.Worker.Run(ctx) })
	n.background.Go(func() { n.Worker.Rescore(ctx) })
	n.background.Go(func() {
		schedule.Run(ctx, options.Log,
			// At the start too: the anchors may have changed, and time has passed.
			schedule.Task{Name: "refreshing reputations", Schedule: cron.Every(refreshInterval), Run: n.Worker.RefreshStandings, AtStart: true},
			schedule.Task{Name: "queueing recrawls", Schedule: options.Settings.Crawl.Schedule, Run: n.Worker.QueueDue},
			schedule.Task{Name: "tidying the store", Schedule: cron.Every(tidyInterval), Run: n.Worker.Tidy},
		)
	})
	return n, nil
}

func (n *Node) assemble(ctx context.Context, data *Data, records *store.Store, options Options) error {
	settings := options.Settings
	options.Network.Settings = settings.Network
	fetcher, err := fetch.New(options.Network)
	submitters, submittersErr := settings.GrantedSubmitters()
	if err := errors.Join(err, submittersErr); err != nil {
		return err
	}
	reader := &crawler.Crawler{Fetcher: fetcher, Pins: settings.Pins, IgnoreRobots: settings.Crawl.IgnoreRobots, Now: data.now}
	reader.Recall = func(ctx context.Context, key string) (note []byte) {
		_ = records.View(ctx, func(tx *store.Tx) error { note = ingest.Recall(tx, key); return nil }) // a note only saves work
		return note
	}
	n.Worker = &worker.Worker{
		Store: records, Crawler: reader, Hosts: settings.Crawl.Hosts, Offline: options.Network.Offline, Log: options.Log,
		Probes: settings.Probes, Scorer: standing.Scorer{Settings: settings.Reputation},
	}
	if n.Worker.Rules, err = applySettings(ctx, n.Worker, settings); err != nil {
		return err
	}
	n.Worker.Sources = &source.Syncer{Sources: settings.Sources, Store: records, Crawler: reader, Rules: n.Worker.Rules, SpoolDir: data.dir}
	if err := errors.Join(n.Worker.Sources.Start(ctx), n.Worker.StartProbes(ctx)); err != nil {
		return err
	}
	embedding := meaning.Options{Store: records, Index: n.index, Follower: n.Follower, DataDir: data.dir, Log: options.Log}
	if settings.Embeddings.URL != "" {
		if embedding.Endpoint, err = embed.NewEndpoint(settings.Embeddings, fetcher); err != nil {
			return err
		}
	}
	n.meaning = meaning.New(embedding)
	n.Service, err = service.New(ctx, service.Options{
		Store: records, Index: n.index, Follower: n.Follower, Meaning: n.meaning,
		Crawler: reader, Sources: n.Worker.Sources, Scorer: n.Worker.Scorer, Now: data.now,
		Public: options.Public, PublicURL: options.PublicURL, AdminToken: options.AdminToken,
		Submitters: submitters, Blocks: settings.Network.Blocks, SpoolDir: data.dir,
	})
	return err
}

// Stop ends the background work, and saves the index.
func (n *Node) Stop() error {
	n.stop()
	n.background.Wait()
	return n.index.Close()
}
