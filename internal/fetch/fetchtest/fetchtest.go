// Package fetchtest gives tests named HTTPS hosts and a client that reaches
// them, and nothing else.
package fetchtest

import (
	"net/http"
	"testing"

	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/loopback"
)

// Hosts maps names such as agent.example to their handlers.
type Hosts = map[string]http.Handler

// New serves the hosts until the test ends, and returns a client for them.
func New(t testing.TB, hosts Hosts) *fetch.Client {
	t.Helper()
	return Client(t, Serve(t, hosts).Options())
}

// Serve is the first half of [New], for a test that changes the hosts or the
// client's options.
func Serve(t testing.TB, hosts Hosts) *loopback.Network {
	t.Helper()
	network, err := loopback.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { network.Close() })
	for name, handler := range hosts {
		network.Handle(name, handler)
	}
	return network
}

// Client is the second half of [New].
func Client(t testing.TB, options fetch.Options) *fetch.Client {
	t.Helper()
	client, err := fetch.New(options)
	if err != nil {
		t.Fatal(err)
	}
	return client
}
