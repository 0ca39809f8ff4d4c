package protocol

import (
	"strings"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

// Text returns a string or number without the space around it. Publishers
// write versions and ids either way.
func Text(v jsondoc.Value) string {
	if v.Kind() == jsondoc.Bool {
		return ""
	}
	return strings.TrimSpace(v.Literal())
}

// List returns an array's items, or any other existing value as a list of one.
func List(v jsondoc.Value) []jsondoc.Value {
	if v.Kind() == jsondoc.Array || !v.Exists() {
		return v.Items()
	}
	return []jsondoc.Value{v}
}

// Texts returns the non-empty [Text] of each value in a [List].
func Texts(v jsondoc.Value) []string {
	var texts []string
	items := List(v)
	for _, item := range items {
		if text := Text(item); text != "" {
			if texts == nil {
				texts = make([]string, 0, len(items))
			}
			texts = append(texts, text)
		}
	}
	return texts
}

// Optional returns an object's member if it is of the given kind, and reports
// one of another kind. Null reads as absent. The owner, such as "the card",
// names the object in a finding.
func (r *Reading) Optional(object jsondoc.Value, owner, name string, kind jsondoc.Kind) jsondoc.Value {
	member := object.Get(name)
	if member.Kind() == kind {
		return member
	}
	if member.Exists() {
		r.Findings.Add(wrongType, "%q in %s is %s, not %s", name, owner, member.Kind(), kind)
	}
	return jsondoc.Value{}
}

// Require reports the named members that an object lacks.
func (r *Reading) Require(object jsondoc.Value, owner string, names ...string) {
	var missing []string
	for _, name := range names {
		if !object.Get(name).Exists() {
			missing = append(missing, name)
		}
	}
	if missing != nil {
		r.Findings.Add(missingMember, "%s lacks %s", owner, strings.Join(missing, ", "))
	}
}
