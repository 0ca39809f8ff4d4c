package index

import (
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/vouchdex/vouchdex/catalog"
)

// tester is what *testing.T and *rapid.T share.
type tester interface {
	Helper()
	Fatal(...any)
}

func must[T any](value T, err error) func(tester) T {
	return func(t tester) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func check(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openAt(t tester, dir string) *Index {
	t.Helper()
	return must(Open(dir, "epoch", math.MaxUint64, slog.New(slog.DiscardHandler)))(t)
}

// agent returns an entry whose skills are given as "name: description".
func agent(name, description string, skills ...string) *catalog.Entry {
	entry := &catalog.Entry{
		ID: catalog.ImportID(catalog.A2A, name), Protocol: catalog.A2A,
		Profile:  catalog.Profile{Name: name, Description: description},
		Identity: catalog.Identity{Level: catalog.LevelNone, Signature: catalog.SignatureUnsigned},
	}
	for _, skill := range skills {
		name, description, _ := strings.Cut(skill, ": ")
		entry.Skills = append(entry.Skills, catalog.Skill{ID: name, Name: name, Description: description})
	}
	entry.Revision = catalog.DigestOf(fmt.Append(nil, name, description, skills))
	return entry
}

var everyone = []string{"all"}

func listed(entries ...*catalog.Entry) []Change {
	changes := make([]Change, len(entries))
	for i, entry := range entries {
		changes[i] = Change{entry.ID, []Unit{{Entry: entry, Group: entry.ID, Audiences: everyone}}}
	}
	return changes
}

func indexOf(t *testing.T, entries ...*catalog.Entry) *Index {
	t.Helper()
	ix := openAt(t, t.TempDir())
	t.Cleanup(func() { check(t, ix.Close()) })
	check(t, ix.Apply(listed(entries...), 1))
	return ix
}

func nameIn(t tester, encoded []byte) string {
	var named struct {
		Name string `json:"name"`
	}
	check(t, json.Unmarshal(encoded, &named))
	return named.Name
}

func names(t tester, results Results) []string {
	var found []string
	for _, hit := range results.Hits {
		found = append(found, nameIn(t, hit.Summary))
	}
	return found
}

func find(t tester, ix *Index, text string) Results {
	t.Helper()
	return must(ix.Search(Query{Text: text, Limit: 10, Filter: Filter{Audiences: everyone}}))(t)
}

func TestFindsTextHoweverItIsWritten(t *testing.T) {
	withSchema := agent("Geo", "Maps", "lookup: Looks things up")
	withSchema.Skills[0].InputSchema = []byte(`{"properties":{"postalCode":{"description":"A ZIP"}}}`)
	server := agent("io.github.someone/tide-tables", "High and low water")
	server.Protocol = catalog.MCP
	ix := indexOf(t, withSchema, server,
		agent("Sky", "Forecasting", "getWeather: Tomorrow's conditions"),
		agent("Forge", "Works with GitHub", "list_pullRequests: Open ones", "maps.search: x"),
		agent("Compiler", "Builds C++ projects"),
		agent("Sharp", "Builds C# projects"),
		agent("Café", "Orders ｅｓｐｒｅｓｓｏ"),
		agent("必应", "中文搜索工具，支持PDF和税"),
		agent("날씨", "서울의 날씨를 알려줍니다"),
		agent("Who", "Looks up domain owners"),
		agent("Paper", "html2pdf for URLs"),
	)
	for text, want := range map[string][]string{
		"forecasts":             {"Sky"},
		"weather":               {"Sky"},
		"get_weather":           {"Sky"},
		"tomorrow":              {"Sky"},
		"github":                {"Forge"},
		"pull request":          {"Forge"},
		"c++":                   {"Compiler"},
		"C#":                    {"Sharp"},
		"CAFE":                  {"Café"},
		"espresso":              {"Café"},
		"搜索":                    {"必应"},
		"税":                     {"必应"},
		"서울":                    {"날씨"},
		"who":                   {"Who"},
		"html":                  {"Paper"},
		"url":                   {"Paper"},
		"postal code":           {"Geo"},
		"zip":                   {"Geo"},
		"tides":                 {"io.github.someone/tide-tables"},
		`task: +weather -"x* (`: {"Sky", "Forge"},
		"?!":                    nil,
		"zebra":                 nil,
	} {
		if got := names(t, find(t, ix, text)); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("%q finds %q, want %q", text, got, want)
		}
	}
}

func TestOneSkillForTheTaskBeatsItsWordsScattered(t *testing.T) {
	ix := indexOf(t,
		agent("Scattered", "Tools", "a: convert images", "b: print euros", "c: count dollars"),
		agent("Focused", "Tools", "a: print images", "b: convert dollars euros", "c: count euros"),
	)
	results := find(t, ix, "convert dollars to euros")
	if got, want := names(t, results), []string{"Focused", "Scattered"}; !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	var skills []string
	for _, skill := range results.Hits[0].Skills {
		skills = append(skills, nameIn(t, skill))
	}
	if want := []string{"b", "c"}; !slices.Equal(skills, want) {
		t.Errorf("matching skills are %q, want %q", skills, want)
	}
	if first, second := results.Hits[0].Relevance, results.Hits[1].Relevance; first >= 1 || first <= second || second <= 0 {
		t.Errorf("relevance is %v then %v, want falling within (0, 1)", first, second)
	}
}

func TestFiltersAndFacets(t *testing.T) {
	a, b, c := agent("a", "pay"), agent("b", "pay", "refund: money"), agent("c", "pay")
	a.Tags, a.Identity.Domain = []string{"Finance", "EU"}, "api.pay.example"
	b.Skills[0].Tags, b.Identity.Domain, b.Protocol = []string{"finance"}, "pay.example", catalog.MCP
	c.Capabilities, c.Identity.Domain = []string{"streaming"}, "notpay.example"
	ix := indexOf(t, a, b, c)
	for want, filter := range map[string]Filter{
		"ab":  {Tags: []string{"FINANCE"}},
		"a":   {Tags: []string{"finance", "eu"}},
		"b":   {Domains: []string{"pay.example"}, Protocols: []catalog.Protocol{catalog.MCP}},
		"abc": {Domains: []string{"pay.example", "notpay.example"}},
		"c":   {Capabilities: []string{"streaming"}},
		"":    {Domains: []string{"example"}},
	} {
		filter.Audiences = everyone
		for _, text := range []string{"pay", ""} {
			results := must(ix.Search(Query{Text: text, Filter: filter, Limit: 10}))(t)
			if got := strings.Join(slices.Sorted(slices.Values(names(t, results))), ""); got != want || results.Total != len(want) {
				t.Errorf("%q with %+v finds %q (total %d), want %q", text, filter, got, results.Total, want)
			}
		}
	}

	results := must(ix.Search(Query{Text: "pay", Limit: 1, Filter: Filter{Audiences: everyone}, Facets: []Field{TagField, ProtocolField}}))(t)
	want := map[Field][]catalog.Bucket{
		TagField:      {{Value: "finance", Count: 2}, {Value: "eu", Count: 1}},
		ProtocolField: {{Value: "a2a", Count: 2}, {Value: "mcp", Count: 1}},
	}
	if diff := cmp.Diff(want, results.Facets); diff != "" {
		t.Errorf("facets (-want +got):\n%s", diff)
	}
	if results := must(ix.Search(Query{Text: "pay", Limit: 1}))(t); results.Total > 0 || len(results.Hits) > 0 {
		t.Error("a filter with no audience found something")
	}
}

func TestPagesSurviveWritesBetweenThem(t *testing.T) {
	var entries []*catalog.Entry
	for i := range 30 {
		entries = append(entries, agent(fmt.Sprint("n", i), "weather"+strings.Repeat(" filler", i%7)))
	}
	ix := indexOf(t, entries...)
	query := Query{Text: "weather", Limit: 7, Filter: Filter{Audiences: everyone}}
	var seen []string
	for page := uint64(2); ; page++ {
		results := must(ix.Search(query))(t)
		if seen, query.After = append(seen, names(t, results)...), results.Next; query.After == "" {
			break
		}
		check(t, ix.Apply(listed(agent(fmt.Sprint("other", page), "raises every score")), page))
	}
	if slices.Sort(seen); len(seen) != 30 || len(slices.Compact(seen)) != 30 {
		t.Errorf("the pages gave %q, want each of 30 entries once", seen)
	}
}
