package verify_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/vouchdex/vouchdex/verify"
	"github.com/vouchdex/vouchdex/verify/did"
)

// retired returns an agent's DID document, deactivated in favour of another and unsigned.
func (a agent) retired(successor agent) []byte {
	return with(with(without(a.web[a.did.URL], "proof"), "deactivated", "true"), "successorDid", quote(successor.did.String()))
}

func TestRotation(t *testing.T) {
	old, next, recovery := newAgent("EdDSA", ""), newAgent("EdDSA", ""), newKey("EdDSA")
	unsigned := old.retired(next)
	byOwnKey, byRecoveryKey := prove(unsigned, old.key, "#key-1", ""), prove(unsigned, recovery, "#recovery", "")
	withRecovery := func(doc []byte) []byte {
		return with(doc, "assertionMethod", fmt.Sprintf(`["#key-1",{"id":"#recovery","publicKeyMultibase":%q}]`, recovery.Public.Multibase()))
	}
	earlier := verify.Memory{Document: prove(withRecovery(old.web[old.did.URL]), old.key, "#key-1", "")}
	for name, tc := range map[string]struct {
		served []byte
		memory verify.Memory
		want   did.Assurance
		cause  string
	}{
		"signed by its own key":     {served: byOwnKey, want: did.Verified},
		"signed by a recovery key":  {served: byRecoveryKey, memory: earlier, want: did.RecoveryVerified},
		"a recovery key added late": {served: prove(withRecovery(unsigned), recovery, "#recovery", ""), memory: verify.Memory{Document: old.web[old.did.URL]}, want: did.Unverified},
		"unsigned":                  {served: unsigned, want: did.ProviderAsserted},
		"a bad proof":               {served: with(byOwnKey, "note", "1"), cause: "does not verify"},
		"a bad recovery proof":      {served: with(byRecoveryKey, "note", "1"), memory: earlier, cause: "does not verify"},
		"another path":              {served: replace(unsigned, "hotel:e1_"+next.key.ID, "bank:e1_"+next.key.ID), cause: "differs only in its fingerprint"},
		"its own successor":         {served: old.retired(old), cause: "circle"},
		"no successor":              {served: without(unsigned, "successorDid"), cause: "deactivated"},
		"a changed successor":       {served: byOwnKey, memory: verify.Memory{Successor: "did:wba:agent.example:hotel:e1_x"}, cause: "no longer says so"},
		"back from retirement":      {served: old.web[old.did.URL], memory: verify.Memory{Successor: next.did.String()}, cause: "no longer says so"},
	} {
		t.Run(name, func(t *testing.T) {
			v := web{old.did.URL: tc.served, next.did.URL: next.web[next.did.URL]}.verifier()
			v.Recall = func(id string) verify.Memory { return map[string]verify.Memory{old.did.String(): tc.memory}[id] }
			got, err := v.ResolveDID(t.Context(), old.did.String())
			if tc.cause != "" {
				expectError(t, err, tc.cause)
				return
			}
			want := []verify.Hop{{From: old.did.String(), To: next.did.String(), Assurance: tc.want}}
			if err != nil || got.ID != next.did.String() || !slices.Equal(got.Hops, want) || !slices.Equal(got.Descriptions, []string{descriptionURL}) {
				t.Fatalf("got %+v, %v", got, err)
			}
			if signed := tc.want == did.Verified || tc.want == did.RecoveryVerified; tc.want.CarriesHistory() != signed {
				t.Errorf("CarriesHistory is %t", !signed)
			}
		})
	}
}

func TestRotationChains(t *testing.T) {
	agents, w := make([]agent, 40), web{}
	for i := range agents {
		agents[i] = newAgent("EdDSA", "")
		w[agents[i].did.URL] = agents[i].web[agents[i].did.URL]
		if i > 0 {
			w[agents[i-1].did.URL] = agents[i-1].retired(agents[i])
		}
	}
	if got := must(w.verifier().ResolveDID(t.Context(), agents[36].did.String())); len(got.Hops) != 3 || got.ID != agents[39].did.String() {
		t.Errorf("got %+v", got)
	}
	_, err := w.verifier().ResolveDID(t.Context(), agents[0].did.String())
	expectError(t, err, "more than 32 successors")
	w[agents[39].did.URL] = nil
	if _, err := w.verifier().ResolveDID(t.Context(), agents[36].did.String()); !errors.Is(err, verify.ErrUnreachable) {
		t.Errorf("with the last link down, got %v", err)
	}
}

func TestResolveHandle(t *testing.T) {
	const recordURL, byDID = "https://agent.example/.well-known/handle/alice", "https://agent.example/.well-known/handle/by-did?did=x"
	a := newAgent("EdDSA", "did:wba:agent.example%3A8443:alice")
	record := fmt.Appendf(nil, `{"handle":"alice.agent.example","did":%q,"status":"active","binding_generation":"1"}`, a.did)
	pointingTo := func(url string) []byte {
		return with(a.web[a.did.URL], "service", `[{"type":"ANPHandleService","serviceEndpoint":"`+url+`"}]`)
	}
	confirmation := fmt.Appendf(nil, `{"did":%q,"confirmed":true}`, a.did)
	for _, tc := range []struct {
		web   web
		cause string
	}{
		{web{recordURL: record, a.did.URL: pointingTo(recordURL)}, ""},
		{web{recordURL: record, a.did.URL: pointingTo(byDID), byDID: confirmation}, ""},
		{web{recordURL: record, a.did.URL: pointingTo(byDID), byDID: with(confirmation, "confirmed", "false")}, "does not confirm"},
		{web{recordURL: record, a.did.URL: pointingTo(byDID), byDID: with(confirmation, "handle", `"bob.agent.example"`)}, "does not confirm"},
		{web{recordURL: record, a.did.URL: pointingTo("https://agent.example/.well-known/handle/bob")}, "points back"},
		{web{recordURL: record, a.did.URL: with(pointingTo(recordURL), "deactivated", "true")}, "deactivated"},
		{web{recordURL: with(record, "did", `"did:wba:bank.example"`)}, "not on the handle's domain"},
		{web{recordURL: with(record, "status", `"suspended"`)}, "suspended"},
		{web{recordURL: with(record, "handle", `"bob.agent.example"`)}, "answers for"},
		{web{}, "not found"},
	} {
		got, err := tc.web.verifier().ResolveHandle(t.Context(), "wba://Alice.agent.example")
		if tc.cause != "" {
			expectError(t, err, tc.cause)
		} else if err != nil || got != a.did.String() {
			t.Errorf("got %q, %v", got, err)
		}
	}
	for _, handle := range []string{"agent.example", "a--b.agent.example", "a.agent.example/x", "1.2.3.4"} {
		_, err := web{}.verifier().ResolveHandle(t.Context(), handle)
		expectError(t, err, "is not a handle")
	}
}
