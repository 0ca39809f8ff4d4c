// Package node assembles one running registry from its parts.
package node

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/robfig/cron/v3"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/index"
	"github.com/vouchdex/vouchdex/internal/config"
	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/ingest"
	"github.com/vouchdex/vouchdex/internal/kv"
	"github.com/vouchdex/vouchdex/internal/projection"
	"github.com/vouchdex/vouchdex/internal/service"
	"github.com/vouchdex/vouchdex/internal/store"
	"github.com/vouchdex/vouchdex/internal/worker"
)

// Data is a data folder that this process holds the lock on.
type Data struct {
	dir string
	db  kv.DB
	now func() time.Time
}

// OpenData opens or creates a data folder. now is the registry's clock.
func OpenData(dir string, now func() time.Time) (*Data, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	db, err := kv.OpenBolt(filepath.Join(dir, "registry.db"), now)
	if errors.Is(err, kv.ErrInUse) {
		return nil, fmt.Errorf("the data folder %s is %w: stop that registry, or give this one another --data", dir, kv.ErrInUse)
	}
	return &Data{dir: dir, db: db, now: now}, err
}

// Close releases the folder. Stop its [Node] first.
func (d *Data) Close() error { return d.db.Close() }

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
	stop       context.CancelFunc
	background sync.WaitGroup
}

// tidyInterval is how often rows that have served their time are deleted.
const tidyInterval = 5 * time.Minute

// Start runs a registry on a data folder until [Node.Stop].
func Start(ctx context.Context, data *Data, options Options) (*Node, error) {
	settings, log := options.Settings, options.Log
	submitters, err := settings.GrantedSubmitters()
	if err != nil {
		return nil, err
	}
	options.Network.Settings = settings.Network
	fetcher, err := fetch.New(options.Network)
	if err != nil {
		return nil, err
	}
	records, ix, err := data.open(ctx, log)
	if err != nil {
		return nil, err
	}
	reader := &crawler.Crawler{Fetcher: fetcher, Pins: settings.Pins, Now: data.now}
	follower := projection.New(records, ix, log)
	n := &Node{index: ix, Follower: follower, Worker: &worker.Worker{
		Store: records, Crawler: reader, Hosts: settings.Crawl.Hosts, Offline: options.Network.Offline, Log: log,
		Intervals: ingest.Intervals{Min: settings.Crawl.MinInterval, Max: settings.Crawl.MaxInterval},
	}}
	n.Service, err = service.New(ctx, service.Options{
		Store: records, Index: ix, Follower: follower, Crawler: reader, Now: data.now, SpoolDir: data.dir,
		Public: options.Public, PublicURL: options.PublicURL, AdminToken: options.AdminToken, Submitters: submitters,
	})
	if err == nil {
		err = n.applyPins(ctx, records, settings)
	}
	if err != nil {
		return nil, errors.Join(err, ix.Close())
	}

	ctx, n.stop = context.WithCancel(context.WithoutCancel(ctx))
	n.background.Go(func() { follower.Run(ctx) })
	n.background.Go(func() { n.Worker.Run(ctx) })
	n.background.Go(func() {
		worker.RunTasks(ctx, log,
			worker.Task{Name: "queueing recrawls", Schedule: settings.Crawl.Schedule, Run: n.Worker.QueueDue},
			worker.Task{Name: "tidying the store", Schedule: cron.Every(tidyInterval), Run: n.Worker.Tidy},
		)
	})
	return n, nil
}

func (d *Data) open(ctx context.Context, log *slog.Logger) (*store.Store, *index.Index, error) {
	records, err := store.Open(ctx, d.db)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", d.dir, err)
	}
	head, err := records.Head(ctx)
	if err != nil {
		return nil, nil, err
	}
	ix, err := index.Open(filepath.Join(d.dir, "index"), records.Epoch(), uint64(head), log)
	return records, ix, err
}

// applyPins has every entry verified again if the pins have changed, rather
// than leave a level standing that they no longer allow.
func (n *Node) applyPins(ctx context.Context, records *store.Store, settings config.Settings) error {
	const name = "pins"
	encoded, err := yaml.Marshal(settings.Pins)
	if err != nil {
		return err
	}
	var applied string
	err = records.View(ctx, func(tx *store.Tx) error { applied = tx.Setting(name); return nil })
	digest := string(catalog.DigestOf(encoded))
	if err != nil || applied == digest {
		return err
	}
	if err := n.Worker.QueueAll(ctx); err != nil {
		return err
	}
	return records.Update(ctx, func(tx *store.Tx) error { tx.PutSetting(name, digest); return nil })
}

// Stop ends the background work, and saves the index.
func (n *Node) Stop() error {
	n.stop()
	n.background.Wait()
	return n.index.Close()
}
