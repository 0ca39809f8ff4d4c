package reputation

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
)

// A pool is the voices that share one cap.
type pool struct {
	class catalog.ReporterClass
	// opened is when the oldest cohort in a pool of domains did, age ago.
	opened  time.Time
	age     time.Duration
	reports int
	voices  []*voice
}

type poolKey struct {
	class catalog.ReporterClass
	// cohort is 0 for newcomers.
	cohort Cohort
}

// A voice is what one operator, or one anchor, says of an agent.
type voice struct {
	pool *pool
	days []observation
}

// An observation is one voice's reports of one day, which count as their mean.
type observation struct {
	successes, reports float64
	// age is that of the latest report.
	age time.Duration
}

// gather sorts reports into pools, voices and days. It keeps their order, so
// that sums come out the same every time.
func (s Settings) gather(agent Subject, reports []Report, now time.Time) []*pool {
	g := gathering{now: now, pools: map[poolKey]*pool{}, voices: map[voiceKey]*voice{}, days: make(map[dayKey]int, len(reports))}
	byReporter := map[Reporter]*voice{}
	for i := range reports {
		r := &reports[i]
		v := byReporter[r.Reporter]
		if v == nil {
			v = g.voiceOf(r.Reporter, s.Classify(r.Reporter, agent))
			byReporter[r.Reporter] = v
		}
		g.add(v, r)
	}
	return slices.SortedFunc(maps.Values(g.pools), func(a, b *pool) int {
		return cmp.Or(cmp.Compare(a.class, b.class), a.opened.Compare(b.opened))
	})
}

type gathering struct {
	now    time.Time
	pools  map[poolKey]*pool
	voices map[voiceKey]*voice
	// days holds indexes into a voice's days.
	days map[dayKey]int
}

type voiceKey struct {
	poolKey
	name string
}

type dayKey struct {
	voice *voice
	day   int64
}

func (g gathering) voiceOf(r Reporter, class catalog.ReporterClass) *voice {
	key := voiceKey{poolKey{class: class}, r.Voice}
	opened := r.Cohort.Opened()
	age := g.now.Sub(opened)
	switch {
	case class == catalog.ClassAnchor:
		key.name = r.DID
	case class == catalog.ClassDomain && age >= newcomerAge:
		key.cohort = r.Cohort
	}
	if v := g.voices[key]; v != nil {
		return v
	}
	p := g.pools[key.poolKey]
	if p == nil {
		p = &pool{class: class}
		g.pools[key.poolKey] = p
	}
	if class == catalog.ClassDomain && (len(p.voices) == 0 || age > p.age) {
		p.opened, p.age = opened, age
	}
	v := &voice{pool: p}
	g.voices[key], p.voices = v, append(p.voices, v)
	return v
}

func (g gathering) add(v *voice, r *Report) {
	key, age := dayKey{v, periods(r.ReceivedAt, day)}, g.now.Sub(r.ReceivedAt)
	i, seen := g.days[key]
	if !seen {
		i = len(v.days)
		g.days[key], v.days = i, append(v.days, observation{age: age})
	}
	o := &v.days[i]
	o.age = min(o.age, age)
	o.reports++
	if r.Success {
		o.successes++
	}
	v.pool.reports++
}
