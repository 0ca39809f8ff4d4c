package demo

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"github.com/vouchdex/vouchdex/internal/loopback"
)

//go:embed all:hosts
var hosts embed.FS

// A site is a host being set up. Its files change only until it is served.
type site struct {
	*http.ServeMux
	network *loopback.Network
	host    string
	// files are keyed by the path of their URL.
	files map[string][]byte
}

// A step adds one behaviour to a site.
type step func(*site) error

func (sample sample) serve(network *loopback.Network) (http.Handler, error) {
	s := &site{ServeMux: http.NewServeMux(), network: network, host: sample.host, files: map[string][]byte{}}
	for _, step := range append([]step{loadFiles}, sample.steps...) {
		if err := step(s); err != nil {
			return nil, err
		}
	}
	s.HandleFunc("/", s.serveFile)
	network.Handle(s.host, s)
	return s, nil
}

func (s *site) serveFile(w http.ResponseWriter, r *http.Request) {
	content, ok := s.files[r.URL.Path]
	if !ok {
		http.NotFound(w, r)
		return
	}
	http.ServeContent(w, r, r.URL.Path, time.Time{}, bytes.NewReader(content))
}

// loadFiles reads the host's folder, if it has one.
func loadFiles(s *site) error {
	folder := "hosts/" + s.host
	return fs.WalkDir(hosts, folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			s.files[strings.TrimPrefix(name, folder)], err = hosts.ReadFile(name)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

// edit replaces the first occurrence of a text in a file.
func edit(file, old, replacement string) step {
	return func(s *site) error {
		if !bytes.Contains(s.files[file], []byte(old)) {
			return fmt.Errorf("%s has no %s to replace", file, old)
		}
		s.files[file] = bytes.Replace(s.files[file], []byte(old), []byte(replacement), 1)
		return nil
	}
}

// put adds a file.
func put(file string, content []byte) step {
	return func(s *site) error {
		s.files[file] = content
		return nil
	}
}

// at sets up another host, which no target names.
func at(host string, steps ...step) step {
	return func(s *site) error {
		_, err := sample{host: host, steps: steps}.serve(s.network)
		return err
	}
}

// refuse adds a host that refuses connections.
func refuse(host string) step {
	return func(s *site) error {
		s.network.Refuse(host)
		return nil
	}
}

// gate asks every caller of an endpoint to sign in.
func gate(path string) step {
	return func(s *site) error {
		s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "sign in first", http.StatusUnauthorized)
		})
		return nil
	}
}
