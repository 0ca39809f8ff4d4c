package embed_test

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/vouchdex/vouchdex/internal/embed"
	"github.com/vouchdex/vouchdex/internal/embed/embedtest"
)

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func failsWith(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got the error %v, want one with %q", err, want)
	}
}

// openFolder installs a model in a new data folder, and opens it.
func openFolder(t *testing.T, folder string) embed.Embedder {
	t.Helper()
	dataDir := t.TempDir()
	_, err := embed.Install(t.Context(), dataDir, embed.Folder(folder))
	check(t, err)
	model, err := embed.Open(dataDir)
	check(t, err)
	return model
}

func vector(t failer, model embed.Embedder, role embed.Role, text string) []float32 {
	t.Helper()
	vectors, err := model.Embed(context.Background(), role, []string{text})
	check(t, err)
	return vectors[0]
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func TestATextHasOneUnitVectorInAnyBatch(t *testing.T) {
	model := openFolder(t, embedtest.Folder(t, embedtest.Options{}))
	text := rapid.OneOf(rapid.String(), rapid.StringMatching(`[a-z ]{0,150}`))
	rapid.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(text, 0, 6).Draw(t, "texts")
		vectors, err := model.Embed(t.Context(), embed.Passage, texts)
		check(t, err)
		for i, text := range texts {
			if !slices.Equal(vectors[i], vector(t, model, embed.Passage, text)) || !(math.Abs(dot(vectors[i], vectors[i])-1) < 1e-6) {
				t.Fatalf("text %d has another vector alone, or not one of unit length", i)
			}
		}
	})
}

func TestConcurrentCallsDoNotMix(t *testing.T) {
	model := openFolder(t, embedtest.Folder(t, embedtest.Options{}))
	var group sync.WaitGroup
	for n := range 8 {
		text := strings.Repeat("ab c", n)
		want := vector(t, model, embed.Query, text)
		group.Go(func() {
			for range 20 {
				if got, err := model.Embed(t.Context(), embed.Query, []string{text}); err != nil || !slices.Equal(got[0], want) {
					t.Errorf("%q has another vector now (%v)", text, err)
				}
			}
		})
	}
	group.Wait()
}

func TestOnlyTheStartOfALongTextCounts(t *testing.T) {
	model := openFolder(t, embedtest.Folder(t, embedtest.Options{}))
	full := strings.Repeat("a ", embedtest.MaxTokens-2)
	want := vector(t, model, embed.Passage, full)
	if !slices.Equal(want, vector(t, model, embed.Passage, full+strings.Repeat("z ", 1<<20))) {
		t.Error("text past the limit changed the vector")
	}
	if slices.Equal(want, vector(t, model, embed.Passage, full[2:]+"z")) {
		t.Error("the last token within the limit did not count")
	}
}

func TestEmbedStopsWhenCanceled(t *testing.T) {
	model := openFolder(t, embedtest.Folder(t, embedtest.Options{}))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := model.Embed(ctx, embed.Query, []string{"a"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTheTinyModelKnowsItsSynonyms(t *testing.T) {
	model := openFolder(t, embedtest.Folder(t, embedtest.Options{Synonyms: [][]string{{"car", "automobile"}, {"rain"}}}))
	query := vector(t, model, embed.Query, "Automobile")
	if near, far := dot(query, vector(t, model, embed.Passage, "a car")), dot(query, vector(t, model, embed.Passage, "a rain")); near < far+0.1 {
		t.Errorf("the synonym scores %.2f, and another word %.2f", near, far)
	}
}

func TestPromptsGoBeforeTheText(t *testing.T) {
	plain := openFolder(t, embedtest.Folder(t, embedtest.Options{}))
	stated := embedtest.Folder(t, embedtest.Options{})
	write(t, stated, "config_sentence_transformers.json", "\uFEFF"+`{"prompts": {"query": "ask ", "document": "doc "}, "default_prompt_name": null}`)
	implied := filepath.Join(t.TempDir(), "e5-small-v2")
	check(t, os.Rename(embedtest.Folder(t, embedtest.Options{}), implied))

	for folder, prompts := range map[string][2]string{stated: {"ask ", "doc "}, implied: {"query: ", "passage: "}} {
		model := openFolder(t, folder)
		for role, prompt := range prompts {
			if !slices.Equal(vector(t, model, embed.Role(role), "maps"), vector(t, plain, embed.Query, prompt+"maps")) {
				t.Errorf("%s does not use %q", model.Name(), prompt)
			}
		}
		if model.ID() == plain.ID() {
			t.Errorf("%s has the ID of the same weights without prompts", model.Name())
		}
	}
}

// The tiny model's layers change a state little, so its first token says almost nothing of the text.
func TestFirstTokenPooling(t *testing.T) {
	folder := embedtest.Folder(t, embedtest.Options{})
	similarity := func() float64 {
		model := openFolder(t, folder)
		return dot(vector(t, model, embed.Query, "aaaa"), vector(t, model, embed.Query, "zzzz"))
	}
	byMean := similarity()
	write(t, folder, "1_Pooling/config.json", `{"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}`)
	if byFirst := similarity(); byFirst < 0.99 || byMean > 0.7 {
		t.Errorf("two words score %.2f by the first token, and %.2f by the mean", byFirst, byMean)
	}
}
