package translog

import (
	"encoding/binary"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/tlog"
)

const (
	// C2SP fixes the height of a tile.
	tileHeight = 8
	tileWidth  = 1 << tileHeight
	// entriesLevel is tlog's level for a tile of entries.
	entriesLevel = -1
	// maxLevel is the highest that a tree of under 2⁶³ entries reaches.
	maxLevel = 7
)

// tilePath returns C2SP's path for a tile. That of tlog names the height, and
// says "data" for "entries".
func tilePath(t tlog.Tile) string {
	return "tile/" + strings.Replace(strings.TrimPrefix(t.Path(), "tile/8/"), "data", "entries", 1)
}

// parseTilePath is the inverse of tilePath, and accepts no other spelling.
func parseTilePath(path string) (tlog.Tile, bool) {
	t, err := tlog.ParseTilePath("tile/8/" + strings.Replace(strings.TrimPrefix(path, "tile/"), "entries", "data", 1))
	return t, err == nil && t.L <= maxLevel && t.N >= 0 && tilePath(t) == path
}

// bundle returns a run of leaves as an entry bundle, each after its length.
func bundle(leaves []byte) []byte {
	var out []byte
	for leaf := range slices.Chunk(leaves, leafSize) {
		out = append(binary.BigEndian.AppendUint16(out, leafSize), leaf...)
	}
	return out
}

// unbundle is the inverse of bundle.
func unbundle(data []byte) (leaves []byte, ok bool) {
	for entry := range slices.Chunk(data, 2+leafSize) {
		if len(entry) != 2+leafSize || binary.BigEndian.Uint16(entry) != leafSize {
			return nil, false
		}
		leaves = append(leaves, entry[2:]...)
	}
	return leaves, true
}

// hashLeaves returns the tile of level 0 for a run of leaves.
func hashLeaves(leaves []byte) []byte {
	hashes := make([]byte, 0, len(leaves))
	for leaf := range slices.Chunk(leaves, leafSize) {
		hash := tlog.RecordHash(leaf)
		hashes = append(hashes, hash[:]...)
	}
	return hashes
}
