package main

import (
	"fmt"
	"slices"
	"time"
)

// A measurement is how an engine bore a load, over one round or several.
type measurement struct {
	elapsed   time.Duration
	latencies []time.Duration
	// cpu is the processor time that the engine used meanwhile.
	cpu time.Duration
}

func (m *measurement) add(round measurement) {
	m.elapsed, m.cpu = m.elapsed+round.elapsed, m.cpu+round.cpu
	m.latencies = append(m.latencies, round.latencies...)
}

func (m measurement) perSecond() float64 { return float64(len(m.latencies)) / m.elapsed.Seconds() }

// percentile is in milliseconds.
func (m measurement) percentile(p int) float64 {
	if len(m.latencies) == 0 {
		return 0
	}
	slices.Sort(m.latencies)
	return m.latencies[len(m.latencies)*p/100].Seconds() * 1000
}

// microsecondsEach spreads a time over the requests.
func (m measurement) microsecondsEach(total time.Duration) float64 {
	return float64(total.Microseconds()) / float64(len(m.latencies))
}

func (m measurement) String() string {
	return fmt.Sprintf("%7.0f a second   p50 %7.3f ms   p99 %7.3f ms", m.perSecond(), m.percentile(50), m.percentile(99))
}

// against gives ratios, each of which is over 1 where m is the faster.
func (m measurement) against(other measurement) string {
	return fmt.Sprintf("%7.2f x          p50 %7.2f x    p99 %7.2f x",
		m.perSecond()/other.perSecond(), other.percentile(50)/m.percentile(50), other.percentile(99)/m.percentile(99))
}

// alternate gives each of several engines the same number of rounds, in turn, so
// that a change in the machine's speed falls on them all.
func alternate(rounds, engines int, round func(engine int) (measurement, error)) ([]measurement, error) {
	totals := make([]measurement, engines)
	for turn := range rounds * engines {
		result, err := round(turn % engines)
		if err != nil {
			return nil, err
		}
		totals[turn%engines].add(result)
	}
	return totals, nil
}

// printRow prints a line of the results of a comparison.
func printRow(subject, engine, format string, values ...any) {
	fmt.Printf("%-10s %-12s %s\n", subject, engine, fmt.Sprintf(format, values...))
}
