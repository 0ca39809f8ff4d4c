// Package payload rebuilds the bytes that were signed from a served A2A card.
//
// Each SDK reduces and writes a card in its own way before signing, so there
// are several forms to try, and most of them leave some members out.
package payload

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

// A Form is one signer's way of turning a card into bytes.
type Form struct {
	Name   string
	schema *shape
	rules  rules
	// upgrader is set where a 0.3 card is first rewritten as 1.0.
	upgrader *upgrader
	// encode is nil for RFC 8785.
	encode func(jsondoc.Value) jsontext.Value
}

var (
	pruning       = rules{typed: true, prune: true}
	pythonPruning = rules{typed: true, prune: true, exactNumbers: true}
)

// The forms that signers use.
var (
	// Raw is the whole card: the Go SDK.
	Raw = &Form{Name: "raw"}
	// Spec is section 8.4.1 of the A2A specification.
	Spec = &Form{Name: "spec", schema: card10, rules: rules{typed: true, refill: true}}
	// Pruned is the JavaScript SDK, and the Python SDK since it adopted RFC 8785.
	Pruned = &Form{Name: "pruned", schema: card10, rules: pruning}
	// PrunedPython is the Python SDK 1.x before that.
	PrunedPython = &Form{Name: "pruned-py", schema: card10, rules: pythonPruning, encode: encodeAsPython}
	// Python03 is the Python SDK 0.3.
	Python03 = &Form{Name: "v03-py", schema: card03, rules: pythonPruning, encode: encodeAsPython}
	// UpgradedPython is what the Python 1.x client verifies when it is served a 0.3 card.
	UpgradedPython = &Form{Name: "upgraded-py", schema: card10, rules: pruning, upgrader: &pythonClient}
	// UpgradedJS is the same for the JavaScript client.
	UpgradedJS = &Form{Name: "upgraded-js", schema: card10, rules: pruning, upgrader: &jsClient}
	// GoSample is the signing sample for Go in a2a-samples.
	GoSample = &Form{Name: "go-sample", schema: card10, rules: rules{prune: true}, encode: encodeAsGo}
)

// Likely returns every form, starting with the whole card and going on by how
// likely each is for it, since every miss costs a verification.
func Likely(card jsondoc.Value) []*Form {
	if card.Get("supportedInterfaces").Empty() {
		return []*Form{Raw, Python03, UpgradedPython, UpgradedJS, Pruned, PrunedPython, Spec, GoSample}
	}
	return []*Form{Raw, Pruned, PrunedPython, Spec, UpgradedPython, Python03, GoSample}
}

// A Payload is a document in one form.
type Payload struct {
	Form  *Form
	Bytes []byte

	served, reduced jsondoc.Value
	reduction       reduction
}

// Of returns a document, already without its signatures, in this form.
func (f *Form) Of(doc jsondoc.Value) *Payload {
	p := &Payload{Form: f, served: doc, reduction: reduction{rules: f.rules}}
	if f.upgrader != nil {
		doc = f.upgrader.card(doc)
	}
	p.reduced = p.reduction.value(doc, f.schema)
	if f.encode != nil {
		p.Bytes = f.encode(p.reduced)
	} else {
		p.Bytes = p.reduced.Canonical()
	}
	return p
}

// Uncovered returns JSON pointers to the served members that say something and
// that a signature over the payload does not hold.
func (p *Payload) Uncovered() []string {
	var pointers []string
	for _, path := range p.reduction.lost {
		if p.Form.upgrader != nil {
			path = servedPath(p.served, path)
		}
		pointers = append(pointers, pointer(path))
	}
	slices.Sort(pointers)
	return slices.Compact(pointers)
}

// View returns what a signature over the payload says, as a card.
func (p *Payload) View() []byte {
	if p.Form != Python03 {
		return p.Bytes
	}
	view := p.reduced
	for _, m := range p.served.Members() {
		if implied := card03.fields[m.Name].implied; implied != "" && m.Value.Text() == implied {
			view = view.With(m.Name, m.Value)
		}
	}
	if schemes := view.Get("securitySchemes"); schemes.Kind() == jsondoc.Object {
		view = view.With("securitySchemes", mapMembers(schemes, withSchemeType))
	}
	return view.JSON()
}

// withSchemeType names the kind of a 0.3 scheme from its signed members.
func withSchemeType(scheme jsondoc.Value) jsondoc.Value {
	for _, kind := range [][2]string{{"scheme", "http"}, {"in", "apiKey"}, {"flows", "oauth2"}, {"openIdConnectUrl", "openIdConnect"}} {
		if scheme.Get(kind[0]).Exists() {
			return scheme.With("type", jsondoc.NewString(kind[1]))
		}
	}
	return scheme
}

// Distinct yields a card in each of the forms that gives new bytes. A form is
// built when it is first reached, and once however often the sequence is used.
func Distinct(card jsondoc.Value, forms []*Form) iter.Seq[*Payload] {
	var built []*Payload
	return func(yield func(*Payload) bool) {
		for next := 0; next < len(built) || len(forms) > 0; {
			if next == len(built) {
				p := forms[0].Of(card)
				forms = forms[1:]
				if slices.ContainsFunc(built, func(old *Payload) bool { return bytes.Equal(old.Bytes, p.Bytes) }) {
					continue
				}
				built = append(built, p)
			}
			if !yield(built[next]) {
				return
			}
			next++
		}
	}
}

// encodeAsPython writes a sorted value as json.dumps does: all in ASCII, with
// numbers as Python served them.
func encodeAsPython(v jsondoc.Value) jsontext.Value {
	const del = 0x7f
	compact := v.JSON()
	ascii := make([]byte, 0, len(compact))
	for _, r := range string(compact) {
		if r < del {
			ascii = append(ascii, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			ascii = fmt.Appendf(ascii, `\u%04x`, unit)
		}
	}
	return ascii
}

// encodeAsGo writes a sorted value as encoding/json does.
func encodeAsGo(v jsondoc.Value) jsontext.Value {
	encoded := v.JSON()
	_ = encoded.Format( // it only reports bad syntax, which JSON never writes
		jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true),
		jsontext.CanonicalizeRawInts(true), jsontext.CanonicalizeRawFloats(true),
	)
	return encoded
}
