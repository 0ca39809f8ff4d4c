// Package verify says who signed a descriptor, and exactly what they signed.
//
// It checks A2A cards, ANP descriptions, AI Catalog trust manifests and HTTP
// requests signed with a DID, and makes those signatures for publishers. It
// does no I/O: keys arrive through [Documents], and time is an argument.
//
// A good signature alone proves nothing, since its signer chooses the key. What
// counts is where the key came from: the operator's [Pins], or the origin that
// served the descriptor.
package verify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

// Documents is the one way in which key sets and DID documents arrive. Their
// URLs are a stranger's choice, so an implementation guards its connections
// and follows no redirect to another origin.
type Documents interface {
	// Get returns the body at an HTTPS URL. It wraps [ErrNotFound] for a 404,
	// a 410 or a refusal by policy; any other error may pass.
	Get(ctx context.Context, url string) ([]byte, error)
}

var (
	// ErrNotFound means that a document is definitely not to be had.
	ErrNotFound = errors.New("not found")
	// ErrUnreachable wraps every other failure of [Documents]. It says nothing
	// about a signature: the same check may succeed later.
	ErrUnreachable = errors.New("unreachable just now")

	errOffline = fmt.Errorf("%w: nothing is fetched for an import", ErrNotFound)
)

// A Verifier checks signatures. Its zero value fetches nothing and has no pins.
type Verifier struct {
	// Documents is nil for an import.
	Documents Documents
	Pins      Pins
	// Recall returns what is remembered of a DID. It may be nil.
	Recall func(did string) Memory
}

// maxSignatures allows for three keys that each sign a card in five forms.
const maxSignatures = 15

// Unsigned returns the proof for a format that has no signatures.
func (v Verifier) Unsigned(servedFrom string, now time.Time) Proof {
	return Proof{verdict: catalog.SignatureUnsigned, servedFrom: servedFrom, checkedAt: now, pins: v.Pins}
}

// get fetches a document, and sorts a failure into lasting or passing.
func (v Verifier) get(ctx context.Context, url string) ([]byte, error) {
	if v.Documents == nil {
		return nil, fmt.Errorf("%s: %w", url, errOffline)
	}
	data, err := v.Documents.Get(ctx, url)
	if err == nil {
		return data, nil
	}
	if !strings.Contains(err.Error(), url) {
		err = fmt.Errorf("%s: %w", url, err)
	}
	if !errors.Is(err, ErrNotFound) {
		err = fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	return nil, err
}

// mayHold reports whether JSON text can have a member of this name, which is
// all letters. It spares most unsigned documents a second parse.
func mayHold(doc []byte, name string) bool {
	return bytes.Contains(doc, []byte(`"`+name+`"`)) || bytes.Contains(doc, []byte(`\u006`)) || bytes.Contains(doc, []byte(`\u007`))
}

// parseSigned parses a document whose signatures are in the named members. A
// repeated member is an error only beside a signature, where two readers might
// disagree on what was signed. Reporting any other fault is its reader's job,
// so that gives an absent value.
func parseSigned(doc []byte, members ...string) (jsondoc.Value, error) {
	root, err := jsondoc.Parse(doc)
	if !errors.Is(err, jsondoc.ErrDuplicate) {
		return root, nil
	}
	ambiguous, _ := jsondoc.ParseAmbiguous(doc)
	signs := func(m jsondoc.Member) bool { return slices.Contains(members, m.Name) && len(m.Value.OneOrMany()) > 0 }
	if slices.ContainsFunc(ambiguous.Members(), signs) {
		return jsondoc.Value{}, err
	}
	return ambiguous, nil
}

// sourceOf says what a key published at keyURL is to a document.
func sourceOf(keyURL, servedFrom string) catalog.KeySource {
	switch {
	case keyURL == "":
		return catalog.KeyEmbedded
	case isHTTPS(servedFrom) && catalog.Origin(keyURL) == catalog.Origin(servedFrom):
		return catalog.KeySameOrigin
	default:
		return catalog.KeyOtherOrigin
	}
}

func isHTTPS(normalizedURL string) bool { return strings.HasPrefix(normalizedURL, "https://") }
