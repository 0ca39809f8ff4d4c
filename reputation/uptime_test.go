package reputation_test

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/reputation"
)

// probed adds a probe every 15 minutes, the last of them at a time.
func probed(u reputation.Uptime, state catalog.State, count int, last time.Time) reputation.Uptime {
	for i := count - 1; i >= 0; i-- {
		u = u.With(catalog.Probe{State: state, Latency: 40 * time.Millisecond, Reason: "refused", At: last.Add(-time.Duration(i) * 15 * time.Minute)})
	}
	return u
}

func TestADayDownAfterMonthsUp(t *testing.T) {
	u := probed(probed(reputation.Uptime{}, catalog.StateUp, 90*96, now.Add(-day)), catalog.StateDown, 96, now)
	d := u.Detail(now)
	if math.Abs(d.Value-0.5) > 0.01 || d.State != catalog.StateDown || d.LatencyMS != 40 || d.Coverage != 1 || *d.Uptime != 0.9661 {
		t.Errorf("got %+v, uptime %v", d, *d.Uptime)
	}
	if want := []catalog.UptimeDay{{Date: "2027-01-03", Up: 49, Total: 96}, {Date: "2027-01-04", Total: 49}}; !reflect.DeepEqual(d.Days[28:], want) {
		t.Errorf("got %v, want %v", d.Days[28:], want)
	}
	if want := []catalog.Failure{{At: now, State: catalog.StateDown, Reason: "refused", Count: 96}}; !reflect.DeepEqual(d.Failures, want) {
		t.Errorf("got %v, want %v", d.Failures, want)
	}
	var stored reputation.Uptime
	row := must(json.Marshal(u))
	if err := json.Unmarshal(row, &stored); err != nil || !reflect.DeepEqual(stored, u) || len(row) > 300 {
		t.Errorf("%d bytes, %v: %s", len(row), err, row)
	}
	if stale := u.Detail(now.Add(40 * day)); stale.Availability != reputation.Unrated().Availability || stale.Uptime != nil {
		t.Errorf("long after: %+v", stale)
	}
}

func TestProbesThatDoNotCount(t *testing.T) {
	down := probed(reputation.Uptime{}, catalog.StateDown, 1, now)
	for _, tc := range []struct {
		probe catalog.Probe
		state catalog.State
	}{
		{catalog.Probe{State: catalog.StateUnknown, Reason: "429", At: now.Add(time.Hour)}, catalog.StateDown},
		{catalog.Probe{State: catalog.StateUp, At: now.Add(-time.Hour)}, catalog.StateDown},
		{catalog.Probe{State: catalog.StateAuth, At: now.Add(time.Minute)}, catalog.StateAuth},
	} {
		if got := down.With(tc.probe).Detail(now); got.Value != 0.6 || got.State != tc.state || got.Inconclusive != tc.probe.Reason {
			t.Errorf("after %+v: %+v", tc.probe, got)
		}
	}
}

func TestFailuresStayFewAndShort(t *testing.T) {
	var u reputation.Uptime
	for i := range 50 {
		u = u.With(catalog.Probe{State: catalog.StateBroken, Reason: fmt.Sprint(i, strings.Repeat("x", 5000)), At: now})
	}
	if row := must(json.Marshal(u)); len(row) > 800 || len(u.Failures) != 3 || !strings.HasPrefix(u.Failures[0].Reason, "49x") {
		t.Errorf("%d bytes: %s", len(row), row)
	}
}

func TestRound(t *testing.T) {
	const up, down, unknown = catalog.StateUp, catalog.StateDown, catalog.StateUnknown
	for _, tc := range []struct {
		hosts        string
		before, then catalog.State
		hit, spared  int
		void         bool
	}{
		{"n%d.com", up, down, 4, 1, true},
		{"n%d.com", up, catalog.StateBroken, 5, 0, true},
		{"n%d.com", up, down, 4, 0, false},
		{"n%d.com", up, down, 7, 2, false},
		{"n%d.one.com", up, down, 50, 4, false},
		{"n%d.com", down, down, 50, 5, false},
		{"n%d.com", up, unknown, 50, 5, false},
	} {
		var round reputation.Round
		for i := range tc.hit {
			round.Add(fmt.Sprintf(tc.hosts, i), tc.before, tc.then)
		}
		for i := range tc.spared {
			round.Add(fmt.Sprintf("spared%d.com", i), up, up)
		}
		if round.Void() != tc.void {
			t.Errorf("%+v: got %v", tc, round.Void())
		}
	}
}
