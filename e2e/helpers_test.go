package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	rt "github.com/vouchdex/vouchdex/internal/registrytest"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%s is %.500q, want it to contain %q", what, got, want)
	}
}

type answer struct {
	status int
	header http.Header
	body   string
}

// send makes a request by hand. headers are names and values in turn.
func send(t *testing.T, r *rt.Registry, method, path, body string, headers ...string) answer {
	t.Helper()
	request := rt.Must(http.NewRequestWithContext(t.Context(), method, r.URL+path, strings.NewReader(body)))(t)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := r.HTTP.Do(request)
	rt.Check(t, err)
	defer response.Body.Close()
	return answer{response.StatusCode, response.Header, string(rt.Must(io.ReadAll(response.Body))(t))}
}

var asAdmin = []string{"Authorization", "Bearer " + rt.AdminToken}
