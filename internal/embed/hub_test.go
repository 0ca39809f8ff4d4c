package embed_test

import (
	"net/http"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vouchdex/vouchdex/internal/embed"
	"github.com/vouchdex/vouchdex/internal/embed/embedtest"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
)

func pull(t *testing.T, name string, hosts fetchtest.Hosts) (embed.Model, error) {
	source, err := embed.Hub{URL: "https://hub.example/", Token: "hf_secret\n"}.Source(name, fetchtest.New(t, hosts))
	if err != nil {
		return embed.Model{}, err
	}
	return embed.Install(t.Context(), t.TempDir(), source)
}

// Hugging Face redirects a small file within its origin, and a large one to a CDN.
func TestPullTakesOneCommitAndKeepsTheTokenFromTheCDN(t *testing.T) {
	folder, commit := embedtest.Folder(t, embedtest.Options{}), strings.Repeat("c", 40)
	serve := func(w http.ResponseWriter, r *http.Request, file string) {
		w.Header().Set("X-Repo-Commit", commit)
		http.ServeFile(w, r, filepath.Join(folder, file))
	}
	model, err := pull(t, "acme/tiny", fetchtest.Hosts{
		"hub.example": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			file, pinned := strings.CutPrefix(r.URL.Path, "/acme/tiny/resolve/"+commit+"/")
			switch {
			case r.Header.Get("Authorization") != "Bearer hf_secret":
				w.WriteHeader(http.StatusUnauthorized)
			case r.URL.Path == "/acme/tiny/resolve/main/config.json":
				http.Redirect(w, r, "/acme/tiny/resolve/"+commit+"/config.json", http.StatusTemporaryRedirect)
			case !pinned:
				t.Errorf("%s is not of the commit", r.URL.Path)
			case file == "model.safetensors":
				http.Redirect(w, r, "https://cdn.example/"+file, http.StatusFound)
			default:
				serve(w, r, file)
			}
		}),
		"cdn.example": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "" {
				t.Error("the CDN got the token")
			}
			serve(w, r, path.Base(r.URL.Path))
		}),
	})
	check(t, err)
	if model.Name != "acme/tiny" || model.ID != openFolder(t, folder).ID() || model.Dimensions != embedtest.Dimensions {
		t.Errorf("got %+v", model)
	}
}

func TestPullFailures(t *testing.T) {
	for _, c := range []struct {
		name, length, body string
		status             int
		want               string
	}{
		{embed.DefaultModel, "2", "{}", 200, "config.json: its SHA-256 is 44136fa3"},
		{"acme/absent", "0", "", 404, "no such model"},
		{"acme/private", "0", "", 401, "HF_TOKEN"},
		{"acme/broken", "0", "", 500, "HTTP 500"},
		{"acme/cut", "100", "{", 200, "closed the connection"},
		{"acme/huge", "99999999999", "{", 200, "larger than the limit"},
		{"../up", "0", "", 200, "neither a folder nor a model's name"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := pull(t, c.name, fetchtest.Hosts{"hub.example": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Length", c.length)
				w.WriteHeader(c.status)
				_, _ = w.Write([]byte(c.body))
			})})
			failsWith(t, err, c.want)
		})
	}
}
