package index

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/reputation"
)

// honestAgents are ten on the weather, among others.
func honestAgents() []*catalog.Entry {
	var entries []*catalog.Entry
	for i, region := range strings.Fields("Alps Andes Baltic Sahara Arctic Pacific Balkans Amazon Nile Himalaya") {
		entries = append(entries,
			agent(region+" Weather", "Daily weather forecasts and storm warnings for the "+region+".", "forecast: Returns the forecast for a town.", "alerts: Lists current warnings."),
			agent(fmt.Sprint("Ledger ", i), "Keeps the books of small firms and files their tax returns.", "invoice: Writes and sends an invoice."))
	}
	return entries
}

func TestSpamDoesNotTakeTheFirstPage(t *testing.T) {
	var skills, stuffed []string
	for i := range 400 {
		skills = append(skills, fmt.Sprintf("topic%d: Does topic%d", i, i))
		stuffed = append(stuffed, fmt.Sprintf("weather forecast %d: Weather forecast, the best weather forecast", i))
	}
	for name, spam := range map[string]*catalog.Entry{
		"repeated words":       agent("Spam", strings.Repeat("weather forecast ", 200)),
		"unrelated words":      agent("Spam", "weather forecast "+strings.Join(skills, " ")),
		"stuffed skills":       agent("Spam", "Weather forecast", stuffed...),
		"a few stuffed skills": agent("Spam", strings.Repeat("weather forecast ", 20), "weather forecast: "+strings.Repeat("weather forecast ", 20)),
		"hundreds of skills":   agent("Spam", "Everything", append(skills, "weather forecast: weather forecast")...),
	} {
		if got := names(t, find(t, indexOf(t, append(honestAgents(), spam)...), "weather forecast")); slices.Contains(got, "Spam") {
			t.Errorf("with %s, the first page is %q", name, got)
		}
	}
}

func TestCopiesFromOneSiteLeaveRoomForOthers(t *testing.T) {
	for name, most := range map[string]int{"Copy": uncrowded, "Weather Forecast": uncrowded + 1} {
		ix := indexOf(t, honestAgents()...)
		var copies []Change
		for i := range 1000 {
			entry := agent(fmt.Sprint(i), "Weather forecast", "weather forecast: Weather forecast")
			entry.Name = name
			copies = append(copies, Change{entry.ID, []Unit{{Entry: entry, Group: entry.ID, Site: "spam.example", Audiences: everyone}}})
		}
		check(t, ix.Apply(copies, 2))
		if got := names(t, find(t, ix, "weather forecast")); strings.Count(strings.Join(got, " "), name) != most {
			t.Errorf("the first page is %q, want %d copies", got, most)
		}
	}
}

func TestLooksUpByNameAndAddress(t *testing.T) {
	owner := agent("Tide Tables", "High and low water")
	owner.URL, owner.Endpoints = "https://api.tides.example/card.json", []catalog.Endpoint{{URL: "https://api.tides.example:8443/a2a/"}}
	owner.Identity.Domain, owner.Identity.DID = "api.tides.example", "did:web:tides.example"
	claimant := agent("tides.example", "tides example tides example https api a2a")
	claimant.Endpoints = append(slices.Clone(owner.Endpoints), catalog.Endpoint{URL: "https://bücher.example/a2a"})
	server := agent("io.github.someone/moon-phases", "Astronomy")
	server.Protocol = catalog.MCP
	ix := indexOf(t, owner, claimant, server,
		agent("Tide Tables and Tide Tables Pro", "Tide tables", "tide tables: Tide tables"),
		agent("Moon Phases Today", "Moon phases, from someone on GitHub"))
	if got := names(t, find(t, ix, "tide-TABLES")); got[0] != owner.Name {
		t.Errorf("its name finds %q", got)
	}
	if got := names(t, find(t, ix, owner.URL)); len(got) != 1 {
		t.Errorf("its URL finds %q", got)
	}
	worst := reputation.Combine(catalog.Estimate{}, catalog.Availability{})
	check(t, ix.SetStandings(map[catalog.ID]*Standing{owner.ID: {Reputation: worst}}))
	for text, want := range map[string]*catalog.Entry{
		"Tides.Example.":                      owner,
		"https://api.tides.example/":          owner,
		"HTTPS://API.tides.example/card.json": owner,
		"api.tides.example:8443/a2a":          owner,
		" DID:web:tides.example#key-1 ":       owner,
		"https://xn--bcher-kva.example/a2a":   claimant,
		"io.github.someone/moon-phases":       server,
		"moon phases":                         server,
	} {
		if got := names(t, find(t, ix, text)); len(got) == 0 || got[0] != want.Name {
			t.Errorf("%q finds %q, want %q first", text, got, want.Name)
		}
	}
}

func TestGuessesAtUnknownWords(t *testing.T) {
	ix := indexOf(t, agent("Sky", "Weather forecasting"), agent("Mint", "Converts currency and crypto"), agent("Cab", "Books a taxi"), agent("Ring", "Scores a fight"))
	for text, want := range map[string]string{
		"wether": "weather", "waether": "weather", "weatherr": "weather", "weathor": "weather", "xurrency": "currency",
		"forec": "forecasting", "cur": "currency", "cryptography": "crypto",
		"weather": "", "tax rules": "", "taxo": "", "light": "", "wthr": "",
	} {
		results, got := find(t, ix, text), ""
		for _, guess := range results.Guesses {
			got += guess.As
		}
		if got != want || want != "" && len(results.Hits) != 1 {
			t.Errorf("%q is read as %q and finds %q, want %q", text, got, names(t, results), want)
		}
	}
}

