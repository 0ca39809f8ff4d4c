package crawler

import (
	"bytes"
	"fmt"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol/acp"
	"github.com/vouchdex/vouchdex/internal/protocol/ard"
)

// parts emits the entries of a catalog or the manifests in an ACP server's
// list, and reports whether the document is one of those.
func (s *splitter) parts(source string, data []byte) bool {
	if !bytes.Contains(data, []byte(`"entries"`)) && !bytes.Contains(data, []byte(`"agents"`)) {
		return false
	}
	doc, err := jsondoc.Parse(data)
	if err != nil {
		return false // reading it as a descriptor will say why
	}
	parts, isList := acp.List(doc)
	if ard.IsCatalog(doc) {
		parts, err = ard.Entries(doc, 0)
	} else if !isList || len(parts) == 0 {
		return false
	}
	if err != nil {
		s.fail(source, err)
	}
	for i, part := range parts {
		s.descriptor(fmt.Sprint(source, "#", i+1), part.JSON())
	}
	return true
}
