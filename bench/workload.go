package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A workload has the flags that the comparisons of speed share.
type workload struct {
	Texts  string        `arg:"" type:"existingfile" help:"Real texts, one to a line, such as the summaries of software packages."`
	Agents []int         `default:"100000,1000000" help:"How many agents to make of them, for each run."`
	Keep   string        `type:"path" placeholder:"DIR" help:"Keep the loaded data here, and use what an earlier run kept."`
	Rounds int           `default:"3" help:"How many turns each engine takes."`
	Round  time.Duration `default:"3s" help:"How long a turn lasts."`
}

// Validate is called once the flags are parsed.
func (w *workload) Validate() error {
	if len(w.Agents) == 0 || slices.Min(w.Agents) < 1 || w.Rounds < 1 || w.Round <= 0 {
		return errors.New("--agents, --rounds and --round must be over zero")
	}
	return nil
}

// A dataset is some agents, and the folder in which engines keep them.
type dataset struct {
	*corpus
	size int
	dir  string
}

// eachDataset calls fn for each size. Unless the data is to be kept, it goes under scratch.
func (w *workload) eachDataset(scratch string, fn func(dataset) error) error {
	texts, err := readCorpus(w.Texts)
	if err != nil {
		return err
	}
	for _, size := range w.Agents {
		fmt.Printf("\n%d agents from %d texts; %d task sentences and %d keywords, half to warm up with and half to measure\n",
			size, len(texts.texts), len(texts.sentences), len(texts.keywords))
		dir := filepath.Join(cmp.Or(w.Keep, scratch), fmt.Sprintf("%d-%08x", size, texts.checksum))
		if err := os.MkdirAll(dir, passable); err != nil {
			return err
		}
		if err := fn(dataset{texts, size, dir}); err != nil {
			return err
		}
	}
	return nil
}

// passable lets OpenSearch's user through a folder to its own.
const passable = 0o711

// withFolder calls fn with a temporary folder.
func withFolder(fn func(dir string) error) error {
	dir, err := os.MkdirTemp("", "vouchdex-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.Chmod(dir, passable); err != nil {
		return err
	}
	return fn(dir)
}

// loadOnce has fill load an empty folder, unless an earlier run finished doing so.
func loadOnce(dir string, fill func() error) error {
	stamp := filepath.Join(dir, "loaded")
	if _, err := os.Stat(stamp); err == nil {
		return nil
	}
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		return err
	}
	if err := fill(); err != nil {
		return err
	}
	return os.WriteFile(stamp, nil, 0o600)
}