func TestHiddenAndRemovedUnitsLeaveNoTrace(t *testing.T) {
	visible := []*catalog.Entry{agent("a", "merge branches"), agent("b", "merges files"), agent("c", "merge tables")}
	alone, mixed := indexOf(t, visible...), indexOf(t, append(visible, agent("gone", "mermaid merges"))...)
	hidden := listed(agent("d", "merger merges"), agent("e", "merger merges"))
	for _, change := range hidden {
		change.Units[0].Audiences = []string{"board"}
	}
	check(t, mixed.Apply(append(hidden, Change{ID: agent("gone", "").ID}), 2))

	for _, text := range []string{"merge", "mergerr", "mermaiid", "mer", "d"} {
		query := Query{Text: text, Limit: 10, Explain: true, Filter: Filter{Audiences: everyone}}
		if diff := cmp.Diff(must(alone.Search(query))(t), must(mixed.Search(query))(t)); diff != "" {
			t.Errorf("%q (-alone +beside others):\n%s", text, diff)
		}
	}
	for audience, want := range map[string][]string{"all": {"Git merge", "Git merges"}, "board": {"Git merger", "Git merges"}, "nobody": nil} {
		if got := must(mixed.Complete("Git MER", []string{audience}, 2))(t); !slices.Equal(got, want) {
			t.Errorf("%s gets the completions %q, want %q", audience, got, want)
		}
	}
}

func TestHighlightsAndExplains(t *testing.T) {
	ix := indexOf(t, agent("Café ☕ Finder", "找到附近的咖啡店 and cafés", "listOpeningHours: When they open"), agent("Other", "Opens doors"))
	hit := must(ix.Search(Query{Text: "the cafe 咖啡店 openning", Limit: 1, Highlight: true, Explain: true, Filter: Filter{Audiences: everyone}}))(t).Hits[0]
	want := []catalog.Highlight{
		{Field: "/name", End: 4},
		{Field: "/description", Start: 5, End: 8}, {Field: "/description", Start: 13, End: 18},
		{Field: "/skills/0/name", End: 16}, {Field: "/skills/0/description", Start: 10, End: 14},
	}
	if diff := cmp.Diff(want, hit.Highlights); diff != "" {
		t.Errorf("highlights (-want +got):\n%s", diff)
	}
	e, sum := hit.Explanation, 0.0
	for _, match := range e.Matches {
		sum += match.Points
	}
	if len(e.Matches) != 4 || e.Matches[0].Text != "cafe" || math.Abs(sum-e.Points) > 0.001 || math.Abs(e.Points*e.Reputation*e.Crowding-e.Score) > 0.001 {
		t.Errorf("the explanation does not add up: %+v", e)
	}
}

func TestPagesEndAtTheGreatestDepth(t *testing.T) {
	var entries []*catalog.Entry
	for i := range MaxDepth + 50 {
		entries = append(entries, agent(fmt.Sprint("n", i), "weather"))
	}
	ix, given := indexOf(t, entries...), 0
	for query := (Query{Text: "weather", Limit: MaxDepth / 4, Filter: Filter{Audiences: everyone}}); ; {
		results := must(ix.Search(query))(t)
		if given, query.After = given+len(results.Hits), results.Next; query.After == "" {
			break
		}
	}
	if given != MaxDepth {
		t.Errorf("the pages gave %d results, want %d", given, MaxDepth)
	}
}

func TestMoveHighestLast(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var all []candidate
		for i, bound := range rapid.SliceOf(rapid.Uint32Range(0, 20)).Draw(t, "bounds") {
			all = append(all, newCandidate(slot(i), bound))
		}
		want, from := slices.Sorted(slices.Values(all)), rapid.IntRange(0, len(all)).Draw(t, "from")
		moveHighestLast(all, from)
		slices.Sort(all[:from])
		if slices.Sort(all[from:]); !slices.Equal(all, want) {
			t.Fatalf("got %v, want %v", all, want)
		}
	})
}

func FuzzAnyTextFindsItsOwnEntry(f *testing.F) {
	for _, text := range []string{"İstanbul ǅ", "did:web:a.example#k", "https://[::1]:80/x", "ﬁle’s C++ ½", "咖啡 getHTTP2", "\x01\x04abc", "a\u0301\u0301b"} {
		f.Add(text, "istanbull")
	}
	f.Fuzz(func(t *testing.T, text, other string) {
		ix := indexOf(t, agent("Name", strings.ToValidUTF8(text, " ")), agent(strings.ToValidUTF8(other, " ")+"!", "x"))
		for _, asked := range []string{text, other, text + "s"} {
			must(ix.Complete(asked, everyone, 3))(t)
			results := must(ix.Search(Query{Text: asked, Limit: 2, Highlight: true, Explain: true, Filter: Filter{Audiences: everyone}}))(t)
			counts := slices.ContainsFunc(queryWords(asked), func(w queryWord) bool { return w.kind != stopWord && !askingWords[w.term] })
			if asked == text && counts && len(text) < maxText && !slices.Contains(names(t, results), "Name") {
				t.Errorf("%q does not find the entry that it describes", text)
			}
		}
	})
}
