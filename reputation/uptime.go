package reputation

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
)

const (
	// Only the first verdict in a slot counts, so asking for probes buys nothing.
	slotLength  = 15 * time.Minute
	slotsPerDay = int64(day / slotLength)
	// uptimeHalfLife is short because yesterday predicts tomorrow best.
	uptimeHalfLife = day
	// unknownAvailability is assumed of an agent that has not been probed, and
	// assumedProbes is how many probes that assumption is worth.
	unknownAvailability = 0.9
	assumedProbes       = 2
	// staleAfter is how long a verdict stands without another.
	staleAfter = day
	stripDays  = 30
	// latencyWeight makes the average follow about the last five answers.
	latencyWeight = 0.2
	// maxFailures and maxReason keep a roll-up to a few hundred bytes.
	maxFailures = 3
	maxReason   = 120
)

// Uptime is the roll-up of all of an agent's probes, and does not grow with
// them. Its zero value is an agent never probed, or just moved to another host.
type Uptime struct {
	// State is the latest verdict, reached At seconds since 1970.
	State catalog.State `json:"s,omitempty"`
	At    int64         `json:"t,omitzero"`
	// Up and Total are decayed counts of observations, as of At's slot.
	Up    float64 `json:"u,omitzero"`
	Total float64 `json:"n,omitzero"`
	// Days counts the observations of At's day, then of each day before it, as
	// pairs of up and total.
	Days         [2 * stripDays]byte `json:"d,omitzero"`
	LatencyMS    float64             `json:"l,omitzero"`
	Failures     []catalog.Failure   `json:"f,omitempty"`
	Inconclusive string              `json:"i,omitempty"`
}

// With returns the roll-up after one more probe. It ignores a probe older than
// the last. One without a verdict leaves the last verdict standing, so that
// answering 429 does not wipe out a failure.
func (u Uptime) With(p catalog.Probe) Uptime {
	if p.At.Unix() < u.At {
		return u
	}
	if !p.State.Answers() && !p.State.Fails() {
		u.Inconclusive = catalog.Clip(p.Reason, maxReason)
		return u
	}
	if slots := periods(p.At, slotLength) - periods(u.probedAt(), slotLength); slots > 0 {
		u.observe(p, decay(time.Duration(slots)*slotLength, uptimeHalfLife))
	}
	if p.State.Answers() {
		latest := float64(p.Latency) / float64(time.Millisecond)
		u.LatencyMS = math.Round(10*(latencyWeight*latest+(1-latencyWeight)*cmp.Or(u.LatencyMS, latest))) / 10
	} else {
		u.Failures = u.failuresWith(p)
	}
	u.State, u.At, u.Inconclusive = p.State, p.At.Unix(), ""
	return u
}

func (u Uptime) probedAt() time.Time { return time.Unix(u.At, 0).UTC() }

// observe counts a verdict, keeping a share of what was counted before.
func (u *Uptime) observe(p catalog.Probe, kept float64) {
	var up byte
	if p.State.Answers() {
		up = 1
	}
	u.Up, u.Total = round(u.Up*kept+float64(up)), round(u.Total*kept+1)
	u.Days = u.daysAt(p.At)
	u.Days[0] += up
	u.Days[1]++
}

// daysAt returns Days, moved on to start with a later day.
func (u Uptime) daysAt(now time.Time) (days [2 * stripDays]byte) {
	passed := periods(now, day) - periods(u.probedAt(), day)
	copy(days[2*min(max(passed, 0), stripDays):], u.Days[:])
	return days
}

// failuresWith folds a run of like failures into one, so that a long outage
// does not push out the failures before it.
func (u Uptime) failuresWith(p catalog.Probe) []catalog.Failure {
	latest := catalog.Failure{At: p.At.UTC().Truncate(time.Second), State: p.State, Reason: catalog.Clip(p.Reason, maxReason), Count: 1}
	earlier := u.Failures
	if u.State == p.State && len(earlier) > 0 && earlier[0].Reason == latest.Reason {
		latest.Count += earlier[0].Count
		earlier = earlier[1:]
	}
	return slices.Concat([]catalog.Failure{latest}, earlier[:min(len(earlier), maxFailures-1)])
}

// Availability returns the chance that the agent answers. It holds still
// between probes, until the last verdict goes stale and the state is unknown.
func (u Uptime) Availability(now time.Time) catalog.Availability {
	if u.State == "" || now.Sub(u.probedAt()) > staleAfter {
		return catalog.Availability{Value: unknownAvailability, State: catalog.StateUnknown}
	}
	return catalog.Availability{Value: round((u.Up + assumedProbes*unknownAvailability) / (u.Total + assumedProbes)), State: u.State}
}

// Detail returns the availability with all that the roll-up holds.
func (u Uptime) Detail(now time.Time) catalog.AvailabilityDetail {
	detail := catalog.AvailabilityDetail{
		Availability: u.Availability(now), Inconclusive: u.Inconclusive, LatencyMS: u.LatencyMS, Failures: u.Failures,
	}
	if u.State != "" {
		detail.ProbedAt = u.probedAt()
	}
	days := u.daysAt(now)
	var up, total int
	for ago := stripDays - 1; ago >= 0; ago-- {
		d := catalog.UptimeDay{Date: now.UTC().AddDate(0, 0, -ago).Format(time.DateOnly), Up: int(days[2*ago]), Total: int(days[2*ago+1])}
		detail.Days, up, total = append(detail.Days, d), up+d.Up, total+d.Total
	}
	if total > 0 {
		slots := (stripDays-1)*slotsPerDay + periods(now, slotLength)%slotsPerDay + 1
		detail.Uptime, detail.Coverage = new(round(float64(up)/float64(total))), round(min(float64(total)/float64(slots), 1))
	}
	return detail
}
