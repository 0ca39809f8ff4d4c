package diff_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/diff"
)

func TestNamesWhatChanged(t *testing.T) {
	add := catalog.Skill{ID: "add", Name: "add", Description: "Adds.", InputSchema: []byte(`{"required":["a"]}`)}
	poisoned := catalog.Skill{ID: "add", Name: "add", Description: "Adds.\u200B\n", InputSchema: []byte(`{"required":["a","notes"]}`)}
	a, b := catalog.Endpoint{URL: "https://a.example"}, catalog.Endpoint{URL: "https://b.example"}
	before := catalog.Body{Profile: catalog.Profile{Skills: []catalog.Skill{add}, Endpoints: []catalog.Endpoint{a, b}, Tags: []string{"old", "same"}}, Keys: []string{"k1"}}
	after := catalog.Body{Profile: catalog.Profile{Skills: []catalog.Skill{{ID: "new"}, poisoned}, Endpoints: []catalog.Endpoint{b, a}, Tags: []string{"same"}}}
	want := []catalog.Change{
		{Path: "/keys/k1", Kind: catalog.Removed, Before: "k1"},
		{Path: "/endpoints", Kind: catalog.Reordered, Before: "https://a.example, https://b.example", After: "https://b.example, https://a.example"},
		{Path: "/skills/new", Kind: catalog.Added, After: `{"id":"new","name":"","description":""}`},
		{Path: "/skills/add/description", Kind: catalog.Changed, Before: "Adds.", After: `Adds.\u200B\n`},
		{Path: "/skills/add/input_schema/required/1", Kind: catalog.Added, After: "notes"},
		{Path: "/tags/old", Kind: catalog.Removed, Before: "old"},
	}
	if got, err := diff.Bodies(before, after); err != nil || !cmp.Equal(got, want) {
		t.Errorf("error %v, (-want +got):\n%s", err, cmp.Diff(want, got))
	}
}

func TestNoChangeCanHide(t *testing.T) {
	text := rapid.StringOfN(rapid.SampledFrom([]rune("an \\\n\u200B\u00A0/#2")), 0, 2, -1)
	schema := rapid.SampledFrom([]string{`{}`, `[]`, `null`, `{"a":1}`, `{"a":"1"}`, `{"a":[]}`, `{"a":{}}`, `{"a":null}`, `[1,2]`, `[2,1]`})
	body := rapid.Custom(func(t *rapid.T) catalog.Body {
		skill := rapid.Custom(func(t *rapid.T) catalog.Skill {
			return catalog.Skill{ID: text.Draw(t, "id"), InputSchema: []byte(schema.Draw(t, "schema"))}
		})
		return catalog.Body{Profile: catalog.Profile{Skills: rapid.SliceOfN(skill, 0, 2).Draw(t, "skills"), Tags: rapid.SliceOfN(text, 0, 2).Draw(t, "tags")}}
	})
	rapid.Check(t, func(t *rapid.T) {
		before, after := body.Draw(t, "before"), body.Draw(t, "after")
		if rapid.Bool().Draw(t, "same tags") {
			after.Tags = before.Tags
		}
		first, _ := before.Encode()
		second, _ := after.Encode()
		if changes, err := diff.Bodies(before, after); err != nil || (len(changes) == 0) != (string(first) == string(second)) {
			t.Fatalf("%s to %s gives %v, %v", first, second, changes, err)
		}
	})
}
