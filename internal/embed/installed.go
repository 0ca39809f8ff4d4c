package embed

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
)

// ErrNoModel says that a data folder has no model.
var ErrNoModel = errors.New(`no model is installed: run "registry model pull"`)

// A data folder keeps its model in a folder of its own under modelsDir. The
// manifest beside it names that folder, so one rename replaces the model.
const (
	modelsDir    = "models"
	manifestFile = "installed.json"
)

// encoderVersion is part of every local model's ID. Raise it with any change to
// this tree that gives the same files other vectors.
const encoderVersion = "1"

type manifest struct {
	Name   string `json:"name"`
	Folder string `json:"folder"`
	// Digests has the SHA-256 of each file.
	Digests map[string]string `json:"sha256"`
}

func (m manifest) id() string {
	implied := impliedPrompts(m.Name)
	parts := []string{encoderVersion, implied[Query], implied[Passage]}
	for _, file := range slices.Sorted(maps.Keys(m.Digests)) {
		parts = append(parts, file, m.Digests[file])
	}
	return fingerprint(parts...)
}

func readManifest(dataDir string) (m manifest, err error) {
	path := filepath.Join(dataDir, modelsDir, manifestFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return m, ErrNoModel
	} else if err != nil {
		return m, err
	}
	if json.Unmarshal(data, &m) != nil || !filepath.IsLocal(m.Folder) || m.Digests[weightsFile] == "" {
		return m, fmt.Errorf(`%s is damaged: run "registry model pull" again`, path)
	}
	return m, nil
}

// Installed returns the ID that [Open]'s embedder would have, or [ErrNoModel].
// It reads one small file.
func Installed(dataDir string) (id string, err error) {
	m, err := readManifest(dataDir)
	if err != nil {
		return "", err
	}
	return m.id(), nil
}

// Open checks and loads the model of a data folder, or returns [ErrNoModel].
// The embedder needs no closing, and outlives the model's removal or replacement.
func Open(dataDir string) (Embedder, error) {
	m, err := readManifest(dataDir)
	if err != nil {
		return nil, err
	}
	model, err := m.open(filepath.Join(dataDir, modelsDir, m.Folder))
	// Another process may have been deleting the files as they were read.
	if now, _ := readManifest(dataDir); now.Folder != m.Folder {
		return Open(dataDir)
	}
	if err != nil {
		return nil, fmt.Errorf(`the model %s cannot be used: %w; run "registry model pull" again`, m.Name, err)
	}
	return model, nil
}

func (m manifest) open(dir string) (*local, error) {
	for name, want := range m.Digests {
		file, err := os.Open(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		got, err := digest(file)
		file.Close()
		if err != nil {
			return nil, err
		}
		if got != want {
			return nil, fmt.Errorf("%s has changed since it was installed", name)
		}
	}
	return load(dir, m.Name, m.id())
}

func digest(content io.Reader) (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, content)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}
