package index

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/blevesearch/bleve/v2/index/scorch"
	"github.com/go-json-experiment/json"
	gocmp "github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/reputation"
)

// A model answers queries the slow and obvious way, by scoring every unit.
type model struct {
	units map[catalog.ID][]Unit
	standings
}

func newModel() model { return model{map[catalog.ID][]Unit{}, newStandings()} }

func (m model) apply(changes []Change) {
	for _, change := range changes {
		m.units[change.ID] = change.Units
	}
}

// counted is the weighted frequency of each term in a text, and its length.
type counted struct {
	frequency map[string]uint64
	length    uint64
}

// count returns the whole entry, then each of its passages.
func count(entry *catalog.Entry) []counted {
	a := analyzers.Get().(*analyzer)
	defer analyzers.Put(a)
	texts := []counted{{frequency: map[string]uint64{}}}
	for _, p := range passages(entry) {
		texts = append(texts, counted{frequency: map[string]uint64{}})
		for _, part := range p {
			for _, t := range a.analyze(nil, part.text) {
				for _, text := range []*counted{&texts[0], &texts[len(texts)-1]} {
					text.frequency[t.term] += uint64(part.weight)
					if t.kind == plain {
						text.length += uint64(part.weight)
					}
				}
			}
		}
	}
	return texts
}

type answer struct {
	ID        catalog.ID     `json:"id"`
	Revision  catalog.Digest `json:"revision"`
	Relevance float64        `json:"-"`
}

func answersOf(t tester, results Results) []answer {
	answers := []answer{}
	for _, hit := range results.Hits {
		a := answer{Relevance: hit.Relevance}
		check(t, json.Unmarshal(hit.Summary, &a))
		answers = append(answers, a)
	}
	return answers
}

type scoredUnit struct {
	Unit
	texts          []counted
	score, boosted uint32
}

// scored returns every unit with its score, and the highest possible score.
func (m model) scored(text string) (units []scoredUnit, highest uint32) {
	var sums table
	for _, ofEntry := range m.units {
		for _, unit := range ofEntry {
			texts := count(unit.Entry)
			units = append(units, scoredUnit{Unit: unit, texts: texts})
			sums.count, sums.length, sums.passages = sums.count+1, sums.length+int(texts[0].length), sums.passages+len(texts)-1
		}
	}
	rarities := map[string]uint32{}
	for _, word := range queryTerms(text) {
		holders := slices.DeleteFunc(slices.Clone(units), func(u scoredUnit) bool { return u.texts[0].frequency[word] == 0 })
		rarities[word] = rarity(len(holders), len(units))
		highest += 2 * maxImpact * rarities[word]
	}
	bm25f := func(text counted, typical float64) (score uint32) {
		for word, r := range rarities {
			score += r * uint32(impact(text.frequency[word], text.length, typical))
		}
		return score
	}
	typical := sums.typical()
	for i, u := range units {
		standing := m.of(u.Entry.ID)
		var bestSkill uint32
		outcomes := standing.Reputation.Outcomes.Score
		for number, p := range u.texts[2:] {
			if score := bm25f(p, typical.passage); score > bestSkill {
				bestSkill, outcomes = score, cmp.Or(standing.Skills[u.Entry.Skills[number].ID], standing.Reputation.Outcomes.Score)
			}
		}
		units[i].score = bm25f(u.texts[0], typical.unit) + max(bestSkill, bm25f(u.texts[1], typical.passage))
		units[i].boosted = standing.weight(outcomes).times(units[i].score)
	}
	return units, highest
}

// matches returns the units that a query finds, in order, each with the id of its result as its group.
func (m model) matches(query Query) (units []scoredUnit, highest uint32) {
	units, highest = m.scored(query.Text)
	slices.SortFunc(units, func(a, b scoredUnit) int {
		return cmp.Or(cmp.Compare(b.boosted, a.boosted), cmp.Compare(unitKey(a.Entry), unitKey(b.Entry)))
	})
	for i := 0; query.Text == "" && i < len(units); i++ {
		units[i].Group = units[i].Entry.ID
	}
	return slices.DeleteFunc(units, func(u scoredUnit) bool {
		visible := slices.ContainsFunc(u.Audiences, func(a string) bool { return slices.Contains(query.Filter.Audiences, a) })
		tagged := len(query.Filter.Tags) == 0 || slices.Contains(u.Entry.Tags, query.Filter.Tags[0])
		return !visible || !tagged || m.of(u.Entry.ID).Reputation.Score < query.Filter.MinReputation || u.score == 0 && query.Text != ""
	}), highest
}

// search returns the answers on all pages.
func (m model) search(query Query) []answer {
	units, highest := m.matches(query)
	answers, given := []answer{}, map[catalog.ID]bool{}
	for _, u := range units {
		if !given[u.Group] {
			answers, given[u.Group] = append(answers, answer{u.Entry.ID, u.Entry.Revision, float64(u.score) / float64(max(1, highest))}), true
		}
	}
	return answers
}

