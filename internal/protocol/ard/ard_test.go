package ard_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/vouchdex/vouchdex/internal/protocol/ard"
	"github.com/vouchdex/vouchdex/internal/protocol/protocoltest"
)

func TestKinds(t *testing.T) {
	for mediaType, want := range map[string]ard.Kind{
		"application/mcp-server+json": ard.MCP, "Application/MCP-Server-Card+JSON; v=1": ard.MCP,
		"application/ai-catalog": ard.Catalog, "application/vnd.ag-ui+json": ard.AGUI,
		"application/ag-ui-client+json": ard.Other, "application/ai-registry+json": ard.Other, "text/markdown": ard.Other,
	} {
		protocoltest.Equal(t, mediaType, ard.ReadEntry(protocoltest.Parse(t, `{"type":"`+mediaType+`"}`), "").Kind, want)
	}
}

func TestOtherListsOfEntriesAreNoCatalogs(t *testing.T) {
	for _, doc := range []string{`{"entries":[{"title":"A post"}]}`, `{"entries":[],"total":0}`, `{"specVersion":"1.0"}`} {
		protocoltest.Equal(t, doc, ard.IsCatalog(protocoltest.Parse(t, doc)), false)
	}
}

func TestInlineDepth(t *testing.T) {
	const level = `{"specVersion":"1.0","entries":[{"identifier":"a"},{"data":`
	entries, err := ard.Entries(protocoltest.Parse(t, strings.Repeat(level, 9)+"1"+strings.Repeat("}]}", 9)), 0)
	if len(entries) != ard.MaxDepth+1 || !errors.Is(err, ard.ErrTooDeep) {
		t.Errorf("got %d entries and %v", len(entries), err)
	}
}

func TestLinksOfAPage(t *testing.T) {
	page := ard.ReadPage(nil, []byte(`<!-- <link rel=ard href=no> --><script>"<link rel=ard href=no>"</script>
		<base href="/v2/"><link rel=card href=no><link href="a.json?x=1&amp;token=hunter2" rel=ard /><link rel=ard`), protocoltest.Base)
	protocoltest.Equal(t, "catalogs", page.Catalogs, []string{"https://agent.example/v2/a.json?x=1&token={token}"})
}

func FuzzReadPage(f *testing.F) {
	f.Add(`<a>; rel=ard`, `<script type="application/ld+json">{"entries":[{"identifier":"a","type":"application/a2a","data":{},"trustManifest":{"signature":"x"}}]}</script>`)
	f.Fuzz(func(_ *testing.T, link, body string) {
		ard.Read(ard.ReadPage(http.Header{"Link": {link}}, []byte(body), protocoltest.Base).Entries, protocoltest.Base)
	})
}
