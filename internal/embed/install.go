package embed

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"
)

const (
	// maxWeightsBytes is three times BERT-large, and maxFileBytes several times
	// the largest tokenizer.
	maxWeightsBytes = 4 << 30
	maxFileBytes    = 64 << 20

	lockFile     = "lock"
	folderPrefix = "files-"
)

// A Source is where a model's files come from.
type Source struct {
	Name string
	// Open returns a file and its size, or -1 if that is unknown. For a file
	// that the model lacks, the error is [fs.ErrNotExist].
	Open func(ctx context.Context, file string) (io.ReadCloser, int64, error)
	// Digests, if set, names all the files to take, and the SHA-256 that each must have.
	Digests map[string]string
}

// Folder is the source for a model on this machine: a folder of its files, or a
// data folder in which it is installed.
func Folder(dir string) Source {
	absolute, _ := filepath.Abs(dir) // only for the name
	source := Source{Name: filepath.Base(absolute)}
	if m, err := readManifest(dir); err == nil {
		source.Name, source.Digests, dir = m.Name, m.Digests, filepath.Join(dir, modelsDir, m.Folder)
	}
	source.Open = func(_ context.Context, name string) (io.ReadCloser, int64, error) {
		path := filepath.Join(dir, name)
		info, err := os.Stat(path)
		if err != nil {
			return nil, 0, err
		}
		file, err := os.Open(path)
		return file, info.Size(), err
	}
	return source
}

// A Model describes what [Install] installed.
type Model struct {
	Name       string `json:"name"`
	ID         string `json:"id"`
	Dimensions int    `json:"dimensions"`
	MaxTokens  int    `json:"max_tokens"`
	// Folder holds its files.
	Folder string `json:"folder"`
}

// Install copies a model into a data folder, in place of any other, once it has
// loaded and embedded a text. Until then, and after a failure or a crash, [Open]
// gives the model that was there.
func Install(ctx context.Context, dataDir string, source Source) (installed Model, err error) {
	root := filepath.Join(dataDir, modelsDir)
	if err := os.MkdirAll(root, 0o700); err != nil {
		return Model{}, err
	}
	err = change(dataDir, func() error {
		dir, err := os.MkdirTemp(root, folderPrefix)
		if err != nil {
			return err
		}
		m := manifest{Name: source.Name, Folder: filepath.Base(dir), Digests: map[string]string{}}
		if err := m.fill(ctx, dir, source); err != nil {
			return fmt.Errorf("%s: %w", source.Name, err)
		}
		if installed, err = m.try(ctx, dir); err != nil {
			return fmt.Errorf("%s: %w", source.Name, err)
		}
		return m.publish(dir)
	})
	return installed, err
}

// Remove deletes the model of a data folder, even a damaged one, or returns [ErrNoModel].
func Remove(dataDir string) error {
	if _, err := readManifest(dataDir); errors.Is(err, ErrNoModel) {
		return err
	}
	return change(dataDir, func() error { return os.Remove(filepath.Join(dataDir, modelsDir, manifestFile)) })
}

// change runs an edit that no other process overlaps. Then it deletes every
// model but the installed one: the one replaced, and any left half made.
func change(dataDir string, edit func() error) error {
	root := filepath.Join(dataDir, modelsDir)
	lock := flock.New(filepath.Join(root, lockFile))
	if locked, err := lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return fmt.Errorf("another command is changing the model in %s: wait for it to end", dataDir)
	}
	defer lock.Close()
	err := edit()
	kept, readErr := readManifest(dataDir)
	if readErr != nil && !errors.Is(readErr, ErrNoModel) {
		return errors.Join(err, readErr)
	}
	entries, listErr := os.ReadDir(root)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), folderPrefix) && entry.Name() != kept.Folder {
			err = errors.Join(err, os.RemoveAll(filepath.Join(root, entry.Name())))
		}
	}
	return errors.Join(err, listErr)
}

// fill takes the weights last, and only if the other files describe a model that can run.
func (m manifest) fill(ctx context.Context, dir string, source Source) error {
	for _, file := range []string{configFile, modulesFile, poolingFile, lengthFile, promptsFile, tokenizerFile} {
		if err := m.take(ctx, dir, source, file, maxFileBytes); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	if _, err := describe(dir, m.Name); err != nil {
		return err
	}
	if err := m.take(ctx, dir, source, weightsFile, maxWeightsBytes); err != nil {
		return fmt.Errorf("%s: %w", weightsFile, err)
	}
	return nil
}

func (m manifest) take(ctx context.Context, dir string, source Source, file string, limit int64) error {
	want, pinned := source.Digests[file]
	if source.Digests != nil && !pinned {
		return nil
	}
	content, size, err := source.Open(ctx, file)
	if errors.Is(err, fs.ErrNotExist) && !pinned {
		return checkOptional(file)
	} else if err != nil {
		return err
	}
	defer content.Close()
	tooLarge := fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	if size > limit {
		return tooLarge
	}
	limited := &io.LimitedReader{R: content, N: limit + 1}
	switch m.Digests[file], err = save(filepath.Join(dir, file), limited); {
	case err != nil:
		return err
	case limited.N == 0:
		return tooLarge
	case pinned && m.Digests[file] != want:
		return fmt.Errorf("its SHA-256 is %s, and should be %s", m.Digests[file], want)
	default:
		return nil
	}
}

// save writes a file through to the disk, and returns its digest.
func save(path string, content io.Reader) (string, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	sum, err := digest(io.TeeReader(content, file))
	return sum, errors.Join(err, file.Sync(), file.Close())
}

func (m manifest) try(ctx context.Context, dir string) (Model, error) {
	model, err := load(dir, m.Name, m.id())
	if err != nil {
		return Model{}, err
	}
	defer model.weights.Close()
	_, err = model.Embed(ctx, Query, []string{"find an agent for this task"})
	return Model{Name: m.Name, ID: model.id, Dimensions: model.config.Hidden, MaxTokens: model.maxTokens, Folder: dir}, err
}

func (m manifest) publish(dir string) error {
	data, err := json.Marshal(m, json.Deterministic(true))
	if err != nil {
		return err
	}
	draft := filepath.Join(dir, manifestFile)
	if _, err := save(draft, bytes.NewReader(data)); err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(filepath.Dir(dir), manifestFile))
}
