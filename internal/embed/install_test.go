package embed_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vouchdex/vouchdex/internal/embed"
	"github.com/vouchdex/vouchdex/internal/embed/embedtest"
)

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	path := filepath.Join(dir, name)
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(content), 0o600))
}

// holds checks that a data folder has this model, and the files of no other.
func holds(t *testing.T, dataDir string, want embed.Model) {
	t.Helper()
	id, err := embed.Installed(dataDir)
	check(t, err)
	model, err := embed.Open(dataDir)
	check(t, err)
	folders, _ := filepath.Glob(filepath.Join(dataDir, "models", "files-*"))
	if id != want.ID || model.ID() != want.ID || model.Name() != want.Name || !slices.Equal(folders, []string{want.Folder}) {
		t.Fatalf("it has %s %s in %v, want %+v", model.Name(), id, folders, want)
	}
}

func TestInstallReplaceAndRemove(t *testing.T) {
	dataDir := filepath.Join(t.TempDir(), "new")
	isEmpty := func() {
		t.Helper()
		_, installedErr := embed.Installed(dataDir)
		_, openErr := embed.Open(dataDir)
		folders, _ := filepath.Glob(filepath.Join(dataDir, "models", "files-*"))
		for _, err := range []error{installedErr, openErr, embed.Remove(dataDir)} {
			if !errors.Is(err, embed.ErrNoModel) || len(folders) > 0 {
				t.Fatalf("got %v, with the folders %v", err, folders)
			}
		}
	}
	isEmpty()
	first := embedtest.Install(t, dataDir, embedtest.Options{})
	holds(t, dataDir, first)
	running, err := embed.Open(dataDir)
	check(t, err)
	before := vector(t, running, embed.Query, "maps")

	if again := embedtest.Install(t, dataDir, embedtest.Options{}); again.ID != first.ID {
		t.Error("the same files have another ID")
	}
	second := embedtest.Install(t, dataDir, embedtest.Options{Seed: 1})
	if holds(t, dataDir, second); second.ID == first.ID {
		t.Error("other weights have the same ID")
	}
	if copied := openFolder(t, dataDir); copied.ID() != second.ID || copied.Name() != "tiny" {
		t.Errorf("a copy from the data folder is %s %s", copied.Name(), copied.ID())
	}
	check(t, embed.Remove(dataDir))
	isEmpty()
	if !slices.Equal(before, vector(t, running, embed.Query, "maps")) {
		t.Error("an open model changed with the folder")
	}
}

func TestABadModelIsRefusedAndTheLastOneStays(t *testing.T) {
	set := func(content string) func(string) string { return func(string) string { return content } }
	replace := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	dataDir := t.TempDir()
	good := embedtest.Install(t, dataDir, embedtest.Options{})
	for _, c := range []struct {
		file string
		edit func(string) string // nil deletes the file
		want string
	}{
		{"config.json", nil, "config.json: the model has no such file"},
		{"config.json", set("<html>"), "config.json: "},
		{"config.json", replace(`"bert"`, `"mpnet"`), `model_type is "mpnet"`},
		{"config.json", replace(`"gelu"`, `"relu"`), `hidden_act is "relu"`},
		{"config.json", replace(`heads":2`, `heads":0`), "not above 0"},
		{"config.json", replace(`heads":2`, `heads":8`), "multiples of 16"},
		{"config.json", replace(`layers":2`, `layers":9999999`), "lacks the tensor encoder.layer.2."},
		{"config.json", replace(`hidden_size":64`, `hidden_size":1048576`), "where config.json implies"},
		{"modules.json", set(`[{"type": "sentence_transformers.models.Dense", "path": "2_Dense"}]`), "models.Dense"},
		{"1_Pooling/config.json", set(`{"pooling_mode_max_tokens": true}`), `pools by "max_tokens"`},
		{"1_Pooling/config.json", set(`{"pooling_mode": "mean", "include_prompt": false}`), "include_prompt"},
		{"sentence_bert_config.json", set(`{"max_seq_length": -1}`), "no room for text"},
		{"tokenizer.json", set(`{"model": {"type": "Unigram", "vocab": [["a", 0]]}}`), `of type "Unigram"`},
		{"tokenizer.json", replace(`"[SEP]":2`, `"[SEP]":9000`), "it has 9001 tokens"},
		{"tokenizer.json", replace(`"[SEP]":2`, `"[SEP]":-2`), "id is not between"},
		{"tokenizer.json", replace(`[CLS]`, `<s>`), `lacks "[CLS]"`},
		{"model.safetensors", nil, "model.safetensors: the model has no such file"},
		{"model.safetensors", set("version https://git-lfs.github.com/spec/v1\n"), "git lfs pull"},
		{"model.safetensors", set(""), "not a safetensors file"},
		{"model.safetensors", func(s string) string { return s[:len(s)-1] }, "cut short"},
		{"model.safetensors", replace(`"F32"`, `"I32"`), `of type "I32"`},
		{"model.safetensors", replace(`"F32"`, `"F16"`), "do not fit its shape"},
		{"model.safetensors", func(s string) string { return s[:len(s)-4] + "\xff\xff\xff\xff" }, "not finite"},
	} {
		t.Run(c.want, func(t *testing.T) {
			folder := embedtest.Folder(t, embedtest.Options{})
			path := filepath.Join(folder, c.file)
			if content, _ := os.ReadFile(path); c.edit != nil {
				write(t, folder, c.file, c.edit(string(content)))
			} else {
				check(t, os.Remove(path))
			}
			_, err := embed.Install(t.Context(), dataDir, embed.Folder(folder))
			failsWith(t, err, c.want)
			holds(t, dataDir, good)
		})
	}
}

func TestDamageIsNamedAndAPullRepairsIt(t *testing.T) {
	dataDir := t.TempDir()
	model := embedtest.Install(t, dataDir, embedtest.Options{})
	write(t, model.Folder, "model.safetensors", "damaged")
	_, err := embed.Open(dataDir)
	failsWith(t, err, "model.safetensors has changed")

	write(t, dataDir, "models/installed.json", "{")
	write(t, dataDir, "models/files-of-a-killed-pull/config.json", "{")
	_, err = embed.Installed(dataDir)
	failsWith(t, err, "installed.json is damaged")
	holds(t, dataDir, embedtest.Install(t, dataDir, embedtest.Options{}))
}

func TestASecondChangeIsRefusedDuringAnInstall(t *testing.T) {
	dataDir := t.TempDir()
	embedtest.Install(t, dataDir, embedtest.Options{})
	folder := embed.Folder(embedtest.Folder(t, embedtest.Options{Seed: 1}))
	model, err := embed.Install(t.Context(), dataDir, embed.Source{Name: "slow", Open: func(ctx context.Context, file string) (io.ReadCloser, int64, error) {
		failsWith(t, embed.Remove(dataDir), "another command")
		return folder.Open(ctx, file)
	}})
	check(t, err)
	holds(t, dataDir, model)
}

func TestOpenNeverSeesHalfAModel(t *testing.T) {
	dataDir := t.TempDir()
	embedtest.Install(t, dataDir, embedtest.Options{})
	ctx, stop := context.WithCancel(t.Context())
	var server sync.WaitGroup
	defer server.Wait()
	defer stop()
	server.Go(func() {
		for ctx.Err() == nil {
			if _, err := embed.Open(dataDir); err != nil {
				t.Error(err)
			}
		}
	})
	for seed := range uint64(15) {
		embedtest.Install(t, dataDir, embedtest.Options{Seed: seed})
	}
}
