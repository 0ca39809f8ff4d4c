package verify

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/verify/did"
	"github.com/vouchdex/vouchdex/verify/internal/jws"
	"github.com/vouchdex/vouchdex/verify/key"
)

// KeySetPath is where, by convention, an origin publishes its keys.
const KeySetPath = "/.well-known/jwks.json"

// A keyring finds the keys for one card's signatures, reading each key set once.
type keyring struct {
	verifier   Verifier
	servedFrom string
	pins       Pins
	sets       map[string]fetchedSet
}

type fetchedSet struct {
	set key.Set
	err error
}

func newKeyring(v Verifier, servedFrom string) *keyring {
	pins := v.Pins.of(catalog.A2A, catalog.Host(servedFrom))
	return &keyring{verifier: v, servedFrom: servedFrom, pins: pins, sets: map[string]fetchedSet{}}
}

// A place is somewhere that was searched for a signature's key.
type place struct {
	// url is "" for the settings, and for the signature itself.
	url    string
	holder *did.Document
	keys   []*key.Public
	// err says why there are no keys.
	err error
	// guess means that the signature did not point here, so a key that fails
	// to verify it is no sign of forgery.
	guess bool
}

// places yields where to look: the pins, the card's own origin, and then
// wherever else the signature points.
func (r *keyring) places(ctx context.Context, s jws.Signature) iter.Seq[place] {
	return func(yield func(place) bool) {
		if !yield(r.pinned()) {
			return
		}
		named, pointsAway := r.named(ctx, s)
		if pointsAway && isHTTPS(r.servedFrom) {
			// The origin may publish the key too, and only that would count.
			home := r.inSet(ctx, catalog.Origin(r.servedFrom)+KeySetPath, s)
			home.guess = true
			if !yield(home) {
				return
			}
		}
		yield(named())
	}
}

// named returns a search of the place that a signature points to, and whether
// that may lie outside the card's origin.
func (r *keyring) named(ctx context.Context, s jws.Signature) (search func() place, pointsAway bool) {
	jku := s.Header.Get("jku").Text()
	switch {
	case jku != "":
		return func() place { return r.inSet(ctx, jku, s) }, sourceOf(jku, r.servedFrom) != catalog.KeySameOrigin
	case strings.HasPrefix(s.KeyID, "did:"):
		return func() place { return r.inDID(ctx, s.KeyID) }, true
	case s.Header.First("jwk", "x5c").Exists():
		return func() place { return embedded(s) }, true
	case isHTTPS(r.servedFrom):
		return func() place { return r.inSet(ctx, catalog.Origin(r.servedFrom)+KeySetPath, s) }, false
	case r.verifier.Documents == nil:
		return func() place { return place{err: errOffline} }, false
	default:
		return func() place { return place{err: errors.New("it names no jku, and the card has no HTTPS origin")} }, false
	}
}

func (r *keyring) pinned() place {
	found := place{guess: true}
	for _, pin := range r.pins {
		for _, k := range pin.Keys {
			if k.public != nil {
				found.keys = append(found.keys, k.public)
			}
		}
	}
	return found
}

func (r *keyring) inSet(ctx context.Context, rawURL string, s jws.Signature) place {
	url, err := catalog.NormalizeURL(rawURL)
	if err != nil || !isHTTPS(url) {
		return place{err: errors.New("its jku is not an HTTPS URL without credentials")}
	}
	fetched, ok := r.sets[url]
	if !ok {
		fetched.set, fetched.err = r.verifier.keySet(ctx, url)
		r.sets[url] = fetched
	}
	if fetched.err != nil {
		return place{url: url, err: fetched.err}
	}
	keys, err := fetched.set.Find(s.KeyID, s.Algorithm)
	switch {
	case err != nil:
		err = fmt.Errorf("key %q in %s: %w", s.KeyID, url, err)
	case len(keys) == 0:
		err = fmt.Errorf("%s has no key %q for %s", url, s.KeyID, s.Algorithm)
	}
	return place{url: url, keys: keys, err: err}
}

func (v Verifier) keySet(ctx context.Context, url string) (key.Set, error) {
	data, err := v.get(ctx, url)
	if err != nil {
		return key.Set{}, err
	}
	set, err := key.ParseSet(data)
	if err != nil {
		return key.Set{}, fmt.Errorf("%s: %w", url, err)
	}
	return set, nil
}

func (r *keyring) inDID(ctx context.Context, keyID string) place {
	id, err := did.OfKey(keyID)
	if err != nil {
		return place{err: err}
	}
	holder, err := r.verifier.document(ctx, id)
	if err != nil {
		return place{url: id.URL, err: err}
	}
	method, err := holder.Method(keyID, did.Assertion)
	if err == nil && !method.Authorized {
		err = fmt.Errorf("%q is not an assertionMethod of an active DID", keyID)
	}
	if err != nil {
		return place{url: id.URL, err: err}
	}
	found := place{url: id.URL, keys: []*key.Public{method.Key}}
	// A card does not say where it belongs, so only a shared origin ties it to a DID.
	if sourceOf(id.URL, r.servedFrom) == catalog.KeySameOrigin {
		found.holder = holder
	}
	return found
}

func embedded(s jws.Signature) place {
	k, err := s.EmbeddedKey()
	if err != nil {
		return place{err: fmt.Errorf("the key in its header: %w", err)}
	}
	return place{keys: []*key.Public{k}}
}

// source says what a key that was found in a place is to the card.
func (r *keyring) source(found place, thumbprint string) catalog.KeySource {
	pins := r.pins
	if found.holder != nil {
		pins = r.verifier.Pins.of(catalog.A2A, catalog.Host(r.servedFrom), found.holder.ID)
	}
	if pins.vouch(thumbprint, found.holder) {
		return catalog.KeyPinned
	}
	return sourceOf(found.url, r.servedFrom)
}

// mayCount reports whether a key from this place could prove an identity.
func (r *keyring) mayCount(p place) bool {
	return len(r.pins) > 0 || sourceOf(p.url, r.servedFrom) == catalog.KeySameOrigin
}
