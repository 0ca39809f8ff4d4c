package node

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/vouchdex/vouchdex/index"
	"github.com/vouchdex/vouchdex/internal/kv"
	"github.com/vouchdex/vouchdex/internal/store"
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
