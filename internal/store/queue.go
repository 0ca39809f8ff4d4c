package store

import (
	"bytes"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
)

// A Lane orders the queue: someone may be waiting for a submission, so all of
// those go before any recrawl.
type Lane byte

// The lanes, first to last.
const (
	SubmissionLane Lane = 'a'
	RecrawlLane    Lane = 'b'
)

// A Job is one visit to make.
type Job struct {
	Lane Lane   `json:"lane"`
	Host string `json:"host"`
	// ID is the id of the submission, or of the entry to recrawl.
	ID        string    `json:"id"`
	NotBefore time.Time `json:"not_before,omitzero"`
	Target    string    `json:"target"`
	// Protocol is that of the entry to recrawl.
	Protocol catalog.Protocol `json:"protocol,omitempty"`
	// AllowPrivate lets the visit use network.allow.
	AllowPrivate bool `json:"allow_private,omitzero"`
	// Claim is the listing that a submission asks for.
	Claim Claim `json:"claim,omitzero"`
}

// A Claim asks for entries to be listed. The zero Claim asks for nothing, and
// so only refreshes entries that are listed already.
type Claim struct {
	Team       string             `json:"team,omitempty"`
	Visibility catalog.Visibility `json:"visibility,omitempty"`
	// KeepVisibility leaves a listing that exists as it is, so that a refresh
	// which names no visibility does not publish a team's own entry.
	KeepVisibility bool `json:"keep_visibility,omitzero"`
	// Standing marks a claim that is repeated with no person behind it, such
	// as a seed's. It does not bring back a listing that someone removed.
	Standing bool `json:"standing,omitzero"`
}

func hostPrefix(lane Lane, host string) []byte {
	return append(append([]byte{byte(lane)}, host...), 0)
}

func (j *Job) key() []byte {
	return append(appendTime(hostPrefix(j.Lane, j.Host), j.NotBefore), j.ID...)
}

// Enqueue adds a job. Adding the same job again changes nothing.
func (tx *Tx) Enqueue(job Job) { put(tx, jobsBucket, job.key(), job) }

// Backlog counts the jobs of a lane that wait for a host, or for any host when
// that is empty. It stops counting at limit.
func (tx *Tx) Backlog(lane Lane, host string, limit int) int {
	prefix := []byte{byte(lane)}
	if host != "" {
		prefix = hostPrefix(lane, host)
	}
	count := 0
	for range tx.kv.Scan(jobsBucket, prefix, nil) {
		if count++; count == limit {
			break
		}
	}
	return count
}

// firstJobFrom returns the earliest job of the first host at or after a key.
func (tx *Tx) firstJobFrom(lane Lane, from []byte) (host string, key, value []byte) {
	for key, value := range tx.kv.Scan(jobsBucket, []byte{byte(lane)}, from) {
		return string(key[1:bytes.IndexByte(key, 0)]), key, value
	}
	return "", nil, nil
}

// afterHost returns the lowest key beyond all of a host's jobs.
func afterHost(lane Lane, host string) []byte {
	return append(append([]byte{byte(lane)}, host...), 1)
}
