package mcp_test

import (
	"testing"

	"github.com/vouchdex/vouchdex/internal/protocol/mcp"
	"github.com/vouchdex/vouchdex/internal/protocol/protocoltest"
)

func TestCardEndpoints(t *testing.T) {
	for members, want := range map[string][]string{
		`"transport":"sse","serverUrl":"/s"`:                                      {"sse https://agent.example/s"},
		`"transports":[{"type":"stdio"},{"type":"sse","url":"/s"}],"url":"/home"`: {"sse https://agent.example/s"},
		`"transport":"http","serverUrl":"/m"`:                                     {"streamable-http https://agent.example/m"},
		`"transport":"stdio","url":"https://code.example/a"`:                      nil,
		`"endpoints":{"mcp":"/m","pro":"https://pay.example/"}`:                   {"streamable-http https://agent.example/m"},
		`"endpoints":[{"type":"streamable_http","url":"/m"}]`:                     {"streamable-http https://agent.example/m"},
	} {
		var got []string
		for _, e := range protocoltest.Read(t, mcp.CardReader, `{"serverInfo":{"name":"A"},`+members+`}`).Profile.Endpoints {
			got = append(got, e.Binding+" "+e.URL)
		}
		protocoltest.Equal(t, members, got, want)
	}
}

func TestWhatIsNoCard(t *testing.T) {
	for _, doc := range []string{
		`{"name":"weather-mcp","version":"1.0.0","main":"index.js"}`, `{"mcpServers":{"a":{"url":"/mcp"}}}`,
		`{"name":"a.b/c","version":"1","packages":[{}],"tools":[]}`, `{"name":"Shop","url":"https://shop.example"}`,
	} {
		protocoltest.Equal(t, doc, mcp.CardReader.Recognize(protocoltest.Parse(t, doc)), false)
	}
}

func TestCardIsStable(t *testing.T) {
	protocoltest.CheckStable(t, mcp.CardReader, `{"serverInfo":{"name":"A","version":"1"},"transport":{"type":"sse","endpoint":"/s"},
		"endpoints":{"mcp":"/m","sse":"/t"},"capabilities":{"tools":{"a":{"description":"A."},"b":{"description":"B."}}},
		"authentication":{"required":true,"schemes":["bearer","oauth2"]},"resources":[{"name":"r","uri":"ui://r"}],"keywords":["k"]}`)
}