// facets counts the results with each tag and domain.
func (m model) facets(query Query) map[Field][]catalog.Bucket {
	if query.Facets == nil {
		return nil
	}
	units, _ := m.matches(query)
	results := map[label]map[catalog.ID]bool{}
	for _, u := range units {
		for _, l := range appendLabels(appendLabels(nil, TagField, u.Entry.Tags...), DomainField, u.Entry.Identity.Domain) {
			if results[l] == nil {
				results[l] = map[catalog.ID]bool{}
			}
			results[l][u.Group] = true
		}
	}
	facets := map[Field][]catalog.Bucket{TagField: {}, DomainField: {}}
	for l, ids := range results {
		field, value := l.split()
		facets[field] = keepCommonest(facets[field], catalog.Bucket{Value: value, Count: len(ids)})
	}
	return facets
}

var (
	someText = rapid.Map(
		rapid.SliceOfN(rapid.SampledFrom(strings.Fields("red green blue cyan pink grey gold getColour 颜色")), 1, 6),
		func(words []string) string { return strings.Join(words, " ") })
	someAudiences = rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"all", "x", "y"}), 1, 2, rapid.ID)
	someTags      = rapid.SliceOfN(rapid.SampledFrom([]string{"hot", "cold"}), 0, 1)
)

var someChange = rapid.Custom(func(t *rapid.T) Change {
	name := fmt.Sprint("n", rapid.IntRange(0, 60).Draw(t, "name"))
	change := Change{ID: catalog.ImportID(catalog.A2A, name)}
	groups := rapid.SampledFrom([]catalog.ID{change.ID, change.ID, change.ID, "shared"})
	for _, description := range rapid.SliceOfNDistinct(someText, 0, 2, rapid.ID).Draw(t, "revisions") {
		entry := agent(name, description, rapid.SliceOfN(someText, 0, 4).Draw(t, "skills")...)
		entry.Tags, entry.Identity.Domain = someTags.Draw(t, "tags"), rapid.SampledFrom([]string{"", "a.example", "b.example"}).Draw(t, "domain")
		entry.Revision = catalog.DigestOf(fmt.Append(nil, entry.Revision, entry.Tags, entry.Identity.Domain))
		change.Units = append(change.Units, Unit{entry, groups.Draw(t, "group"), someAudiences.Draw(t, "audiences")})
	}
	return change
})

var someStandings = rapid.MapOfN(
	rapid.Map(rapid.IntRange(0, 60), func(n int) catalog.ID { return catalog.ImportID(catalog.A2A, fmt.Sprint("n", n)) }),
	rapid.Custom(func(t *rapid.T) *Standing {
		share := rapid.Float64Range(0.01, 1)
		return &Standing{
			Reputation: reputation.Combine(catalog.Estimate{Score: share.Draw(t, "outcomes")}, catalog.Availability{Value: share.Draw(t, "availability")}),
			Skills:     rapid.MapOfN(rapid.SampledFrom([]string{"red", "green", "blue"}), share, 0, 3).Draw(t, "skills"),
		}
	}), 0, 20)

func TestAnswersLikeTheExhaustiveScorer(t *testing.T) {
	newDir := t.TempDir
	rapid.Check(t, func(t *rapid.T) {
		dir := newDir()
		ix, want, cursor := openAt(t, dir), newModel(), uint64(0)
		defer func() { check(t, ix.Close()) }()
		for range rapid.IntRange(1, 6).Draw(t, "steps") {
			changes := rapid.SliceOfNDistinct(someChange, 1, 30, func(c Change) catalog.ID { return c.ID }).Draw(t, "changes")
			cursor++
			want.apply(changes)
			check(t, ix.Apply(changes, cursor))
			switch rapid.IntRange(0, 7).Draw(t, "then") {
			case 6:
				check(t, ix.flush())
				check(t, ix.engine.(*scorch.Scorch).ForceMerge(t.Context(), nil))
				check(t, ix.Checkpoint())
			case 7:
				check(t, ix.Close())
				if ix = openAt(t, dir); ix.Cursor() != cursor {
					t.Fatalf("reopened at cursor %d, want %d", ix.Cursor(), cursor)
				}
			}
			maps.Copy(want.byEntry, someStandings.Draw(t, "standings"))
			check(t, ix.SetStandings(want.byEntry))
			compareAllPages(t, ix, want)
		}
	})
}

func compareAllPages(t *rapid.T, ix *Index, m model) {
	query := Query{
		Text:   rapid.OneOf(someText, someText, rapid.Just("")).Draw(t, "text"),
		Filter: Filter{Audiences: someAudiences.Draw(t, "caller"), Tags: someTags.Draw(t, "tag"), MinReputation: rapid.SampledFrom([]float64{0, 0, 0.3, 0.5}).Draw(t, "least")},
		Facets: rapid.SampledFrom([][]Field{nil, {TagField, DomainField}}).Draw(t, "facets"),
		Limit:  rapid.IntRange(1, 8).Draw(t, "limit"),
	}
	want, wantFacets, got := m.search(query), m.facets(query), []answer{}
	for {
		results := must(ix.Search(query))(t)
		if results.Total != len(want) {
			t.Fatalf("total is %d, want %d", results.Total, len(want))
		}
		if diff := gocmp.Diff(wantFacets, results.Facets); diff != "" {
			t.Fatalf("facets (-want +got):\n%s", diff)
		}
		if got, query.After = append(got, answersOf(t, results)...), results.Next; query.After == "" {
			break
		}
	}
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}
