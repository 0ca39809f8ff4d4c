package store

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"time"

	"github.com/klauspost/compress/snappy"

	"github.com/vouchdex/vouchdex/internal/kv"
)

// A Mark is a value that is kept until a time: the use of a nonce, say, or a
// host's robots.txt. It is stored, so that it holds across restarts and replicas.
type Mark struct {
	Value []byte
	Until time.Time
}

// hashedKey hashes a name, which a stranger may have chosen at any length.
func hashedKey(name string) []byte {
	sum := sha256.Sum256([]byte(name))
	return sum[:16]
}

// Mark returns the mark of a name, if it has one that has not expired.
func (tx *Tx) Mark(name string) (Mark, bool) {
	stored := tx.kv.Get(marksBucket, hashedKey(name))
	if stored == nil || readTime(stored).Before(tx.Now()) {
		return Mark{}, false
	}
	value, err := snappy.Decode(nil, stored[timeSize:])
	return Mark{Value: value, Until: readTime(stored)}, tx.check([]byte(name), err)
}

// PutMark sets the mark of a name.
func (tx *Tx) PutMark(name string, mark Mark) {
	// Rounded up, so that a nonce is never forgotten early.
	until := mark.Until.Add(time.Millisecond - 1)
	tx.kv.Put(marksBucket, hashedKey(name), slices.Concat(appendTime(nil, until), snappy.Encode(nil, mark.Value)))
}

// Spend uses up one of an allowance that starts again after a period, and
// reports whether there was one left.
func (tx *Tx) Spend(name string, allowance uint64, period time.Duration) bool {
	mark, running := tx.Mark(name)
	if !running {
		mark = Mark{Value: appendNumber(nil, 0), Until: tx.Now().Add(period)}
	}
	spent := binary.BigEndian.Uint64(mark.Value)
	if spent < allowance {
		tx.PutMark(name, Mark{Value: appendNumber(nil, spent+1), Until: mark.Until})
	}
	return spent < allowance
}

// TrimMarks deletes the expired among up to limit marks, from a key on. It
// returns the key to go on from, or nil at the end.
func (tx *Tx) TrimMarks(from []byte, limit int) (next []byte) {
	return tx.deleteWhere(marksBucket, from, limit, func(_, stored []byte) bool { return readTime(stored).Before(tx.Now()) })
}

// Count returns a counter that [Tx.Increment] keeps.
func (tx *Tx) Count(name string) uint64 { return tx.number(countsBucket, hashedKey(name)) }

// Increment adds one to a counter, which is kept for good.
func (tx *Tx) Increment(name string) {
	tx.kv.Put(countsBucket, hashedKey(name), appendNumber(nil, tx.Count(name)+1))
}

func (tx *Tx) number(bucket kv.Bucket, key []byte) uint64 {
	if stored := tx.kv.Get(bucket, key); stored != nil {
		return binary.BigEndian.Uint64(stored)
	}
	return 0
}
