package main

import (
	"bufio"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/vouchdex/vouchdex/catalog"
)

// A corpus makes agents and queries from real texts. No query is the text of an agent.
type corpus struct {
	texts []string
	// sentences have 12 to 25 words, and keywords two or three.
	sentences, keywords []string
	// checksum tells one file of texts from another.
	checksum uint32
}

const (
	heldOutEvery   = 100
	skillsPerAgent = 5
)

// readCorpus reads a text from each line, and drops repeats. The texts are
// shuffled, as a sorted file would give each agent skills with one subject.
func readCorpus(path string) (*corpus, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var texts []string
	seen := map[string]bool{"": true}
	for line := range strings.Lines(strings.ToValidUTF8(string(data), "")) {
		if text := strings.TrimSpace(line); !seen[text] {
			texts, seen[text] = append(texts, text), true
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	random.Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })

	c := &corpus{checksum: crc32.ChecksumIEEE(data)}
	for i, text := range texts {
		switch words := strings.Fields(text); {
		case i%heldOutEvery != 0:
			c.texts = append(c.texts, text)
		case len(words) >= 12 && len(words) <= 25:
			c.sentences = append(c.sentences, text)
		case len(words) >= 4:
			start := random.IntN(len(words) - 2)
			if query := strings.Join(words[start:start+2+random.IntN(2)], " "); !seen[query] {
				c.keywords, seen[query] = append(c.keywords, query), true
			}
		}
	}
	if len(c.sentences) < 2 || len(c.keywords) < 2 {
		return nil, errors.New("the file has too few texts to hold out any queries")
	}
	return c, nil
}

// An agent is the part of an A2A card that the benchmark fills in.
type agent struct {
	Name            string   `json:"name"`
	Description     string   `json:"description"`
	URL             string   `json:"url"`
	Version         string   `json:"version"`
	ProtocolVersion string   `json:"protocolVersion"`
	Capabilities    flags    `json:"capabilities"`
	InputModes      []string `json:"defaultInputModes"`
	OutputModes     []string `json:"defaultOutputModes"`
	Skills          []skill  `json:"skills"`
}

type flags struct {
	Streaming bool `json:"streaming"`
}

type skill struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Tags        []string `json:"tags"`
}

// categories is how many tags the agents are spread over, evenly.
const categories = 10

func category(n int) string { return "category" + string(rune('a'+n%categories)) }

// agent makes the nth agent from six texts: its own, and one for each skill.
// Each pass over the texts combines them anew.
func (c *corpus) agent(n int) agent {
	first := n * (1 + skillsPerAgent)
	stride := 1 + first/len(c.texts)
	text := func(i int) string { return c.texts[(first+i*stride)%len(c.texts)] }
	a := agent{
		Name: opening(text(0)), Description: text(0), URL: fmt.Sprintf("https://%s/a2a", hostName(n)),
		Version: "1.0.0", ProtocolVersion: "0.3.0", Capabilities: flags{Streaming: n/categories%2 == 0},
		InputModes: []string{"text/plain"}, OutputModes: []string{"text/plain"},
	}
	for i := 1; i <= skillsPerAgent; i++ {
		a.Skills = append(a.Skills, skill{ID: fmt.Sprint(i), Name: opening(text(i)), Description: text(i), Tags: []string{category(n)}})
	}
	return a
}

// opening returns a text's first words, which serve as its name.
func opening(text string) string {
	words := strings.Fields(text)
	return strings.Join(words[:min(len(words), 3)], " ")
}

// id is what an import calls the agent.
func (a agent) id() catalog.ID { return catalog.ImportID(catalog.A2A, a.URL, "", a.Name) }

// combinedText is the one field that the other engines search.
func combinedText(name, description string, skills []skill) string {
	parts := []string{name, description}
	for _, s := range skills {
		parts = append(parts, s.Name, s.Description)
	}
	return strings.Join(parts, " ")
}

// encodeLines writes count items as JSON Lines.
func encodeLines[T any](w io.Writer, count int, item func(n int) T) error {
	buffered := bufio.NewWriter(w)
	encoder := jsontext.NewEncoder(buffered)
	for n := range count {
		if err := json.MarshalEncode(encoder, item(n)); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// halves splits queries into those to warm up with and those to measure.
func halves(queries []string) (warmUp, measured []string) {
	return queries[:len(queries)/2], queries[len(queries)/2:]
}
