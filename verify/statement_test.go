package verify_test

import (
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/vouchdex/vouchdex/verify"
)

func TestStatement(t *testing.T) {
	const typ = "identity+jwt"
	k := newKey("ES256")
	keys := verify.KeySet(newKey("EdDSA"), k)
	statement := must(verify.SignStatement([]byte(`{"sub":"agent.example","exp":1}`), k, typ, now, time.Hour))
	if got, want := must(verify.CheckStatement(statement, keys, typ, now)), `{"sub":"agent.example","exp":1799067600,"iat":1799064000}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}

	// A client may use any JWT library instead.
	var claims jwt.Claims
	var set jose.JSONWebKeySet
	set.Keys = decode[map[string][]jose.JSONWebKey](keys)["keys"]
	if err := must(jwt.ParseSigned(statement, []jose.SignatureAlgorithm{jose.ES256})).Claims(set, &claims); err != nil || claims.Subject != "agent.example" {
		t.Errorf("go-jose got %+v, %v", claims, err)
	}

	parts := strings.Split(statement, ".")
	protected, timeless := compactJWS(k, `{"alg":"ES256","typ":"`+typ+`"}`, []byte("{}"))
	for _, tc := range []struct {
		statement, typ string
		at             time.Time
		cause          string
	}{
		{statement, typ, now.Add(time.Hour), "outside its time"},
		{statement, typ, now.Add(-time.Hour), "outside its time"},
		{statement, "report+jwt", now, "type is"},
		{parts[0] + "." + b64(`{"iat":1,"exp":9999999999}`) + "." + parts[2], typ, now, "no key in the set"},
		{must(verify.SignStatement([]byte("{}"), newKey("ES256"), typ, now, time.Hour)), typ, now, "no key in the set"},
		{b64(`{"alg":"none"}`) + "." + parts[1] + ".", typ, now, "unsupported algorithm"},
		{protected + "." + b64("{}") + "." + timeless, typ, now, "no iat and exp"},
		{"text", typ, now, "three parts"},
	} {
		_, err := verify.CheckStatement(tc.statement, keys, tc.typ, tc.at)
		expectError(t, err, tc.cause)
	}
}
