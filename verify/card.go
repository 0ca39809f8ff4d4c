package verify

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/verify/internal/jws"
	"github.com/vouchdex/vouchdex/verify/internal/payload"
	"github.com/vouchdex/vouchdex/verify/key"
)

const signaturesMember = "signatures"

// maxTries bounds the verifications spent on one card, each a pass over all of
// it. An honest signature takes two or three, and a stale one up to eight.
const maxTries = 100

// Card checks the signatures of an A2A card. ServedFrom is the normalised URL
// that it came from after redirects, or "" for a file.
func (v Verifier) Card(ctx context.Context, doc []byte, servedFrom string, now time.Time) Proof {
	proof := v.Unsigned(servedFrom, now)
	if !mayHold(doc, signaturesMember) {
		return proof
	}
	root, err := parseSigned(doc, signaturesMember)
	if err != nil {
		return proof.malformed(err)
	}
	card := &signedCard{
		payloads: payload.Distinct(root.Without(signaturesMember), payload.Likely(root)),
		keys:     newKeyring(v, servedFrom),
		signed:   map[string][]*payload.Payload{},
	}
	var checks []check
	for _, signature := range limit(root.Get(signaturesMember).OneOrMany(), &proof.findings) {
		if card.tries >= maxTries {
			proof.findings = append(proof.findings, tooManyFailures.Saw("So many signatures failed that only the first %d were checked.", len(checks)))
			break
		}
		checks = append(checks, card.check(ctx, signature))
	}
	return proof.conclude(checks)
}

// A signedCard holds what the signatures of one card share.
type signedCard struct {
	payloads iter.Seq[*payload.Payload]
	keys     *keyring
	// signed holds the payloads that each key id has been seen to sign.
	signed map[string][]*payload.Payload
	tries  int
}

// check tries a signature against each place where its key may be, from the
// one that proves most to the one that proves nothing.
func (card *signedCard) check(ctx context.Context, entry jsondoc.Value) check {
	signature, err := jws.Parse(entry.Get("protected").Text(), entry.Get("signature").Text())
	c := newCheck(signature.Algorithm, signature.KeyID)
	if err != nil {
		return c.failParse(err)
	}
	var refuted bool
	var missing error
	for place := range card.keys.places(ctx, signature) {
		for _, k := range place.keys {
			if p := card.signedPayload(signature, k); p != nil {
				c.Form, c.signed, c.uncovered = p.Form.Name, p.View(), p.Uncovered()
				c.Thumbprint, c.KeyURL, c.controller = k.Thumbprint(), place.url, place.holder
				c.KeySource = card.keys.source(place, c.Thumbprint)
				c = c.accept(card.keys.servedFrom)
				c.unreachable = c.unreachable && !c.Result.Trusted()
				return c
			}
		}
		refuted = refuted || len(place.keys) > 0 && !place.guess
		// A stranger's server that never answers must not keep an old verdict alive.
		c.unreachable = c.unreachable || errors.Is(place.err, ErrUnreachable) && card.keys.mayCount(place)
		if place.err != nil && (missing == nil || !place.guess) {
			missing = place.err
		}
	}
	if refuted {
		return c.fail(catalog.SignatureInvalid,
			signatureInvalid.Saw("The signature by key %q matches the card in none of the forms that signers use.", c.KeyID))
	}
	failed := c.failLookup(keyNotFound, missing)
	failed.unreachable = c.unreachable
	return failed
}

// signedPayload returns the form of the card that the key signed, or nil. A
// key's second signature is nearly always over another form, so those go first.
func (card *signedCard) signedPayload(signature jws.Signature, k *key.Public) *payload.Payload {
	earlier := card.signed[signature.KeyID]
	signs := func(p *payload.Payload) bool {
		card.tries++
		return signature.Verify(p.Bytes, k)
	}
	for p := range card.payloads {
		if !slices.Contains(earlier, p) && signs(p) {
			card.signed[signature.KeyID] = append(earlier, p)
			return p
		}
	}
	for _, p := range earlier {
		if signs(p) {
			return p
		}
	}
	return nil
}

// failParse is fail for a JWS that [jws.Parse] refused.
func (c check) failParse(err error) check {
	if errors.Is(err, jws.ErrAlgorithm) {
		return c.fail(catalog.SignatureUnsupportedAlg, signatureUnsupported.Saw("A signature has the %v.", err))
	}
	return c.fail(catalog.SignatureInvalid, signatureUnreadable.Saw("A signature cannot be read: %v.", err))
}
