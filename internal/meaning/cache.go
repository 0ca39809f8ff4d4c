package meaning

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"time"

	"github.com/vouchdex/vouchdex/index"
	"github.com/vouchdex/vouchdex/internal/kv"
)

// A cache keeps vectors by model and text, as embedding a catalog takes hours.
// It is a file of its own, which can be deleted while no registry runs.
type cache struct {
	db    kv.DB
	model index.Model
}

const vectorBucket kv.Bucket = "vectors"

// A textKey is a digest of a model's id and a text.
type textKey [16]byte

func (c *cache) keyOf(text string) textKey {
	digest := sha256.Sum256([]byte(c.model.ID + "\x00" + text))
	return textKey(digest[:])
}

func openCache(dataDir string, model index.Model, log *slog.Logger) (*cache, error) {
	path := filepath.Join(dataDir, "vectors.db")
	db, err := openFile(path)
	if err != nil && !errors.Is(err, kv.ErrInUse) && os.Remove(path) == nil {
		log.Warn("discarding the cache of vectors", "cause", err)
		db, err = openFile(path)
	}
	return &cache{db, model}, err
}

func openFile(path string) (db kv.DB, err error) {
	defer surviveDamage(&err)()
	return kv.OpenBolt(path, time.Now)
}

// surviveDamage returns a function to defer. bbolt trusts its pages, and panics
// or faults on a damaged one, which must not take keyword search down too.
func surviveDamage(err *error) func() {
	before := debug.SetPanicOnFault(true)
	return func() {
		debug.SetPanicOnFault(before)
		if cause := recover(); cause != nil {
			*err = fmt.Errorf("vectors.db is damaged (%v): stop the registry, and delete it from the data folder", cause)
		}
	}
}

func (c *cache) close() error { return c.db.Close() }

// get returns the vectors that it has for some keys.
func (c *cache) get(ctx context.Context, keys iter.Seq[textKey]) (_ map[textKey]index.Vector, err error) {
	defer surviveDamage(&err)()
	vectors := map[textKey]index.Vector{}
	return vectors, c.db.View(ctx, func(tx kv.Tx) error {
		for key := range keys {
			if vector := tx.Get(vectorBucket, key[:]); len(vector) == c.model.Dimensions {
				vectors[key] = bytes.Clone(vector)
			}
		}
		return nil
	})
}

func (c *cache) put(ctx context.Context, vectors map[textKey]index.Vector) (err error) {
	defer surviveDamage(&err)()
	if len(vectors) == 0 {
		return nil
	}
	return c.db.Update(ctx, func(tx kv.Tx) error {
		for key, vector := range vectors {
			tx.Put(vectorBucket, key[:], vector)
		}
		return nil
	})
}

func (c *cache) keepOnly(ctx context.Context, used map[textKey]bool) (err error) {
	defer surviveDamage(&err)()
	return c.db.Update(ctx, func(tx kv.Tx) error {
		var unused [][]byte
		for key := range tx.Scan(vectorBucket, nil, nil) {
			if len(key) != len(textKey{}) || !used[textKey(key)] {
				unused = append(unused, bytes.Clone(key))
			}
		}
		for _, key := range unused {
			tx.Delete(vectorBucket, key)
		}
		return nil
	})
}
