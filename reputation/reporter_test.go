package reputation_test

import (
	"math"
	"strings"
	"testing"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/reputation"
)

func TestClassify(t *testing.T) {
	settings := reputation.Settings{Anchors: []string{"did:key:zTrusted", "did:web:*.own.com", "did:wba:partner.com:agents:*"}}
	if err := settings.Validate(); err != nil {
		t.Fatal(err)
	}
	agent := reputation.Subject{Domain: "agent.own.com", DIDs: []string{"did:web:agent.own.com"}}
	for _, tc := range []struct {
		did, voice string
		class      catalog.ReporterClass
	}{
		{"did:key:zOther", "did:key:zOther", catalog.ClassFree},
		{"did:key:zTrusted", "did:key:zTrusted", catalog.ClassAnchor},
		{"did:web:A.Shop.co.uk%3A8443:x", "shop.co.uk", catalog.ClassDomain},
		{"did:web:someone.github.io", "someone.github.io", catalog.ClassFree},
		{"did:web:ci.corp.internal", "corp.internal", catalog.ClassFree},
		{"did:web:own.com", "own.com", catalog.ClassSelf},
		{"did:web:ci.own.com", "own.com", catalog.ClassAnchor},
		{"did:web:ci.own.com:upload", "own.com", catalog.ClassSelf},
		{"did:web:agent.own.com", "own.com", catalog.ClassSelf},
		{"did:web:notown.com", "notown.com", catalog.ClassDomain},
		{"did:web:stranger.com:x.own.com", "stranger.com", catalog.ClassDomain},
		{"did:wba:partner.com:agents:a:e1_x", "partner.com", catalog.ClassAnchor},
		{"did:wba:partner.com:agents", "partner.com", catalog.ClassDomain},
	} {
		r := must(reputation.Identify(tc.did))
		if class := settings.Classify(r, agent); r.Voice != tc.voice || class != tc.class {
			t.Errorf("%s: got %s, %s; want %s, %s", tc.did, r.Voice, class, tc.voice, tc.class)
		}
	}
}

func TestBadSettings(t *testing.T) {
	for anchor, cause := range map[string]string{
		"example.com":           "not a did",
		"did:key:*":             "may only",
		"did:web:*":             "may only",
		"did:web:example*":      "may only",
		"did:web:a.com:team-*":  "may only",
		"did:web:*.co.uk":       "anyone can",
		"did:web:*.github.io:*": "anyone can",
	} {
		if err := (reputation.Settings{Anchors: []string{anchor}}).Validate(); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want %q", anchor, err, cause)
		}
	}
	for _, limit := range []float64{-1, math.NaN(), math.Inf(1)} {
		if (reputation.Settings{OpenCap: &limit}).Validate() == nil {
			t.Errorf("open_cap %v was accepted", limit)
		}
	}
}
