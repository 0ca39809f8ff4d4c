package service

import (
	"net/netip"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"
)

// A publisher can submit a hundred agents at once, and keep up one a second.
const (
	submissionsPerSecond = 1
	submissionBurst      = 120
)

// maxLimitedClients bounds a limiter's memory. A client that is forgotten
// starts again with a full allowance.
const maxLimitedClients = 100_000

// A rateLimiter gives each client an allowance.
type rateLimiter struct {
	perSecond rate.Limit
	burst     int
	clients   *otter.Cache[netip.Prefix, *rate.Limiter]
}

func newRateLimiter(perSecond rate.Limit, burst int) *rateLimiter {
	return &rateLimiter{perSecond, burst, otter.Must(&otter.Options[netip.Prefix, *rate.Limiter]{MaximumSize: maxLimitedClients})}
}

func (l *rateLimiter) allow(address string, now time.Time) error {
	addr, _ := netip.ParseAddr(address) // callers with no address share an allowance
	// One IPv6 customer holds a whole /64.
	client, _ := addr.Unmap().Prefix(min(64, addr.Unmap().BitLen()))
	limiter, _ := l.clients.SetIfAbsent(client, rate.NewLimiter(l.perSecond, l.burst))
	if !limiter.AllowN(now, 1) {
		return refuse(RateLimited, "rate_limited", "too many requests from this address: the limit is %d at once, then %v a second", l.burst, l.perSecond)
	}
	return nil
}
