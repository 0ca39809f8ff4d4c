// Package diff says how two revisions of an entry differ, in a form in which
// nothing can hide.
package diff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

// Bodies returns the changes from one revision to another.
func Bodies(before, after catalog.Body) ([]catalog.Change, error) {
	var trees [2]jsondoc.Value
	for i, body := range []catalog.Body{before, after} {
		encoded, err := body.Encode()
		if err == nil {
			trees[i], err = jsondoc.ParseTrusted(encoded)
		}
		if err != nil {
			return nil, err
		}
	}
	return compare([]catalog.Change{}, "", trees[0], trees[1]), nil
}

func compare(changes []catalog.Change, path string, before, after jsondoc.Value) []catalog.Change {
	// A list or an object that is left out is an empty one.
	kind := max(before.Kind(), after.Kind())
	container := kind >= jsondoc.Array && (before.Kind() == after.Kind() || strings.Count(path, "/") == 1 && (!before.Exists() || !after.Exists()))
	switch {
	case container:
		return compareMembers(changes, path, members(path, before), members(path, after), kind == jsondoc.Array)
	case before.Kind() == jsondoc.Absent:
		return append(changes, catalog.Change{Path: path, Kind: catalog.Added, After: spell(after)})
	case after.Kind() == jsondoc.Absent:
		return append(changes, catalog.Change{Path: path, Kind: catalog.Removed, Before: spell(before)})
	case before.Kind() != after.Kind() || before.Literal() != after.Literal():
		return append(changes, catalog.Change{Path: path, Kind: catalog.Changed, Before: spell(before), After: spell(after)})
	default:
		return changes
	}
}

func compareMembers(changes []catalog.Change, path string, before, after []jsondoc.Member, ordered bool) []catalog.Change {
	old, current := byName(before), byName(after)
	var orderBefore, orderAfter []string
	for _, m := range before {
		if _, kept := current[m.Name]; kept {
			orderBefore = append(orderBefore, m.Name)
		} else {
			changes = compare(changes, path+"/"+m.Name, m.Value, jsondoc.Value{})
		}
	}
	for _, m := range after {
		if _, kept := old[m.Name]; kept {
			orderAfter = append(orderAfter, m.Name)
		}
		changes = compare(changes, path+"/"+m.Name, old[m.Name], m.Value)
	}
	// The first endpoint is the one that gets called.
	if ordered && !slices.Equal(orderBefore, orderAfter) {
		changes = append(changes, catalog.Change{Path: path, Kind: catalog.Reordered, Before: strings.Join(orderBefore, ", "), After: strings.Join(orderAfter, ", ")})
	}
	return changes
}

func byName(members []jsondoc.Member) map[string]jsondoc.Value {
	values := make(map[string]jsondoc.Value, len(members))
	for _, m := range members {
		values[m.Name] = m.Value
	}
	return values
}

// itemKeys name the member that tells the items of a list apart, so that a new
// skill at the front is one change and not a change to every skill.
var itemKeys = map[string][]string{
	"/skills": {"id"}, "/endpoints": {"url"}, "/packages": {"identifier"}, "/authentication": {"name", "type"}, "/resources": {"name", "url"},
}

// members returns an object's members or a list's items, each under a distinct name.
func members(path string, v jsondoc.Value) []jsondoc.Member {
	all := slices.Clone(v.Members())
	for i, item := range v.Items() {
		name := strconv.Itoa(i)
		if key := item.First(itemKeys[path]...); key.Exists() {
			name = key.Text()
		} else if item.Kind() == jsondoc.String && strings.Count(path, "/") == 1 {
			name = item.Text()
		}
		all = append(all, jsondoc.Member{Name: name, Value: item})
	}
	seen := make(map[string]int, len(all))
	for i := range all {
		name := Spell(all[i].Name)
		if seen[name]++; seen[name] > 1 {
			name = fmt.Sprintf(`%s\#%d`, name, seen[name])
		}
		all[i].Name = name
	}
	return all
}

func spell(v jsondoc.Value) string {
	if v.Kind() == jsondoc.String {
		return Spell(v.Text())
	}
	return catalog.Visible(string(v.JSON()))
}

var blanks = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`, "\t", `\t`, "\u00A0", `\u00A0`)

// Spell writes text on one line so that two different texts never look the
// same through what cannot be seen.
func Spell(text string) string { return catalog.Visible(blanks.Replace(text)) }
