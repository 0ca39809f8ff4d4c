package anp_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/protocol"
	"github.com/vouchdex/vouchdex/internal/protocol/anp"
	pt "github.com/vouchdex/vouchdex/internal/protocol/protocoltest"
	"github.com/vouchdex/vouchdex/internal/sharedtest"
)

var shapes = strings.NewReplacer(
	"COMMON", `"name":"Inn","description":"Books rooms.","owner":{"name":"Inns","@id":"https://inns.example"}`,
	"SCHEMES", `{"sc":{"scheme":"didwba","in":"header","name":"Authorization"}}`,
	"INTERFACES", `[{"@type":"ad:BookingInterface","protocol":"YAML","url":"book.yaml","description":"Booking.","humanAuthorization":true}]`,
	"GOODS", `[{"name":"Suite","url":"/suite.json"}]`,
)

func TestThreeShapesGiveOneProfile(t *testing.T) {
	want := catalog.Profile{
		Name: "Inn", Description: "Books rooms.", DID: "did:wba:agent.example",
		Provider:       catalog.Provider{Name: "Inns", URL: "https://inns.example"},
		Endpoints:      []catalog.Endpoint{{URL: "https://agent.example/docs/book.yaml", Binding: "yaml"}},
		Skills:         []catalog.Skill{{ID: "BookingInterface", Name: "BookingInterface", Description: "Booking."}},
		Resources:      []catalog.Resource{{Name: "Suite", URL: "https://agent.example/suite.json"}},
		Capabilities:   []string{"human-authorization"},
		Authentication: []catalog.Authentication{{Name: "sc", Type: catalog.AuthDID, In: "header", Parameter: "Authorization", Required: true}},
	}
	for _, doc := range []string{
		`{"@type":"ad:AgentDescription","@id":"https://inn.example/ad","did":"did:wba:agent.example",COMMON,
			"ad:securityDefinitions":SCHEMES,"ad:security":"sc","ad:interfaces":INTERFACES,"products":GOODS}`,
		`{"protocolType":"ANP","protocolVersion":"1.1","type":"AgentDescription","url":"https://inn.example/ad","did":"did:wba:agent.example",COMMON,
			"securityDefinitions":SCHEMES,"security":"sc","interfaces":INTERFACES,"Infomations":GOODS}`,
		`{"protocolType":"ANP","type":"Product","url":"https://inn.example/ad","identifier":"did:wba:agent.example",COMMON,
			"created":"2026-01-01T00:00:00Z","security":SCHEMES,"interfaces":INTERFACES,"informations":GOODS}`,
	} {
		r := pt.Read(t, anp.Reader, shapes.Replace(doc))
		pt.Equal(t, doc, r.Profile, want)
		pt.Equal(t, "key and findings", append(pt.Codes(r), r.Key), []string{"https://inn.example/ad"})
		pt.Equal(t, "links", r.Links, []protocol.Link{{URL: want.Endpoints[0].URL, StandIn: "BookingInterface"}})
		pt.CheckStable(t, anp.Reader, shapes.Replace(doc))
	}
}

func TestGoodsAreNotAgents(t *testing.T) {
	for _, doc := range []string{
		`{"protocolType":"ANP","type":"Product","name":"Suite","identifier":"suite-1"}`,
		`{"@type":"HotelRoom","name":"Suite"}`,
		`{"@type":"ad:AgentDescription"}`,
		`{"id":"did:wba:agent.example","verificationMethod":[]}`,
	} {
		pt.Equal(t, doc, anp.Reader.Recognize(pt.Parse(t, doc)), false)
	}
}

func withInterfaces(t *testing.T, interfaces string) *protocol.Reading {
	return pt.Read(t, anp.Reader, `{"type":"AgentDescription","name":"Inn","description":"","interfaces":[`+interfaces+`]}`)
}

func TestOnlyDefinitionsAreLinks(t *testing.T) {
	r := withInterfaces(t, `{"protocol":"HTTP","url":"/buy"},{"type":"MetaProtocolInterface","protocol":"JSON-RPC 2.0","url":"/negotiate"}`)
	pt.Equal(t, "links", r.Links, nil)
	pt.Equal(t, "capabilities", r.Profile.Capabilities, []string{"meta-protocol"})
}

func TestDefinitions(t *testing.T) {
	want := []catalog.Skill{{
		ID: "book", Name: "book", Description: "Book\nHolds a room.",
		InputSchema: []byte(`{"properties":{"city":{"description":"Where","type":"string"}},"required":["city"],"type":"object"}`),
	}}
	const openRPC = `{"methods":[{"name":"book","summary":"Book","description":"Holds a room.",
		"params":[{"name":"city","description":"Where","required":true,"schema":{"type":"string"}}]}]}`
	for _, definition := range []string{
		"\uFEFF" + openRPC,
		`{"tools":[{"name":"book","description":"Book\nHolds a room.","inputSchema":` + string(want[0].InputSchema) + `}]}`,
		"interface:\r\n  endpoints:\r\n  - {name: book, summary: Book, description: Holds a room., parameters: [{name: city, type: string, required: true, description: Where}]}",
		"paths:\n  /b:\n    post: {operationId: book, summary: Book, description: Holds a room., requestBody: {content: {application/json: {schema: " + string(want[0].InputSchema) + "}}}}",
	} {
		r := withInterfaces(t, `{"protocol":"openrpc","url":"api"}`)
		if err := anp.AddDefinition(r, r.Links[0], []byte(definition)); err != nil {
			t.Fatal(err)
		}
		pt.Equal(t, definition, r.Profile.Skills, want)
	}
	for _, member := range []string{"content", "definition"} {
		pt.Equal(t, member, withInterfaces(t, `{"protocol":"openrpc","`+member+`":`+openRPC+`}`).Profile.Skills, want)
	}
}

func TestPublicDefinitions(t *testing.T) {
	names, _ := filepath.Glob(sharedtest.Path(t, "anp", "docs", "interfaces", "*"))
	var failed []string
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if anp.AddDefinition(new(protocol.Reading), protocol.Link{}, data) != nil {
			failed = append(failed, filepath.Base(name))
		}
	}
	pt.Equal(t, "definitions that give no skill", failed, []string{"examples-booking.yaml"}) // it is not valid YAML
}

func TestReadPage(t *testing.T) {
	page := pt.Parse(t, `{"@context":["x"],"@type":"CollectionPage","next":"?page=2","items":[
		{"@id":"https://b.example/ad.json"},{"url":"inn/ad.json"},{"@id":"did:wba:c.example","url":"/c.json"},{"name":"nowhere"}]}`)
	pt.Equal(t, "recognised", anp.IsPage(page), true)
	pt.Equal(t, "page", anp.ReadPage(page, pt.Base), anp.Page{
		Items: []string{"https://b.example/ad.json", "https://agent.example/docs/inn/ad.json", "https://agent.example/c.json"},
		Next:  pt.Base + "?page=2",
	})
}
