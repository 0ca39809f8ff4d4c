package ard

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/tomnomnom/linkheader"
	"golang.org/x/net/html"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
)

// maxLinks is generous: a page names one catalog under each of two relations.
const maxLinks = 10

// A Page is what a web page and its headers say of a site's agents.
type Page struct {
	// Catalogs are the URLs that it links to.
	Catalogs []string
	// Entries are those in its JSON-LD, for [Read].
	Entries []jsondoc.Value
}

// ReadPage reads a page that was served from base. It may be cut short.
func ReadPage(header http.Header, body []byte, base string) Page {
	var page Page
	for _, link := range linkheader.ParseMultiple(header.Values("Link")) {
		page.addLink(link.Rel, link.URL, base)
	}
	if len(body) == 0 {
		return page
	}
	tokens := html.NewTokenizer(bytes.NewReader(body))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind != html.StartTagToken && kind != html.SelfClosingTagToken {
			continue
		}
		switch name, _ := tokens.TagName(); string(name) {
		case "base":
			base = cmp.Or(protocol.Resolve(base, attributes(tokens)["href"]), base)
		case "link":
			link := attributes(tokens)
			page.addLink(link["rel"], link["href"], base)
		case "script":
			if strings.EqualFold(attributes(tokens)["type"], "application/ld+json") && tokens.Next() == html.TextToken {
				doc, _ := jsondoc.Parse(tokens.Text()) // most JSON-LD is for others, and its faults are not ours to report
				page.addEntries(doc)
			}
		}
	}
	return page
}

func attributes(tokens *html.Tokenizer) map[string]string {
	all := map[string]string{}
	for more := true; more; {
		var name, value []byte
		name, value, more = tokens.TagAttr()
		all[string(name)] = strings.TrimSpace(string(value))
	}
	return all
}

func (p *Page) addLink(rel, href, base string) {
	relations := strings.Fields(strings.ToLower(rel))
	if href != "" && len(p.Catalogs) < maxLinks && (slices.Contains(relations, "ard") || slices.Contains(relations, "ai-catalog")) {
		p.Catalogs = append(p.Catalogs, protocol.RedactURLs(protocol.Resolve(base, href)))
	}
}

func (p *Page) addEntries(doc jsondoc.Value) {
	for _, node := range doc.OneOrMany() {
		switch {
		case IsCatalog(node):
			entries, _ := Entries(node, 0)
			p.Entries = append(p.Entries, entries...)
		case IsEntry(node):
			p.Entries = append(p.Entries, node)
		default:
			p.addEntries(node.Get("@graph"))
		}
	}
}
