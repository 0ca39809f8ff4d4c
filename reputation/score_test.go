package reputation_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/reputation"
)

const day = 24 * time.Hour

var (
	now     = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
	trusted = reputation.Settings{Anchors: []string{"did:web:*.corp.example"}}
)

const (
	anchors = "did:web:n%d.corp.example"
	domains = "did:web:n%d.com"
	keys    = "did:key:z%d"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// report is by a reporter who arrived some days ago.
func report(did string, arrived, daysAgo int, success bool) reputation.Report {
	by := must(reputation.Identify(did))
	by.Cohort = reputation.CohortOf(now.AddDate(0, 0, -arrived))
	return reputation.Report{Reporter: by, Success: success, ReceivedAt: now.AddDate(0, 0, -daysAgo)}
}

// crowd is one report from each of many, made just now.
func crowd(count int, pattern string, arrived int, success bool) (reports []reputation.Report) {
	for i := range count {
		reports = append(reports, report(fmt.Sprintf(pattern, i), arrived, 0, success))
	}
	return reports
}

// regular is a report a day, from a month or more ago.
func regular(did string, arrived, days int, success bool) (reports []reputation.Report) {
	for i := range days {
		reports = append(reports, report(did, arrived, 30+i, success))
	}
	return reports
}

func score(reports ...[]reputation.Report) catalog.OutcomesDetail {
	return trusted.Score(reputation.History{Subject: reputation.Subject{Domain: "api.own.com"}, Reports: slices.Concat(reports...)}, now)
}

func expectSentence(t *testing.T, d catalog.OutcomesDetail, want string) {
	t.Helper()
	if got := strings.Join(d.Explanation, " "); !strings.Contains(got, want) {
		t.Errorf("got %q, want it to say %q", got, want)
	}
}

func TestVectors(t *testing.T) {
	for _, tc := range []struct {
		reports  []reputation.Report
		score    float64
		rating   catalog.Rating
		sentence string
	}{
		{nil, 0.4354, catalog.Unrated, "No report counts yet"},
		{crowd(1, anchors, 0, true), 0.5571, catalog.Provisional, "1 report from 1 trusted reporter counted as 2,"},
		{slices.Repeat(crowd(1, anchors, 0, true), 500), 0.5571, catalog.Provisional, "500 reports from 1 trusted reporter counted as 2,"},
		{crowd(20, anchors, 0, true), 0.8809, catalog.Rated, "about 95% of its tasks should succeed"},
		{crowd(1000, keys, 0, true), 0.4531, catalog.Provisional, "1,000 anonymous reports counted as 0.5,"},
		{crowd(1000, keys, 0, false), 0.4104, catalog.Provisional, "1,000 anonymous reports counted as 0.3,"},
		{crowd(1000, domains, 0, true), 0.4936, catalog.Provisional, "1,000 reports from 1,000 domains counted as 0.75,"},
		{crowd(1000, domains, 0, false), 0.3902, catalog.Provisional, "with 0% success"},
		{crowd(1000, domains, 400, true), 0.6504, catalog.Rated, "counted as 5,"},
		{crowd(9, "did:web:n%d.other.com", 400, true), 0.5085, catalog.Provisional, "9 reports from 1 domain counted as 1,"},
		{crowd(9, "did:web:n%d.own.com", 400, true), 0.4354, catalog.Unrated, "9 reports from the agent or its own domain counted as 0."},
	} {
		got := score(tc.reports)
		if got.Score != tc.score || got.Rating != tc.rating || got.Reports != len(tc.reports) {
			t.Errorf("%s: got %+v, want %v, %s", tc.sentence, got.Estimate, tc.score, tc.rating)
		}
		expectSentence(t, got, tc.sentence)
	}
}

func TestShortForms(t *testing.T) {
	if got := reputation.Unrated(); got.Score != 0.3919 || got.Rating != catalog.Unrated || got.Availability.State != catalog.StateUnknown {
		t.Errorf("got %+v", got)
	}
	if got := reputation.Detail(score(), reputation.Uptime{}.Detail(now)); got.Score != reputation.Unrated().Score {
		t.Errorf("got %+v", got)
	}
	if worst, best := reputation.Multiplier(0, 0), reputation.Multiplier(1, 1); worst != 0.3 || best != 1 {
		t.Errorf("the multiplier runs from %v to %v", worst, best)
	}
}

func TestOpenCap(t *testing.T) {
	history := reputation.History{Reports: slices.Concat(crowd(1, anchors, 0, true), crowd(50, domains, 400, false), crowd(50, keys, 0, false))}
	for _, limit := range []float64{0, 2} {
		var open float64
		for _, p := range (reputation.Settings{Anchors: trusted.Anchors, OpenCap: &limit}).Score(history, now).Pools {
			if p.Class != catalog.ClassAnchor {
				open += p.Counted
			}
		}
		if open != limit {
			t.Errorf("open_cap %v let through %v", limit, open)
		}
	}
}

func TestOnlyEarnedVoicesRaiseTheAlarm(t *testing.T) {
	good := slices.Concat(regular("did:web:a.corp.example", 0, 9, true), regular("did:web:b.corp.example", 0, 9, true))
	turned := score(good, crowd(2, anchors, 0, false))
	if turned.Window != catalog.WindowRecent || turned.Score > 0.2 {
		t.Errorf("got %+v", turned.Estimate)
	}
	expectSentence(t, turned, "Recent reports")
	if smeared := score(good, crowd(500, domains, 20, false), crowd(500, keys, 0, false)); smeared.Window != catalog.WindowLong {
		t.Errorf("got %+v", smeared.Estimate)
	}
}

func TestContradictionCostsCreditAndPopularityDoesNot(t *testing.T) {
	var split, popular []reputation.Report
	for i := range 12 {
		split = append(split, regular(fmt.Sprintf(domains, i), 300+30*i, 9, i >= 3)...)
	}
	for i := range 2000 {
		for d := range 4 {
			popular = append(popular, report(fmt.Sprintf(domains, i), 300+i%360, 30+d, (i+d)%4 > 0))
		}
	}
	expectSentence(t, score(split), "contradict each other")
	if s, p := score(split), score(popular); s.Evidence > 3 || p.Evidence < 60 || math.Abs(p.Mean-0.75) > 0.01 {
		t.Errorf("three in four succeed: split %+v, popular %+v", s.Estimate, p.Estimate)
	}
}

func TestHistoryCannotBeShed(t *testing.T) {
	bad, good := reputation.History{Reports: regular("did:web:a.corp.example", 0, 9, false)}, reputation.History{Reports: crowd(9, anchors, 0, true)}
	again := trusted.Score(reputation.History{Predecessor: &reputation.History{Predecessor: &bad}}, now)
	if again.Score > trusted.Score(bad, now).Score || again.Rating != catalog.Unrated {
		t.Errorf("two listings later: %+v", again.Estimate)
	}
	expectSentence(t, again, "earlier listing")
	if heir := trusted.Score(reputation.History{Predecessor: &good}, now); heir.Score != score().Score {
		t.Errorf("a good predecessor gave %+v", heir.Estimate)
	}
	sold := trusted.Score(reputation.History{Reports: slices.Concat(bad.Reports, good.Reports), SuccessesFrom: now.Add(time.Second), Retractions: 2}, now)
	if sold.Estimate != trusted.Score(bad, now).Estimate {
		t.Errorf("after a sale: %+v", sold.Estimate)
	}
	expectSentence(t, sold, "leaves out 9 earlier reports of success. Reporters retracted 2 reports.")
}

func TestSkills(t *testing.T) {
	reports := slices.Concat(regular("did:web:a.corp.example", 0, 5, true), regular("did:web:b.corp.example", 0, 5, false))
	for i, r := range reports {
		reports[i].Skill = map[bool]string{true: "book", false: "cancel"}[r.Success]
	}
	got := score(reports)
	if book, cancel := got.Skills["book"], got.Skills["cancel"]; len(got.Skills) != 2 || book.Score <= got.Score || cancel.Score >= got.Score || book.Reports != 5 {
		t.Errorf("got %+v", got)
	}
}

func reportsBy(patterns ...string) *rapid.Generator[[]reputation.Report] {
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) reputation.Report {
		n := rapid.IntRange(0, 9).Draw(t, "n")
		r := report(fmt.Sprintf(rapid.SampledFrom(patterns).Draw(t, "class"), n), 45*n, rapid.IntRange(-1, 45*n).Draw(t, "ago"), rapid.Bool().Draw(t, "success"))
		r.Skill = rapid.SampledFrom([]string{"", "book"}).Draw(t, "skill")
		return r
	}), 0, 60)
}

