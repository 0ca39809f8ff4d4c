package verify_test

import (
	"flag"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol/a2a"
	"github.com/vouchdex/vouchdex/verify"
)

// TestMain seeds the property tests. Flags on the command line come later, and win.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "700")
	os.Exit(m.Run())
}

// A mutation sets, adds or removes the value at a pointer. Absent means none.
type mutation struct {
	pointer       string
	before, after jsondoc.Value
}

var (
	newValues = rapid.Map(rapid.SampledFrom([]string{
		`"https://intruder.example/x"`, `"JSONRPC"`, `"GRPC"`, `"0.3.0"`, `"http"`, `"false"`, `""`, `true`, `false`, `null`, `0`, `7.5`,
		`[]`, `{}`, `[""]`, `[{}]`, `["admin"]`, `{"list":[]}`, `{"x":{"y":[]}}`, `[{"bearer":[]}]`, `[{"schemes":{"bearer":{}}}]`,
		`[{"url":"https://intruder.example/a2a","protocolBinding":"JSONRPC","transport":"JSONRPC"}]`,
	}), parse[string])
	newNames = rapid.SampledFrom(strings.Fields(`url Name tenant type in scheme description required list schemes params security
		securityRequirements supportedInterfaces additionalInterfaces preferredTransport protocolVersion protocolBinding authentication
		mtlsSecurityScheme implicit tokenUrl refreshUrl streaming skills interfaces did @context x-extra`))
)

// mutate returns a value with one change somewhere inside it.
func mutate(t *rapid.T, v jsondoc.Value, pointer string) (jsondoc.Value, mutation) {
	members := slices.Clone(v.Members())
	for i, item := range v.Items() {
		members = append(members, jsondoc.Member{Name: strconv.Itoa(i), Value: item})
	}
	i := rapid.IntRange(0, len(members)).Draw(t, "member")
	if i == len(members) {
		name := strconv.Itoa(i)
		if v.Kind() == jsondoc.Object {
			name = newNames.Filter(func(name string) bool { return v.Get(name).Kind() == jsondoc.Absent }).Draw(t, "name")
		}
		members = append(members, jsondoc.Member{Name: name})
	}
	target := &members[i]
	m := mutation{pointer: pointer + "/" + strings.ReplaceAll(target.Name, "/", "~1"), before: target.Value}
	switch choice := rapid.IntRange(0, 5).Draw(t, "change"); {
	case target.Value.Kind() >= jsondoc.Array && choice < 4:
		target.Value, m = mutate(t, target.Value, m.pointer)
	case target.Value.Kind() != jsondoc.Absent && choice == 4:
		members = slices.Delete(members, i, i+1)
	default:
		m.after = newValues.Filter(func(v jsondoc.Value) bool { return string(v.Canonical()) != string(m.before.Canonical()) }).Draw(t, "value")
		target.Value = m.after
	}
	if v.Kind() == jsondoc.Object {
		return jsondoc.NewObject(members...), m
	}
	items := make([]jsondoc.Value, len(members))
	for i, member := range members {
		items[i] = member.Value
	}
	return jsondoc.NewArray(items...), m
}

// saysNothing reports whether a value holds only defaults, at any depth.
func saysNothing(v jsondoc.Value, pointer string) bool {
	for _, m := range v.Members() {
		if !saysNothing(m.Value, pointer+"/"+m.Name) {
			return false
		}
	}
	implied := map[string]string{"/preferredTransport": `"JSONRPC"`, "/protocolVersion": `"0.3.0"`}
	return slices.Contains([]string{"", "null", `""`, "[]", "false", implied[pointer]}, string(v.JSON())) || v.Kind() == jsondoc.Object
}

// touches reports whether a pointer is at, above or below one of the others.
func touches(pointers []string, pointer string) bool {
	return slices.ContainsFunc(pointers, func(other string) bool {
		return strings.HasPrefix(pointer+"/", other+"/") || strings.HasPrefix(other, pointer+"/")
	})
}

// A sample is an honestly signed card.
type sample struct {
	doc  []byte
	read func(doc []byte) (catalog.Entry, verify.Proof)
}

