package translog

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/mod/sumdb/tlog"
)

// ErrTampered means that what a log served contradicts what it signed. A
// failure to fetch is never that, though it too leaves the log unproved.
var ErrTampered = errors.New("the log fails its audit")

// A Fetcher gets a log's resources, by paths such as "checkpoint" and
// "tile/0/000". None is larger than 16 KiB.
type Fetcher interface {
	Fetch(ctx context.Context, path string) ([]byte, error)
}

// An Auditor checks a log against one checkpoint, trusting nothing else that
// the log serves. It is for use by one goroutine.
type Auditor struct {
	Checkpoint Checkpoint
	fetcher    Fetcher
	// proved holds the tiles already shown to belong to the checkpoint.
	proved map[tlog.Tile][]byte
}

// NewAuditor fetches a log's latest checkpoint, and checks its signature.
func NewAuditor(ctx context.Context, fetcher Fetcher, verifierKey string) (*Auditor, error) {
	a := &Auditor{fetcher: fetcher, proved: map[tlog.Tile][]byte{}}
	signed, err := a.fetch(ctx, CheckpointPath)
	if err != nil {
		return nil, err
	}
	if a.Checkpoint, err = OpenCheckpoint(signed, verifierKey); err != nil {
		return nil, err
	}
	return a, nil
}

// CheckConsistency checks that the log has only grown since a saved checkpoint.
func (a *Auditor) CheckConsistency(ctx context.Context, saved Checkpoint) error {
	if saved.Size > a.Checkpoint.Size {
		return fmt.Errorf("%w: it had %d entries, and now has %d", ErrTampered, saved.Size, a.Checkpoint.Size)
	}
	root, err := tlog.TreeHash(saved.Size, a.hashes(ctx))
	if err == nil && root != saved.Root {
		return fmt.Errorf("%w: its first %d entries are not those of the saved checkpoint", ErrTampered, saved.Size)
	}
	return err
}

// CheckInclusion checks that the log holds a leaf at an index.
func (a *Auditor) CheckInclusion(ctx context.Context, index int64, leaf Leaf) error {
	if index < 0 || index >= a.Checkpoint.Size {
		return fmt.Errorf("%w: entry %d is not among its %d", ErrTampered, index, a.Checkpoint.Size)
	}
	return a.checkLeaves(ctx, index, leaf[:])
}

// CheckEntries fetches every entry, and checks that they make up the tree.
func (a *Auditor) CheckEntries(ctx context.Context) error {
	for first := int64(0); first < a.Checkpoint.Size; first += tileWidth {
		t := tlog.Tile{H: tileHeight, L: entriesLevel, N: first / tileWidth, W: int(min(tileWidth, a.Checkpoint.Size-first))}
		data, err := a.fetch(ctx, tilePath(t))
		if err != nil {
			return err
		}
		leaves, ok := unbundle(data)
		if !ok || len(leaves) != t.W*leafSize {
			return fmt.Errorf("%w: %s does not hold %d entries", ErrTampered, tilePath(t), t.W)
		}
		if err := a.checkLeaves(ctx, first, leaves); err != nil {
			return err
		}
		t.L = 0
		delete(a.proved, t) // or memory would grow with the log
	}
	return nil
}

// checkLeaves checks that the log holds a run of leaves from an index on.
func (a *Auditor) checkLeaves(ctx context.Context, first int64, leaves []byte) error {
	indexes := make([]int64, len(leaves)/leafSize)
	for i := range indexes {
		indexes[i] = tlog.StoredHashIndex(0, first+int64(i))
	}
	hashes, err := a.hashes(ctx)(indexes)
	if err != nil {
		return err
	}
	for i, leaf := range slices.Collect(slices.Chunk(leaves, leafSize)) {
		if tlog.RecordHash(leaf) != hashes[i] {
			return fmt.Errorf("%w: entry %d is not the one that the checkpoint covers", ErrTampered, first+int64(i))
		}
	}
	return nil
}

// hashes reads hashes that are proved to belong to the checkpoint.
func (a *Auditor) hashes(ctx context.Context) tlog.HashReaderFunc {
	return func(indexes []int64) ([]tlog.Hash, error) {
		source := &tileSource{auditor: a, ctx: ctx}
		hashes, err := tlog.TileHashReader(tlog.Tree{N: a.Checkpoint.Size, Hash: a.Checkpoint.Root}, source).ReadHashes(indexes)
		if err != nil && !source.fetchFailed {
			return nil, fmt.Errorf("%w: its tiles do not match its checkpoint: %w", ErrTampered, err)
		}
		return hashes, err
	}
}

func (a *Auditor) fetch(ctx context.Context, path string) ([]byte, error) {
	data, err := a.fetcher.Fetch(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("fetching the log's %s: %w", path, err)
	}
	return data, nil
}

// A tileSource is the [tlog.TileReader] for one read.
type tileSource struct {
	auditor     *Auditor
	ctx         context.Context
	fetchFailed bool
}

func (*tileSource) Height() int { return tileHeight }

func (s *tileSource) ReadTiles(tiles []tlog.Tile) (data [][]byte, err error) {
	data = make([][]byte, len(tiles))
	for i, t := range tiles {
		if data[i] = s.auditor.proved[t]; data[i] != nil {
			continue
		}
		if data[i], err = s.auditor.fetch(s.ctx, tilePath(t)); err != nil {
			s.fetchFailed = true
			return nil, err
		}
	}
	return data, nil
}

func (s *tileSource) SaveTiles(tiles []tlog.Tile, data [][]byte) {
	for i, t := range tiles {
		s.auditor.proved[t] = data[i]
	}
}
