package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/client"
)

type relevanceBenchmark struct {
	Sets []string `arg:"" type:"existingdir" help:"Folders that each hold a corpus.jsonl of agents and a queries.jsonl of tasks with their right answers."`
}

type labelledAgent struct {
	ID          string  `json:"id"`
	Name        string  `json:"name"`
	Description string  `json:"description"`
	Skills      []skill `json:"skills"`
}

type labelledQuery struct {
	Text     string   `json:"text"`
	Relevant []string `json:"relevant"`
}

func (b *relevanceBenchmark) Run(ctx context.Context) error {
	return withProgram(ctx, func(program, dir string) error {
		fmt.Printf("%-20s %8s %8s %8s %12s %12s\n", "set", "nDCG@10", "Recall@5", "MRR@10", "resolved", "no match")
		for i, set := range b.Sets {
			server, err := startRegistry(ctx, program, filepath.Join(dir, fmt.Sprint(i)), "--offline")
			if err != nil {
				return err
			}
			err = scoreSet(ctx, server, set, filepath.Join(dir, "cards.jsonl"))
			if server.stop(); err != nil {
				return fmt.Errorf("%s: %w", set, err)
			}
		}
		return nil
	})
}

func readLines[T any](path string) ([]T, error) {
	data, err := os.ReadFile(path)
	var items []T
	for line := range strings.Lines(string(data)) {
		if items = append(items, *new(T)); err == nil {
			err = json.Unmarshal([]byte(line), &items[len(items)-1])
		}
	}
	return items, err
}

// An agent's label travels as its tenant, which is shown but not searched.
type labelledCard struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Interfaces  []cardInterface `json:"supportedInterfaces"`
	Skills      []skill         `json:"skills"`
}

type cardInterface struct {
	URL     string `json:"url"`
	Binding string `json:"protocolBinding"`
	Tenant  string `json:"tenant"`
}

func scoreSet(ctx context.Context, server *registry, set, cards string) error {
	agents, err := readLines[labelledAgent](filepath.Join(set, "corpus.jsonl"))
	if err != nil {
		return err
	}
	queries, err := readLines[labelledQuery](filepath.Join(set, "queries.jsonl"))
	if err != nil {
		return err
	}
	err = writeLines(cards, len(agents), func(n int) labelledCard {
		a := agents[n]
		return labelledCard{a.Name, a.Description, []cardInterface{{"https://agents.example", "JSONRPC", a.ID}}, a.Skills}
	})
	if err == nil {
		_, err = server.importFile(ctx, cards)
	}
	if err != nil {
		return err
	}

	var sum quality
	for _, query := range queries {
		page, err := server.Search(ctx, client.Search{Text: query.Text})
		if err != nil {
			return err
		}
		var ranking []string
		for _, result := range page.Results {
			ranking = append(ranking, result.Endpoints[0].Tenant)
		}
		sum.add(ranking, query.Relevant)
	}
	resolved, refused, err := scoreResolve(ctx, server, agents, queries)
	n := float64(len(queries))
	fmt.Printf("%-20s %8.3f %8.3f %8.3f %12.2f %12.2f\n", filepath.Base(set), sum.ndcg/n, sum.recall/n, sum.reciprocalRank/n, resolved, refused)
	return err
}

// quality sums the measures of rankings.
type quality struct{ ndcg, recall, reciprocalRank float64 }

func (q *quality) add(ranking, relevant []string) {
	var gain, ideal, first float64
	for rank := range 10 {
		discount := 1 / math.Log2(float64(rank+2))
		if rank < len(relevant) {
			ideal += discount
		}
		if rank < len(ranking) && slices.Contains(relevant, ranking[rank]) {
			if gain, first = gain+discount, max(first, 1/float64(rank+1)); rank < 5 {
				q.recall += 1 / float64(len(relevant))
			}
		}
	}
	q.ndcg, q.reciprocalRank = q.ndcg+gain/ideal, q.reciprocalRank+first
}

// scoreResolve removes every other agent. It returns the share of tasks that get
// a match among those that still have an answer, and the share that get none
// among those that do not.
func scoreResolve(ctx context.Context, server *registry, agents []labelledAgent, queries []labelledQuery) (resolved, refused float64, err error) {
	kept := map[string]bool{}
	for n, a := range agents {
		if kept[a.ID] = n%2 == 0; !kept[a.ID] {
			if err := server.Remove(ctx, catalog.ImportID(catalog.A2A, "https://agents.example", a.ID, strings.TrimSpace(a.Name)), nil); err != nil {
				return 0, 0, err
			}
		}
	}
	var asked, right [2]float64
	for _, query := range queries {
		resolution, err := server.Resolve(ctx, catalog.Task{Text: query.Text, Limit: 1})
		if err != nil {
			return 0, 0, err
		}
		answerable := 0
		if slices.ContainsFunc(query.Relevant, func(id string) bool { return kept[id] }) {
			answerable = 1
		}
		if asked[answerable]++; len(resolution.Matches) == answerable {
			right[answerable]++
		}
	}
	return right[1] / asked[1], right[0] / asked[0], nil
}
