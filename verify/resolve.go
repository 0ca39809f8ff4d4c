package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vouchdex/vouchdex/verify/did"
)

// maxRotations is a new key every month for over two years. Each is a fetch.
const maxRotations = 32

// ErrDeactivated means that a DID is retired and has no successor.
var ErrDeactivated = errors.New("the DID is deactivated")

// A Memory is what an earlier resolution showed of a DID.
type Memory struct {
	// Document is the last copy seen while the DID was active, from
	// [did.Document.JSON]. Without it no recovery key can be believed.
	Document []byte
	// Successor is the DID that it was proved to have rotated to, if it has.
	// A DID may never change that, nor come back.
	Successor string
}

// A Resolution is an active DID document, and the rotations that led to it.
type Resolution struct {
	*did.Document
	// Hops is empty when the DID asked for is itself active.
	Hops []Hop
}

// A Hop is one rotation.
type Hop struct {
	From      string        `json:"from"`
	To        string        `json:"to"`
	Assurance did.Assurance `json:"assurance"`
}

// ResolveDID returns the checked document of a DID or, when that has rotated,
// of its latest successor.
func (v Verifier) ResolveDID(ctx context.Context, text string) (*Resolution, error) {
	var hops []Hop
	for len(hops) <= maxRotations {
		id, err := did.Parse(text)
		if err != nil {
			return nil, err
		}
		doc, err := v.document(ctx, id)
		if err != nil {
			return nil, err
		}
		if !doc.Deactivated {
			return &Resolution{Document: doc, Hops: hops}, nil
		}
		hop, err := v.hop(id, doc)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", id, err)
		}
		hops = append(hops, hop)
		if slices.ContainsFunc(hops, func(h Hop) bool { return h.From == hop.To }) {
			return nil, fmt.Errorf("the successors of %s run in a circle", hops[0].From)
		}
		text = hop.To
	}
	return nil, fmt.Errorf("%s has more than %d successors", hops[0].From, maxRotations)
}

func (v Verifier) hop(id did.DID, retired *did.Document) (Hop, error) {
	if retired.Successor == "" {
		return Hop{}, ErrDeactivated
	}
	earlier, _ := did.Read(id, v.recall(id).Document) // with none, a recovery key is just unverified
	assurance, err := retired.Succession(earlier)
	if err != nil {
		return Hop{}, err
	}
	// A hop is only returned with the whole chain, which stays on one origin.
	if !retired.HasProof() {
		assurance = did.ProviderAsserted
	}
	return Hop{From: retired.ID, To: retired.Successor, Assurance: assurance}, nil
}

func (v Verifier) recall(id did.DID) Memory {
	if v.Recall == nil {
		return Memory{}
	}
	return v.Recall(id.String())
}

// document returns a DID's own document, active or not.
func (v Verifier) document(ctx context.Context, id did.DID) (*did.Document, error) {
	if id.URL == "" {
		return did.SelfContained(id)
	}
	data, err := v.get(ctx, id.URL)
	if err != nil {
		return nil, err
	}
	doc, err := did.Read(id, data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", id.URL, err)
	}
	if known := v.recall(id).Successor; known != "" && (!doc.Deactivated || doc.Successor != known) {
		return nil, fmt.Errorf("%s rotated to %s, but its document no longer says so", id, known)
	}
	return doc, nil
}

// documentOfKey is document for the DID in a key's id.
func (v Verifier) documentOfKey(ctx context.Context, keyID string) (*did.Document, error) {
	id, err := did.OfKey(keyID)
	if err != nil {
		return nil, err
	}
	return v.document(ctx, id)
}
