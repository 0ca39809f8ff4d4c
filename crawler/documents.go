package crawler

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/verify"
)

// maxKeyDocument is a hundred times a real key set or DID document.
const maxKeyDocument = 512 << 10

// documents fetches keys, DID documents and handles for package verify.
type documents struct {
	visit        *visit
	allowPrivate bool
	// dids are those whose documents were read.
	dids []string
	// credentialed means that some document was read with the credential.
	credentialed bool
}

// Documents returns a source of keys and DID documents for one check that is
// no part of a visit, such as that of a signed request.
func (c *Crawler) Documents(allowPrivate bool) verify.Documents {
	return &documents{visit: c.newVisit("", nil), allowPrivate: allowPrivate}
}

// Get follows no redirect to another origin, which would let a host pass off
// another's keys as its own. Once a public host has answered, what is asked for
// next may be its choice, so network.allow no longer applies.
func (d *documents) Get(ctx context.Context, url string) ([]byte, error) {
	response, err := d.visit.get(ctx, place{url, d.allowPrivate}, forKeys)
	if err != nil {
		if outcomeOfError(err) != Unreachable {
			return nil, fmt.Errorf("%w: %w", verify.ErrNotFound, err) // waiting will not help
		}
		return nil, err
	}
	d.allowPrivate = d.allowPrivate && response.Private
	d.credentialed = d.credentialed || response.credentialed
	switch {
	case response.OK():
		return response.Body, nil
	case outcomeOfStatus(response.Status) == Unreachable:
		return nil, statusError(response.Status)
	default:
		return nil, fmt.Errorf("%w: %w", verify.ErrNotFound, statusError(response.Status))
	}
}

// A didNote is a [verify.Memory].
type didNote struct {
	Document  []byte `json:"document,omitempty"`
	Successor string `json:"successor,omitempty"`
	// Renewed makes the note differ now and then, so that it is stored again.
	Renewed time.Time `json:"renewed"`
}

const didRenewal = 30 * day

// verifier returns one that fetches through d, and knows what earlier visits
// saw of a DID. Call [documents.remember] after using it.
func (d *documents) verifier(ctx context.Context) verify.Verifier {
	return verify.Verifier{Documents: d, Pins: d.visit.Pins, Recall: func(did string) verify.Memory {
		d.dids = append(d.dids, did)
		known := d.recall(ctx, did)
		return verify.Memory{Document: known.Document, Successor: known.Successor}
	}}
}

func (d *documents) recall(ctx context.Context, did string) (known didNote) {
	d.visit.notes.recall(ctx, didNotes, did, &known)
	return known
}

// remember notes the document of each DID that was read, and any rotation that
// was proved. An active DID costs no further request.
func (d *documents) remember(ctx context.Context) {
	v := d.visit
	for _, did := range d.dids {
		if v.resolved[did] {
			continue
		}
		v.resolved[did] = true
		resolution, err := d.verifier(ctx).ResolveDID(ctx, did)
		if err != nil || d.credentialed || holdsCredential(jsondoc.NewString(string(resolution.JSON()))) {
			continue
		}
		renewed := v.now().UTC().Truncate(didRenewal)
		for _, hop := range resolution.Hops {
			if hop.Assurance.CarriesHistory() {
				v.notes.write(didNotes, hop.From, didNote{Document: d.recall(ctx, hop.From).Document, Successor: hop.To, Renewed: renewed})
			}
		}
		v.notes.write(didNotes, resolution.ID, didNote{Document: resolution.JSON(), Renewed: renewed})
	}
}

// statusError is an HTTP answer that is not a success.
type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(s), http.StatusText(int(s)))
}
