package store

import (
	"crypto/rand"
	"errors"
	"slices"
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
	// RestUntil keeps recrawls away after a recrawl, and AskedUntil keeps all
	// but the operator away for as long as the host asked.
	RestUntil  time.Time `json:"rest_until,omitzero"`
	AskedUntil time.Time `json:"asked_until,omitzero"`
	// LastLane is that of the latest job.
	LastLane Lane `json:"last_lane,omitzero"`
}

func (tx *Tx) hold(host string) hold {
	held, _ := get[hold](tx, leasesBucket, []byte(host))
	return held
}

func (h hold) free(lane Lane, now time.Time) bool {
	return !h.Until.After(now) && (lane == OperatorLane || !h.AskedUntil.After(now)) && (lane != RecrawlLane || !h.RestUntil.After(now))
}

// hasTurn reports whether a lane's job may start on a host. Submissions give way
// to a recrawl every other time, or strangers could keep its entries stale.
func (tx *Tx) hasTurn(lanes []Lane, lane Lane, host string) bool {
	held := tx.hold(host)
	givesWay := lane == SubmissionLane && held.LastLane == SubmissionLane && slices.Contains(lanes, RecrawlLane) &&
		held.free(RecrawlLane, tx.Now()) && tx.Backlog(RecrawlLane, host, 1) > 0
	return held.free(lane, tx.Now()) && !givesWay
}

// Ready returns up to limit jobs that could start now, each on its own host.
// Hosts take turns: the search starts past the host after and wraps around.
func (tx *Tx) Ready(lanes []Lane, after string, limit int) []Job {
	var jobs []Job
	taken := map[string]bool{}
	for _, lane := range lanes {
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
			if taken[host] || readTime(key[len(from):]).After(tx.Now()) || !tx.hasTurn(lanes, lane, host) {
				continue
			}
			if job, ok := decode[Job](tx, key, value); ok {
				jobs, taken[host] = append(jobs, job), true
			}
		}
	}
	return jobs
}

// Lease leases the hosts of those jobs that are still queued and free to start.
func (tx *Tx) Lease(jobs []Job, duration time.Duration) []Lease {
	var leases []Lease
	for _, job := range jobs {
		if held := tx.hold(job.Host); tx.kv.Get(jobsBucket, job.key()) != nil && held.free(job.Lane, tx.Now()) {
			held.Token, held.Until = rand.Text(), tx.Now().Add(duration)
			put(tx, leasesBucket, []byte(job.Host), held)
			leases = append(leases, Lease{Job: job, Token: held.Token})
		}
	}
	return leases
}

// Holds reports whether a lease is still its worker's.
func (tx *Tx) Holds(lease Lease) bool { return tx.hold(lease.Job.Host).Token == lease.Token }

// Renew extends a lease from now. With a duration of 0 it gives the host back
// and leaves the job queued.
func (tx *Tx) Renew(lease Lease, duration time.Duration) error {
	held := tx.hold(lease.Job.Host)
	if held.Token != lease.Token {
		return ErrLeaseLost
	}
	held.Until = tx.Now().Add(duration)
	put(tx, leasesBucket, []byte(lease.Job.Host), held)
	return nil
}

// Finish removes a lease's job from the queue. Its host then rests, and is left
// alone for as long as it asked.
func (tx *Tx) Finish(lease Lease, rest, asked time.Duration) error {
	held := tx.hold(lease.Job.Host)
	if held.Token != lease.Token {
		return ErrLeaseLost
	}
	later := func(until time.Time, d time.Duration) time.Time { return tx.Now().Add(max(d, until.Sub(tx.Now()))) }
	put(tx, leasesBucket, []byte(lease.Job.Host), hold{
		RestUntil: later(held.RestUntil, rest), AskedUntil: later(held.AskedUntil, asked), LastLane: lease.Job.Lane,
	})
	tx.kv.Delete(jobsBucket, lease.Job.key())
	return nil
}

// TrimLeases forgets the hosts that are neither leased nor resting, as
// [Tx.TrimMarks] does marks.
func (tx *Tx) TrimLeases(from []byte, limit int) (next []byte) {
	return tx.deleteWhere(leasesBucket, from, limit, func(host, value []byte) bool {
		held, ok := decode[hold](tx, host, value)
		return ok && held.free(RecrawlLane, tx.Now())
	})
}
