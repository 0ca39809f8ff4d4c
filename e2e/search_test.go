package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/client"
	"github.com/vouchdex/vouchdex/internal/embed"
	"github.com/vouchdex/vouchdex/internal/embed/embedtest"
	"github.com/vouchdex/vouchdex/internal/node"
	rt "github.com/vouchdex/vouchdex/internal/registrytest"
	"github.com/vouchdex/vouchdex/internal/sharedtest"
)

func importThreeAgents(r *rt.Registry) {
	r.Import(
		"sky.json", rt.Card("Sky", "sky.example", "Forecasts the weather for a city."),
		"mint.json", rt.Card("Mint", "mint.example", "Converts between currencies."),
		"inn.json", rt.Card("Inn", "inn.example", "Reserves hotel rooms."))
}

func awaitModel(t *testing.T, r *rt.Registry, state catalog.ModelState, embedded int) *catalog.ModelStatus {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		status := rt.Must(r.Admin.Model(t.Context()))(t)
		if status.State == state && status.Embedded == embedded {
			return status
		}
		if time.Now().After(deadline) {
			t.Fatalf("the model is %+v, want it %s with %d embedded", status, state, embedded)
		}
	}
}

func modeOf(t *testing.T, r *rt.Registry, search client.Search) catalog.SearchMode {
	return rt.Must(r.Admin.Search(t.Context(), search))(t).Mode
}

func TestSearchGuessesCompletesHighlightsAndExplains(t *testing.T) {
	t.Parallel()
	r := rt.Start(t, rt.Public)
	importThreeAgents(r)
	page := rt.Must(r.Anonymous.Search(t.Context(), client.Search{Text: "wether", Highlight: true, Explain: true}))(t)
	equal(t, "the guesses", page.Guesses, []catalog.Guess{{Word: "wether", As: "weather"}})
	equal(t, "the kind of match", page.Results[0].Explanation.Matches[0].Kind, catalog.MatchedGuess)
	equal(t, "the highlight", page.Results[0].Highlights[len(page.Results[0].Highlights)-1], catalog.Highlight{Field: "/skills/0/description", Start: 14, End: 21})
	contains(t, "the page", send(t, r, "GET", "/search?q=wether", "").body, "the <mark>weather</mark> for")
	equal(t, "the completions", rt.Must(r.Anonymous.Complete(t.Context(), "change cur", 0))(t).Completions, []string{"change currencies"})
	equal(t, "the results for an endpoint", r.Find("https://inn.example/a2a")[0], "Inn")
}

func TestCopiesOnSubdomainsCountAsOneSite(t *testing.T) {
	t.Parallel()
	r := rt.Start(t)
	var cards []string
	for i := range 1000 {
		cards = append(cards, rt.Card(fmt.Sprint("Copy", i), fmt.Sprintf("n%d.spam.example", i), "Weather forecast"))
	}
	for i := range 7 {
		cards = append(cards, rt.Card("Honest", fmt.Sprintf("honest%d.example", i), "Gives the weather forecast for a town, by the hour."))
	}
	r.Import("cards.jsonl", strings.Join(cards, "\n"))
	equal(t, "the honest agents on the first page", strings.Count(strings.Join(r.Find("weather forecast"), " "), "Honest"), 7)
}

func TestTheDefaultModelFindsAParaphrase(t *testing.T) {
	t.Parallel()
	r := rt.Start(t)
	importThreeAgents(r)
	const task = "I want somewhere to sleep in Lisbon"
	equal(t, "the results by words", r.Find(task), nil)
	rt.Must(embed.Install(t.Context(), r.Dir, embed.Folder(sharedtest.Model(t))))(t)
	awaitModel(t, r, catalog.ModelReady, 3)
	equal(t, "the best result by meaning", r.Find(task)[0], "Inn")
	for task, want := range map[string]int{"exchange my dollars for another currency": 1, "compose a symphony": 0} {
		equal(t, "the matches for "+task, len(rt.Must(r.Admin.Resolve(t.Context(), catalog.Task{Text: task}))(t).Matches), want)
	}
}