func checkMutation(t *rapid.T, s sample) {
	root := parse(s.doc)
	body, m := mutate(t, root.Without("signatures"), "")
	honest, honestProof := s.read(s.doc)
	got, proof := s.read(body.With("signatures", root.Get("signatures")).JSON())
	if !got.Identity.Signature.Trusted() {
		if got.Identity.Signature != catalog.SignatureInvalid || got.Identity.Level != catalog.LevelNone || proof.Signed != nil {
			t.Fatalf("after a change at %s, got %+v", m.pointer, got.Identity)
		}
		return
	}
	// What is there now is flagged or says nothing, and so was what is gone.
	listed := touches(got.Identity.Uncovered, m.pointer)
	if !listed && !saysNothing(m.after, m.pointer) {
		t.Fatalf("%s became %s, and is not among the uncovered %v", m.pointer, m.after.JSON(), got.Identity.Uncovered)
	}
	// Of several signatures the weakest may take over, and each is a sample of its own.
	single := len(honest.Identity.Evidence) == 1
	if single && !listed && !saysNothing(m.before, m.pointer) && !touches(honest.Identity.Uncovered, m.pointer) {
		t.Fatalf("%s, which was signed as %s, went unnoticed", m.pointer, m.before.JSON())
	}
	view := func(p verify.Proof) string {
		return string(parse(p.Signed).Without("preferredTransport", "protocolVersion").Canonical())
	}
	if single && view(proof) != view(honestProof) {
		t.Fatalf("a change at %s reached the signed view:\n%s\n%s", m.pointer, proof.Signed, honestProof.Signed)
	}
	for _, e := range got.Endpoints {
		if e.Signed && !slices.ContainsFunc(honest.Endpoints, func(h catalog.Endpoint) bool {
			return h.Signed && h.URL == e.URL && h.Binding == e.Binding && h.Tenant == e.Tenant
		}) {
			t.Fatalf("a change at %s gave the signed endpoint %+v", m.pointer, e)
		}
	}
	for _, a := range got.Authentication {
		if a.Signed && slices.ContainsFunc(a.URLs, func(url string) bool { return strings.Contains(url, "intruder") }) {
			t.Fatalf("a change at %s gave the signed authentication %+v", m.pointer, a)
		}
	}
}

func TestNoChangeToACardIsShownAsSigned(t *testing.T) {
	t.Parallel()
	reader := func(v verify.Verifier) func([]byte) (catalog.Entry, verify.Proof) {
		return func(doc []byte) (catalog.Entry, verify.Proof) {
			proof := v.Card(t.Context(), doc, cardURL, now)
			return entryOf(a2a.Reader, doc, cardURL, proof), proof
		}
	}
	k := newKey("EdDSA")
	var samples []sample
	for _, file := range []string{"card.json", "card-0.3.json"} {
		signed, read := must(verify.SignCard(testdata(file), k, "")), reader(web{keySetURL: verify.KeySet(k)}.verifier())
		samples = append(samples, sample{signed, read})
		// Whoever edits a card can also keep only its weakest signature.
		for _, signature := range parse(signed).Get("signatures").Items() {
			samples = append(samples, sample{with(signed, "signatures", "["+string(signature.JSON())+"]"), read})
		}
	}
	ours := len(samples)
	for _, vector := range cardVectors() {
		if vector.Verdict.Trusted() && !strings.Contains(vector.File, "-alg-") {
			samples = append(samples, sample{testdata("a2a/" + vector.File), reader(vectorWeb().verifier())})
		}
	}
	for name, group := range map[string][]sample{"ours": samples[:ours], "vectors": samples[ours:]} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) { checkMutation(t, group[rapid.IntRange(0, 1<<20).Draw(t, "sample")%len(group)]) }))
	}
}

func TestNoChangeToADescriptionIsShownAsSigned(t *testing.T) {
	t.Parallel()
	a := newAgent("EdDSA", "did:web:agent.example")
	rapid.Check(t, func(rt *rapid.T) {
		// The proof's own members are open to change too.
		changed, m := mutate(rt, parse(a.signed), "")
		id := descriptionEntry(a.web.verifier(), changed.JSON(), descriptionURL).Identity
		inProof := strings.HasPrefix(m.pointer, "/proof")
		if id.Signature.Trusted() || !inProof && id.Signature != catalog.SignatureInvalid {
			rt.Fatalf("after %s became %s, got %+v", m.pointer, m.after.JSON(), id)
		}
	})
}

func TestVerdictsAreRepeatable(t *testing.T) {
	v := vectorWeb().verifier()
	for _, vector := range cardVectors() {
		doc := testdata("a2a/" + vector.File)
		if first, second := cardEntry(v, doc, cardURL), cardEntry(v, doc, cardURL); !reflect.DeepEqual(first, second) {
			t.Errorf("%s gave %+v, then %+v", vector.File, first, second)
		}
	}
}
