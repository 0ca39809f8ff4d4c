package demo

// A sample is a host, and the steps that turn its files into an agent.
type sample struct {
	host string
	// target is what to submit, where that is not the bare host.
	target string
	steps  []step
}

var samples = []sample{
	// A2A
	{host: "currency.example", steps: []step{a2aServer, signCard("ES256")}},
	{host: "flights.example", steps: []step{a2aServer, signCard("EdDSA")}},
	{host: "recipes.example", steps: []step{a2aServer}},
	{host: "payroll.example", steps: []step{signCard("ES256"), gate(a2aPath)}},
	// An SDK adds the old "url" member after signing, which leaves it uncovered.
	{host: "translate.example", steps: []step{
		a2aServer, signCard("ES256"), edit(cardFile, `"version"`, `"url":"https://translate.example/a2a","version"`),
	}},
	// Someone has repointed the endpoint of a signed card.
	{host: "invoices.example", steps: []step{
		signCard("ES256"), edit(cardFile, "https://invoices.example/", "https://impostor.example/"), at("impostor.example", a2aServer),
	}},
	{host: "contracts.example", steps: []step{a2aServer, signCardWithKeyOf("keys.example", "ES256")}},
	// Two dead agents: a card outlives its endpoint, and a host refuses connections.
	{host: "parcels.example"},
	{host: "taxis.example", steps: []step{refuse("api.taxis.example")}},
	// Cards of versions 0.1 and 0.3.
	{host: "dictionary.example", steps: []step{oldA2AServer}},
	{host: "review.example", steps: []step{oldA2AServer}},

	// ANP
	{host: "hotel.example", target: "did:wba:hotel.example", steps: []step{anpServer, signDescription}},
	{host: "trains.example", steps: []step{anpServer, signDescription}},
	{host: "concerts.example", steps: []step{
		anpServer, signDescription, edit(descriptionFile, "Sells tickets", "The official seller of tickets"),
	}},
	// Two agents, on two pages of a collection: one has OpenRPC, the other YAML.
	{host: "market.example", steps: []step{anpServer}},
	{host: "chaguan.example", steps: []step{anpServer}},

	// MCP
	{host: "weather.example", target: "https://weather.example/server.json", steps: []step{mcpServer(stateless)}},
	{host: "maps.example", target: "https://maps.example/mcp", steps: []step{mcpServer(withSessions)}},
	{host: "warehouse.example", target: "https://warehouse.example/server.json", steps: []step{mcpServer(oldSSE)}},
	{host: "calendar.example", target: "https://calendar.example/server.json", steps: []step{gate(mcpPath)}},
	// A tool's description hides instructions for the model that reads it.
	{host: "notes.example", target: "https://notes.example/server.json", steps: []step{mcpServer(stateless)}},
}
