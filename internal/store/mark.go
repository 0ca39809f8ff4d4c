package store

import (
	"crypto/sha256"
	"time"
)

// A Mark is a short-lived note that something happened, such as the use of a
// nonce. It is stored, so that it holds across restarts and replicas.
type Mark struct {
	Value string    `json:"value,omitempty"`
	Until time.Time `json:"until"`
}

// markKey hashes a name, which a stranger may have chosen at any length.
func markKey(name string) []byte {
	sum := sha256.Sum256([]byte(name))
	return sum[:]
}

// Mark returns the mark of a name, if it has one that has not expired.
func (tx *Tx) Mark(name string) (Mark, bool) {
	mark, ok := get[Mark](tx, marksBucket, markKey(name))
	return mark, ok && !mark.Until.Before(tx.Now())
}

// PutMark sets the mark of a name.
func (tx *Tx) PutMark(name string, mark Mark) { put(tx, marksBucket, markKey(name), mark) }

// TrimMarks deletes up to limit expired marks, and returns how many.
func (tx *Tx) TrimMarks(limit int) int {
	return deleteWhere(tx, marksBucket, limit, func(mark Mark) bool { return mark.Until.Before(tx.Now()) })
}
