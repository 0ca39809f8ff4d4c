package translog

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/mod/sumdb/tlog"
)

// Storage is one transaction on a space of keys that the log has to itself.
// The log never changes a slice that it got or put.
type Storage interface {
	// Get returns a key's value, or nil when it has none. It sees earlier Puts.
	Get(key []byte) []byte
	Put(key, value []byte)
}

// ErrNoTile means that a path names no tile of the log at its present size.
var ErrNoTile = errors.New("no such tile")

// Storage holds the size, and rows of up to 256 values: the leaves in level 0,
// and the hashes of the tiles above. The hashes of level 0 would double its
// size, and are quickly made again.
var sizeKey = []byte("size")

func rowKey(level int, n int64) []byte {
	return binary.BigEndian.AppendUint64([]byte{byte(level)}, uint64(n))
}

// Size returns the number of leaves in the log.
func Size(s Storage) int64 {
	size, _ := binary.Varint(s.Get(sizeKey))
	return size
}

// Append adds leaves to the log, and returns the index of the first. It keeps
// nothing in memory, so a transaction may be rolled back or run again.
func Append(s Storage, leaves ...Leaf) (first int64, err error) {
	first = Size(s)
	values := make([]byte, 0, len(leaves)*leafSize)
	for _, leaf := range leaves {
		values = append(values, leaf[:]...)
	}
	for level := 0; len(values) > 0; level++ {
		if values, err = extend(s, level, first>>(level*tileHeight), values); err != nil {
			return 0, err
		}
	}
	s.Put(sizeKey, binary.AppendVarint(nil, first+int64(len(leaves))))
	return first, nil
}

// extend adds values to a level that holds count of them, and returns the roots
// of the tiles that this fills, which belong in the level above.
func extend(s Storage, level int, count int64, values []byte) (roots []byte, err error) {
	for len(values) > 0 {
		t := tlog.Tile{H: tileHeight, L: level, N: count / tileWidth, W: int(count % tileWidth)}
		row, err := readRow(s, t)
		if err != nil {
			return nil, err
		}
		added := min(tileWidth-t.W, len(values)/tlog.HashSize)
		row = slices.Concat(row, values[:added*tlog.HashSize])
		s.Put(rowKey(level, t.N), row)
		values, count = values[added*tlog.HashSize:], count+int64(added)
		if t.W+added == tileWidth {
			root := rootOf(hashesOf(t, row))
			roots = append(roots, root[:]...)
		}
	}
	return roots, nil
}

// rootOf returns the root of a whole subtree, given its lowest hashes.
func rootOf(hashes []byte) tlog.Hash {
	if len(hashes) == tlog.HashSize {
		return tlog.Hash(hashes)
	}
	return tlog.NodeHash(rootOf(hashes[:len(hashes)/2]), rootOf(hashes[len(hashes)/2:]))
}

// readRow returns the stored values behind a tile of hashes or of entries.
func readRow(s Storage, t tlog.Tile) ([]byte, error) {
	row := s.Get(rowKey(max(t.L, 0), t.N))
	if len(row) < t.W*tlog.HashSize {
		return nil, fmt.Errorf("the log is damaged: %s is missing or cut short", tilePath(t))
	}
	return row[:t.W*tlog.HashSize], nil
}

func hashesOf(t tlog.Tile, row []byte) []byte {
	if t.L == 0 {
		return hashLeaves(row)
	}
	return slices.Clone(row)
}

// ReadTile returns the tile or entry bundle at a path such as "tile/0/x001/234"
// or "tile/entries/000.p/7". What a path gives never changes, and outlives the
// transaction.
func ReadTile(s Storage, path string) ([]byte, error) {
	t, ok := parseTilePath(path)
	if !ok {
		return nil, ErrNoTile
	}
	if count := Size(s) >> (max(t.L, 0) * tileHeight); t.N > count/tileWidth || t.N*tileWidth+int64(t.W) > count {
		return nil, ErrNoTile
	}
	row, err := readRow(s, t)
	if err != nil {
		return nil, err
	}
	if t.L == entriesLevel {
		return bundle(row), nil
	}
	return hashesOf(t, row), nil
}

// storedHashes reads the tree's hashes from storage.
func storedHashes(s Storage) tlog.HashReaderFunc {
	return func(indexes []int64) ([]tlog.Hash, error) {
		hashes := make([]tlog.Hash, len(indexes))
		for i, index := range indexes {
			// The narrowest tile that holds a hash ends with the values under it.
			t := tlog.TileForIndex(tileHeight, index)
			row, err := readRow(s, t)
			if err != nil {
				return nil, err
			}
			level, _ := tlog.SplitStoredHashIndex(index)
			hashes[i] = rootOf(hashesOf(t, row[len(row)-tlog.HashSize<<(level%tileHeight):]))
		}
		return hashes, nil
	}
}
