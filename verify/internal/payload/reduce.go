package payload

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

const (
	// maxUncovered is more members than a person will read through. Past it,
	// their parent is named in their place.
	maxUncovered = 100
	// maxPointerToken keeps a stranger's member name from swelling an entry.
	maxPointerToken = 200
)

// A reduction walks a served document, builds what a signer would have kept of
// it, and notes each member that it loses and that says something.
type reduction struct {
	rules
	path []string
	lost [][]string
}

// rules are the ways in which signers reduce a card.
type rules struct {
	// typed signers keep only the members of their schema, less its defaults.
	typed bool
	// refill puts missing required members back.
	refill bool
	// prune removes null, "", [] and {} at any depth, from the bottom up.
	prune bool
	// exactNumbers means that numbers are signed as written, not as doubles.
	exactNumbers bool
}

// child reduces a member or item, and reports whether it stays. If it goes, it
// is uncovered when it held anything that is, or when being there is a fact.
func (r *reduction) child(name string, v jsondoc.Value, s *shape, presenceCounts bool) (jsondoc.Value, bool) {
	r.path = append(r.path, name)
	before := len(r.lost)
	reduced := r.value(v, s)
	stays := !r.prune || !reduced.Empty()
	if !stays && (presenceCounts || len(r.lost) > before) {
		r.loseWhole(before)
	}
	r.path = r.path[:len(r.path)-1]
	return reduced, stays
}

// loseWhole notes the current value, in place of the losses inside it.
func (r *reduction) loseWhole(before int) {
	r.lost = append(r.lost[:before], slices.Clone(r.path))
}

func (r *reduction) value(v jsondoc.Value, s *shape) jsondoc.Value {
	before := len(r.lost)
	if s != nil && s.kind != v.Kind() {
		if s.fields != nil && r.typed && r.prune && !v.Empty() {
			r.loseWhole(before) // the JavaScript SDK reads it as an empty message
			return jsondoc.NewObject()
		}
		s = nil
	}
	switch {
	case s != nil && s.fields != nil:
		v = r.message(v, s)
	case v.Kind() == jsondoc.Object:
		v = r.entries(v, s.elements())
	case v.Kind() == jsondoc.Array:
		v = r.items(v, s.elements())
	case v.Kind() == jsondoc.Number && !r.exactNumbers && isRounded(v.Literal()):
		r.loseWhole(before)
	}
	if len(r.lost)-before > maxUncovered {
		r.loseWhole(before)
	}
	return v
}

func (s *shape) elements() *shape {
	if s == nil {
		return nil
	}
	return s.each
}

func (r *reduction) items(array jsondoc.Value, each *shape) jsondoc.Value {
	kept := make([]jsondoc.Value, 0, array.Len())
	for i, item := range array.Items() {
		if reduced, stays := r.child(strconv.Itoa(i), item, each, true); stays {
			kept = append(kept, reduced)
		}
	}
	return jsondoc.NewArray(kept...)
}

func (r *reduction) entries(object jsondoc.Value, each *shape) jsondoc.Value {
	kept := make([]jsondoc.Member, 0, object.Len())
	for _, m := range object.Members() {
		if reduced, stays := r.child(m.Name, m.Value, each, true); stays {
			kept = append(kept, jsondoc.Member{Name: m.Name, Value: reduced})
		}
	}
	return sorted(kept)
}

func (r *reduction) message(object jsondoc.Value, s *shape) jsondoc.Value {
	kept := make([]jsondoc.Member, 0, object.Len())
	for _, m := range object.Members() {
		f, known := s.fields[m.Name]
		switch {
		case r.typed && !known:
			r.lost = append(r.lost, append(slices.Clone(r.path), m.Name))
		case r.typed && f.omits(m.Value):
		default:
			if reduced, stays := r.child(m.Name, m.Value, f.shape, !known || s.oneOf); stays {
				kept = append(kept, jsondoc.Member{Name: m.Name, Value: reduced})
			}
		}
	}
	if r.refill {
		for name, f := range s.fields {
			if f.presence == keepAlways && !object.Get(name).Exists() {
				kept = append(kept, jsondoc.Member{Name: name, Value: f.shape.zero()})
			}
		}
	}
	return sorted(kept)
}

// omits reports whether a typed signer leaves the field out for holding v.
func (f field) omits(v jsondoc.Value) bool {
	if f.implied != "" {
		return !v.Exists() || v.Text() == f.implied
	}
	return !v.Exists() || f.presence == dropDefault && f.shape.isZero(v)
}

// sorted returns an object in code-point order, as Python and Go write theirs.
func sorted(members []jsondoc.Member) jsondoc.Value {
	slices.SortFunc(members, func(a, b jsondoc.Member) int { return strings.Compare(a.Name, b.Name) })
	return jsondoc.NewObject(members...)
}

// isRounded reports whether a number is an integer that changes on its way
// through a double, so that the signature is over a neighbour of it.
func isRounded(number string) bool {
	if strings.ContainsAny(number, ".eE") {
		return false
	}
	double, _ := strconv.ParseFloat(number, 64) // out of range gives an infinity, which differs too
	return strconv.FormatFloat(double, 'f', -1, 64) != number
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// pointer returns a path as an RFC 6901 JSON pointer.
func pointer(path []string) string {
	var text strings.Builder
	for _, token := range path {
		text.WriteString("/" + pointerEscapes.Replace(catalog.Clip(token, maxPointerToken)))
	}
	return text.String()
}
