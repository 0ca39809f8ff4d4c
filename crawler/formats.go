package crawler

import (
	"context"
	"errors"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
	"github.com/vouchdex/vouchdex/internal/protocol/a2a"
	"github.com/vouchdex/vouchdex/internal/protocol/acp"
	"github.com/vouchdex/vouchdex/internal/protocol/agui"
	"github.com/vouchdex/vouchdex/internal/protocol/anp"
	"github.com/vouchdex/vouchdex/internal/protocol/mcp"
	"github.com/vouchdex/vouchdex/verify"
)

// A format is a kind of descriptor.
type format struct {
	protocol.Reader
	// prove checks its signatures. It is nil where the format has none.
	prove func(v verify.Verifier, ctx context.Context, doc []byte, servedFrom string, now time.Time) verify.Proof
}

// formats are tried in order. ANP is first because only it names itself.
var formats = []format{
	{anp.Reader, verify.Verifier.Description},
	{a2a.Reader, verify.Verifier.Card},
	{mcp.CardReader, nil},
	{mcp.Reader, nil},
	{acp.Reader, nil},
	{agui.Reader, nil},
}

// A document is parsed JSON that may be a descriptor.
type document struct {
	raw   []byte
	value jsondoc.Value
	// ambiguity is set when the document repeats a member.
	ambiguity error
}

func parseDocument(raw []byte) (document, error) {
	value, err := jsondoc.Parse(raw)
	if !errors.Is(err, jsondoc.ErrDuplicate) {
		return document{raw: raw, value: value}, err
	}
	doc := document{raw: raw, ambiguity: err}
	doc.value, err = jsondoc.ParseAmbiguous(raw)
	return doc, err
}

// A descriptor is a document that a reader understood.
type descriptor struct {
	*protocol.Reading
	format format
	// raw is the document as it was served, credentials and all. A live MCP
	// server has none.
	raw []byte
}

// read returns the descriptor that the document is, or else why it cannot be
// listed. Relative URLs are resolved against base.
//
// Two parsers may see different agents in a document that repeats a member.
// If it is signed it is listed even so, for its signature to show as malformed.
func (doc document) read(base string) (*descriptor, catalog.Finding) {
	return doc.readAs(formats, base)
}

func (doc document) readAs(formats []format, base string) (*descriptor, catalog.Finding) {
	for _, f := range formats {
		if !f.Recognize(doc.value) {
			continue
		}
		reading := f.Read(doc.value, base)
		if doc.ambiguity != nil && !reading.Signed {
			return nil, duplicateMember.Saw("%v", doc.ambiguity)
		}
		return &descriptor{Reading: reading, format: f, raw: doc.raw}, catalog.Finding{}
	}
	return nil, notDescriptor.Saw("%s", describeStranger(doc.value))
}

// describeStranger says what a document is, when it is no descriptor.
func describeStranger(doc jsondoc.Value) string {
	switch {
	case doc.Kind() != jsondoc.Object:
		return "the document is " + doc.Kind().String() + ", not an object"
	case anp.IsPage(doc):
		return "this is an ANP collection page, which only links to descriptions: submit its URL"
	case doc.First("verificationMethod", "assertionMethod").Exists():
		return "this is a DID document, which describes keys and not an agent: submit its DID"
	case doc.First("openrpc", "openapi", "methods", "interface").Exists():
		return "this is an interface definition, which is read through the description that links to it"
	case protocol.Text(doc.Get("name")) == "":
		return "the document has no name"
	default:
		return "the document has a name, but not an A2A card's skills or interfaces, an ANP agent's type, an MCP server's packages, remotes or tools, or an ACP agent's content types"
	}
}
