package anp

import (
	"cmp"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
)

// A Page is one page of a host's list of agents.
type Page struct {
	// Items are the URLs of Agent Descriptions.
	Items []string
	// Next is the URL of the following page, if there is one.
	Next string
}

// IsPage reports whether a document is a collection page.
func IsPage(doc jsondoc.Value) bool { return hasType(doc, "CollectionPage") }

// ReadPage reads a collection page that was served from base.
func ReadPage(doc jsondoc.Value, base string) Page {
	doc, _ = protocol.Redact(doc, nil)
	page := Page{Next: protocol.Resolve(base, text(doc, "next"))}
	for _, item := range list(get(doc, "items")) {
		address := text(item, "id")
		if address == "" || isDID(address) {
			address = cmp.Or(text(item, "url"), item.Text())
		}
		if address != "" {
			page.Items = append(page.Items, protocol.Resolve(base, address))
		}
	}
	return page
}