func TestAModelComesAndGoesWhileServing(t *testing.T) {
	t.Parallel()
	r := rt.Start(t)
	importThreeAgents(r)
	awaitModel(t, r, catalog.ModelNone, 0)
	embedtest.Install(t, r.Dir, embedtest.Options{Synonyms: [][]string{{"reserves", "books"}, {"hotel", "lodging"}, {"rooms", "beds"}}})
	awaitModel(t, r, catalog.ModelReady, 3)
	equal(t, "the best result for synonyms", r.Find("books lodging beds.")[:1], []string{"Inn"})
	equal(t, "the mode asked for", modeOf(t, r, client.Search{Text: "hotel", Mode: catalog.KeywordMode}), catalog.KeywordMode)

	r.Restart(func() { rt.Check(t, os.WriteFile(filepath.Join(r.Dir, "vectors.db"), []byte("damaged"), 0o600)) })
	r.Import("new.json", rt.Card("New", "new.example", "Arrives late."))
	awaitModel(t, r, catalog.ModelReady, 4)

	rt.Check(t, embed.Remove(r.Dir))
	for modeOf(t, r, client.Search{Text: "hotel"}) != catalog.KeywordMode {
		time.Sleep(10 * time.Millisecond)
	}
	equal(t, "the results by words", r.Find("hotel"), []string{"Inn"})
}

func TestSearchOutlivesDamagedVectors(t *testing.T) {
	t.Parallel()
	r := rt.Start(t)
	importThreeAgents(r)
	embedtest.Install(t, r.Dir, embedtest.Options{})
	awaitModel(t, r, catalog.ModelReady, 3)
	r.Restart(func() {
		path := filepath.Join(r.Dir, "vectors.db")
		file := rt.Must(os.ReadFile(path))(t)
		// The file still opens: only the pages of its tree lose their numbers.
		const flagsAt, leafFlag = 8, 2
		for page := range slices.Chunk(file, os.Getpagesize()) {
			if page[flagsAt] == leafFlag {
				copy(page, "damaged!")
			}
		}
		rt.Check(t, os.WriteFile(path, file, 0o600))
	})
	contains(t, "the cause", awaitModel(t, r, catalog.ModelFailing, 0).Error, "vectors.db is damaged")
	equal(t, "the results by words", r.Find("hotel"), []string{"Inn"})
}

// An embeddingService answers as OpenAI's API does, with a tiny model. It refuses the word "forbidden".
type embeddingService struct {
	model embed.Embedder
	down  atomic.Bool
	// hotels counts the texts embedded that are the hotel agent's skill.
	hotels atomic.Int32
}

func (s *embeddingService) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	var asked struct {
		Input []string `json:"input"`
	}
	_ = json.UnmarshalRead(request.Body, &asked)
	all := strings.Join(asked.Input, " ")
	vectors, err := s.model.Embed(request.Context(), embed.Passage, asked.Input)
	if err != nil || s.down.Load() || strings.Contains(all, "forbidden") {
		http.Error(w, "refused", http.StatusBadRequest)
		return
	}
	s.hotels.Add(int32(strings.Count(all, "Reserves hotel")))
	type item struct {
		Index     int       `json:"index"`
		Embedding []float32 `json:"embedding"`
	}
	var items []item
	for i, vector := range vectors {
		items = append(items, item{i, vector})
	}
	_ = json.MarshalWrite(w, map[string][]item{"data": items})
}

func TestSearchOutlivesAFailingEndpoint(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	embedtest.Install(t, dir, embedtest.Options{})
	service := &embeddingService{model: rt.Must(embed.Open(dir))(t)}
	r := rt.Start(t, rt.Public, func(o *node.Options) {
		o.Settings.Embeddings = embed.EndpointSettings{URL: "https://models.example/v1", Model: "tiny"}
	})
	r.Site("models.example").Handle("/v1/embeddings", service)
	importThreeAgents(r)
	awaitModel(t, r, catalog.ModelReady, 3)
	embedded := service.hotels.Load()

	service.down.Store(true)
	equal(t, "the results while it is down", r.Find("hotel"), []string{"Inn"})
	contains(t, "the cause", awaitModel(t, r, catalog.ModelFailing, 3).Error, "400")
	equal(t, "the cause that a stranger is told", rt.Must(r.Anonymous.Model(t.Context()))(t).Error, "")
	service.down.Store(false)

	r.Restart(func() {})
	r.Import("bad.json", rt.Card("Bad", "bad.example", "Says forbidden things."), "new.json", rt.Card("New", "new.example", "Arrives late."))
	awaitModel(t, r, catalog.ModelBuilding, 4)
	equal(t, "the mode beside a refused text", modeOf(t, r, client.Search{Text: "hotel"}), catalog.BlendedMode)
	equal(t, "the times that a cached text was embedded", service.hotels.Load(), embedded)
}
