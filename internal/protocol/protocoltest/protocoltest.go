// Package protocoltest holds what the tests of the readers share.
package protocoltest

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
)

// Base is where [Read] says that its document was served.
const Base = "https://agent.example/docs/descriptor.json"

// Parse parses JSON that must be valid.
func Parse(t testing.TB, doc string) jsondoc.Value {
	t.Helper()
	value, err := jsondoc.Parse([]byte(doc))
	if err != nil {
		t.Fatalf("%s: %v", doc, err)
	}
	return value
}

// Read reads a document that the reader must recognise.
func Read(t testing.TB, reader protocol.Reader, doc string) *protocol.Reading {
	t.Helper()
	value := Parse(t, doc)
	if !reader.Recognize(value) {
		t.Fatalf("not recognised: %s", doc)
	}
	return reader.Read(value, Base)
}

// Codes returns the codes of a reading's findings, in order.
func Codes(r *protocol.Reading) []string {
	var codes []string
	for _, finding := range r.Findings.List() {
		codes = append(codes, finding.Code)
	}
	return codes
}

// Equal reports a difference. An empty list equals a nil one.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// CheckStable checks two properties of a reader on a full document: the order
// of members never shows in the profile, and with any values of the wrong type
// it still gives a profile that can be stored.
func CheckStable(t *testing.T, reader protocol.Reader, doc string) {
	original := Parse(t, doc)
	strangers := Parse(t, `[null, 0, true, "", "text", [], [null], [[1]], {}, {"a": {}}]`).Items()
	encode := func(t *rapid.T, doc jsondoc.Value) string {
		body, err := catalog.Body{Profile: reader.Read(doc, Base).Profile}.Encode()
		if err != nil {
			t.Fatal(err)
		}
		return string(body)
	}
	rapid.Check(t, func(t *rapid.T) {
		shuffled, _ := original.Rewrite(func(_ string, v jsondoc.Value) (jsondoc.Value, bool) {
			return jsondoc.NewObject(rapid.Permutation(slices.Clone(v.Members())).Draw(t, "order")...), v.Kind() == jsondoc.Object
		})
		if got, want := encode(t, shuffled), encode(t, original); got != want {
			t.Fatalf("the order of members changed the profile:\n%s\n%s", got, want)
		}
		mistyped, _ := original.Rewrite(func(name string, _ jsondoc.Value) (jsondoc.Value, bool) {
			return rapid.SampledFrom(strangers).Draw(t, "value"), name != "" && rapid.IntRange(0, 9).Draw(t, "replace") == 9
		})
		encode(t, mistyped)
	})
}
