package store

import (
	"crypto/rand"
	"errors"
	"time"
)

// ErrLeaseLost means that a lease ran out and the host went to another worker.
var ErrLeaseLost = errors.New("the lease on the host has passed to another worker")

// A Lease is the sole right to visit a host, for one job. Leasing by host keeps
// the crawler polite however many workers there are.
type Lease struct {
	Job Job
	// Token fences: only its holder can renew the lease or finish the job.
	Token string
}

// hold is the stored state of a host.
type hold struct {
	Token string    `json:"token,omitempty"`
	Until time.Time `json:"until,omitzero"`
	// RestUntil keeps recrawls away after a visit.
	RestUntil time.Time `json:"rest_until,omitzero"`
}

func (h hold) freeAt(lane Lane) time.Time {
	if lane == RecrawlLane && h.RestUntil.After(h.Until) {
		return h.RestUntil
	}
	return h.Until
}

// Ready returns up to limit jobs that could start now, each on its own host.
// Hosts take turns: the search starts past the host after and wraps around.
func (tx *Tx) Ready(after string, limit int) []Job {
	var jobs []Job
	taken := map[string]bool{}
	for _, lane := range []Lane{SubmissionLane, RecrawlLane} {
		from, wrapped := afterHost(lane, after), false
		for len(jobs) < limit {
			host, key, value := tx.firstJobFrom(lane, from)
			if wrapped && (key == nil || host > after) {
				break
			}
			if key == nil {
				from, wrapped = nil, true
				continue
			}
			from = afterHost(lane, host)
			if taken[host] || readTime(key[len(from):]).After(tx.Now()) || !tx.free(lane, host) {
				continue
			}
			if job, ok := decode[Job](tx, key, value); ok {
				jobs, taken[host] = append(jobs, job), true
			}
		}
	}
	return jobs
}

func (tx *Tx) free(lane Lane, host string) bool {
	held, _ := get[hold](tx, leasesBucket, []byte(host))
	return !held.freeAt(lane).After(tx.Now())
}

// Lease leases the hosts of those jobs that are still queued and free to start.
func (tx *Tx) Lease(jobs []Job, duration time.Duration) []Lease {
	var leases []Lease
	for _, job := range jobs {
		if tx.kv.Get(jobsBucket, job.key()) != nil && tx.free(job.Lane, job.Host) {
			lease := Lease{Job: job, Token: rand.Text()}
			put(tx, leasesBucket, []byte(job.Host), hold{Token: lease.Token, Until: tx.Now().Add(duration)})
			leases = append(leases, lease)
		}
	}
	return leases
}

// Renew extends a lease from now. With a duration of 0 it gives the host back
// and leaves the job queued.
func (tx *Tx) Renew(lease Lease, duration time.Duration) error {
	return tx.replaceHold(lease, hold{Token: lease.Token, Until: tx.Now().Add(duration)})
}

// Finish removes a lease's job from the queue, and lets its host rest.
func (tx *Tx) Finish(lease Lease, rest time.Duration) error {
	if err := tx.replaceHold(lease, hold{RestUntil: tx.Now().Add(rest)}); err != nil {
		return err
	}
	tx.kv.Delete(jobsBucket, lease.Job.key())
	return nil
}

func (tx *Tx) replaceHold(lease Lease, next hold) error {
	host := []byte(lease.Job.Host)
	if held, _ := get[hold](tx, leasesBucket, host); held.Token != lease.Token {
		return ErrLeaseLost
	}
	put(tx, leasesBucket, host, next)
	return nil
}

// TrimLeases forgets up to limit hosts that are neither leased nor resting,
// and returns how many.
func (tx *Tx) TrimLeases(limit int) int {
	return deleteWhere(tx, leasesBucket, limit, func(held hold) bool { return held.freeAt(RecrawlLane).Before(tx.Now()) })
}
