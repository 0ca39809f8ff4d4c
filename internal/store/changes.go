package store

import (
	"context"
	"encoding/binary"

	"github.com/vouchdex/vouchdex/catalog"
)

// A Cursor is a place in the change log: the number of changes up to it.
// Changes are numbered under the writer's lock, so the log has no gaps.
type Cursor uint64

// entryChanged starts the log row of an entry. Whatever else a process comes
// to cache is announced in the same log, under another first byte.
const entryChanged = 'e'

var headKey = []byte("head")

// Head returns the end of the change log.
func (tx *Tx) Head() Cursor { return Cursor(tx.number(metaBucket, headKey)) }

// Head is [Tx.Head] in a transaction of its own.
func (s *Store) Head(ctx context.Context) (head Cursor, err error) {
	err = s.View(ctx, func(tx *Tx) error { head = tx.Head(); return nil })
	return head, err
}

// Announce logs that what readers see of an entry has changed.
func (tx *Tx) Announce(id catalog.ID) {
	next := appendNumber(nil, uint64(tx.Head()+1))
	tx.kv.Put(changesBucket, next, append([]byte{entryChanged}, id...))
	tx.kv.Put(metaBucket, headKey, next)
}

// Changes returns the entry of each of up to limit changes that follow a cursor.
// ok is false when the log does not hold what follows the cursor: the reader
// must then read every record, and go on from the head.
func (tx *Tx) Changes(after Cursor, limit int) (ids []catalog.ID, ok bool) {
	for key, value := range tx.kv.Scan(changesBucket, nil, appendNumber(nil, uint64(after+1))) {
		if len(ids) == limit || binary.BigEndian.Uint64(key) != uint64(after)+uint64(len(ids))+1 {
			break
		}
		ids = append(ids, catalog.ID(value[1:]))
	}
	return ids, len(ids) > 0 || after == tx.Head()
}

// TrimChanges deletes up to limit changes from before the latest keep, and
// returns how many it deleted.
func (tx *Tx) TrimChanges(keep Cursor, limit int) int {
	head := tx.Head()
	return tx.deleteLeading(changesBucket, limit, func(key []byte) bool {
		return Cursor(binary.BigEndian.Uint64(key))+keep <= head
	})
}
