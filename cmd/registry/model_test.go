package main

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/vouchdex/vouchdex/internal/embed"
	"github.com/vouchdex/vouchdex/internal/embed/embedtest"
	rt "github.com/vouchdex/vouchdex/internal/registrytest"
)

func TestPullAndRemoveAModelBesideAServer(t *testing.T) {
	u := newUser(t)
	folder := embedtest.Folder(t, embedtest.Options{})
	files := http.StripPrefix("/acme/tiny/resolve/main", http.FileServer(http.Dir(folder)))
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer hf_secret" {
			t.Error("the hub did not get HF_TOKEN")
		}
		files.ServeHTTP(w, r)
	}))
	defer hub.Close()
	u.env = append(u.env, "HF_ENDPOINT="+hub.URL, "HF_TOKEN=hf_secret", "REGISTRY_DATA="+u.path("data"))
	u.serve("--offline", listening)

	u.expect(0, "model pull acme/tiny", "Installed acme/tiny: 64 dimensions")
	id := rt.Must(embed.Installed(u.path("data")))(t)
	u.expect(0, "model pull --offline --json "+folder, `"name": "tiny"`, `"id": "`+id+`"`)
	u.expect(1, "model pull --json", embed.DefaultModel, "no such model", `"code": "failed"`)
	u.expect(1, "model pull --offline acme/tiny", "--offline")
	u.expect(1, "model pull ./absent", "neither a folder nor")
	u.expect(0, "model remove", "Removed the model")
	u.expect(0, "model remove --json", `"removed": false`)
}