func TestNoKeysMoveAnyScoreByMoreThanFivePoints(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		honest := reportsBy(anchors, domains, keys).Draw(t, "honest")
		flood := crowd(rapid.IntRange(1, 300).Draw(t, "keys"), keys+"x", 0, rapid.Bool().Draw(t, "praise"))
		for i := range flood {
			flood[i].Skill = "book"
		}
		before, after := score(honest), score(honest, flood)
		skill, rated := before.Skills["book"]
		if !rated {
			skill = before.Estimate
		}
		if shift := max(math.Abs(after.Score-before.Score), math.Abs(after.Skills["book"].Score-skill.Score)); shift > 0.0502 {
			t.Fatalf("moved by %v", shift)
		}
	})
}

func TestAnAuditorGetsTheSameScoreFromJSON(t *testing.T) {
	type inputs struct {
		Settings reputation.Settings
		History  reputation.History
	}
	rapid.Check(t, func(t *rapid.T) {
		all := reportsBy(anchors, domains, keys)
		in := inputs{
			reputation.Settings{Anchors: trusted.Anchors, OpenCap: rapid.Ptr(rapid.Float64Range(0, 9), true).Draw(t, "cap")},
			reputation.History{Reports: all.Draw(t, "reports"), Predecessor: &reputation.History{Reports: all.Draw(t, "earlier")}},
		}
		var out inputs
		if err := json.Unmarshal(must(json.Marshal(in)), &out); err != nil {
			t.Fatal(err)
		}
		want := in.Settings.Score(in.History, now)
		if got := out.Settings.Score(out.History, now); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v\nwant %+v", got, want)
		}
		if e := want.Estimate; !(e.Score >= 0 && e.Score <= e.Mean && e.Interval[0] <= e.Mean && e.Mean <= e.Interval[1] && e.Interval[1] <= 1) {
			t.Fatalf("out of order: %+v", e)
		}
	})
}

func BenchmarkScore(b *testing.B) {
	for _, count := range []int{100, 10_000} {
		history := reputation.History{Reports: crowd(count, domains, 400, true)}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				trusted.Score(history, now)
			}
		})
	}
}
