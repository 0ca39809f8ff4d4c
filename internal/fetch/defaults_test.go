package fetch

import "testing"

// These two defaults are fixed when a process first uses them, so no request
// made in a test could show them.
func TestNoLoggerAndNoProxyFromTheEnvironment(t *testing.T) {
	client, err := New(Options{Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	for _, pool := range client.pools {
		if pool.Logger != nil {
			t.Error("a logger would print URLs with their queries")
		}
		if pool.HTTPClient.Transport.(transport).base.Proxy != nil {
			t.Error("a proxy is used though network.proxy names none")
		}
	}
}
