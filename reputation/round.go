package reputation

import "github.com/vouchdex/vouchdex/catalog"

const (
	// minWitnesses is the fewest domains whose failing together says more
	// about the registry than about them.
	minWitnesses = 5
	// outagePercent of them must fail.
	outagePercent = 80
)

// A Round tells an outage of the registry's own from those of its agents. Its
// zero value is an empty round.
type Round struct {
	// answered says, of each domain that was up, whether any of it still is.
	answered map[string]bool
}

// Add notes the probe of an agent on a normalised host. Before is the state
// from [Uptime.Availability]: as that goes stale, agents that really did fail
// together are not excused for ever.
func (r *Round) Add(host string, before, now catalog.State) {
	if !before.Answers() || !now.Answers() && !now.Fails() {
		return
	}
	if r.answered == nil {
		r.answered = map[string]bool{}
	}
	// One owner is one witness, however many agents it lists.
	domain := catalog.RegistrableDomain(host)
	r.answered[domain] = r.answered[domain] || now.Answers()
}

// Void reports whether so many domains failed together that none of the
// round's probes should count.
func (r *Round) Void() bool {
	failed := 0
	for _, answered := range r.answered {
		if !answered {
			failed++
		}
	}
	return len(r.answered) >= minWitnesses && 100*failed >= outagePercent*len(r.answered)
}
