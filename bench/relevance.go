package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/client"
)

type relevanceBenchmark struct {
	Sets       []string     `arg:"" type:"existingdir" help:"Folders that each hold a corpus.jsonl of agents and a queries.jsonl of tasks with their right answers."`
	OpenSearch installation `name:"opensearch" type:"path" env:"VOUCHDEX_OPENSEARCH" placeholder:"DIR" help:"Where conda-forge's opensearch is installed. Without it OpenSearch is left out."`
	Model      string       `placeholder:"MODEL|FOLDER" help:"What to give \"registry model pull\". Without it search goes by keywords alone."`
}

func (b *relevanceBenchmark) Run(ctx context.Context) error {
	return withProgram(ctx, func(program, dir string) error {
		peers := []peer{{"Bleve", scoreBleve}}
		if b.OpenSearch != "" {
			node, err := b.OpenSearch.start(ctx, filepath.Join(dir, "opensearch"))
			if err != nil {
				return err
			}
			defer node.stop()
			peers = append(peers, peer{openSearchName, node.score})
		}
		const measures = " nDCG@10 Recall@5   MRR@10"
		fmt.Printf("%-31s | %-26s | %-26s | %-17s | %s\n", "", "held out", "all", "held out", "all")
		fmt.Printf("%-20s %-10s | %s | %[3]s | %[4]s | %[4]s\n", "set", "engine", measures, "resolved no match")
		for _, path := range b.Sets {
			if err := b.compare(ctx, program, dir, path, peers); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
		return nil
	})
}

func (b *relevanceBenchmark) compare(ctx context.Context, program, scratch, path string, peers []peer) error {
	set, err := readSet(path)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp(scratch, "set")
	if err != nil {
		return err
	}
	server, err := b.serve(ctx, program, filepath.Join(dir, "data"), set)
	if err != nil {
		return err
	}
	defer server.stop()
	heldOut, all, err := set.score(server.ranker(ctx))
	if err != nil {
		return err
	}
	heldOutFit, allFit, err := scoreResolve(ctx, server, set)
	if err != nil {
		return err
	}
	fmt.Printf("%-20s %-10s | %v | %v | %v | %v\n", set.name, ourName, heldOut, all, heldOutFit, allFit)
	for _, p := range peers {
		if heldOut, all, err = p.score(ctx, dir, set); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		fmt.Printf("%-20s %-10s | %v | %v |\n", set.name, p.name, heldOut, all)
	}
	return nil
}

func (q quality) String() string {
	return fmt.Sprintf("%8.3f %8.3f %8.3f", q.ndcg, q.recall, q.reciprocalRank)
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

const labelledURL = "https://agents.example"

// serve returns a registry that is ready to rank a set's agents.
func (b *relevanceBenchmark) serve(ctx context.Context, program, data string, set *labelledSet) (*registry, error) {
	if err := pullModel(ctx, program, data, b.Model); err != nil {
		return nil, err
	}
	server, err := startRegistry(ctx, program, data, "--offline")
	if err != nil {
		return nil, err
	}
	_, err = importCards(ctx, server, len(set.agents), func(n int) labelledCard {
		a := set.agents[n]
		return labelledCard{a.Name, a.Description, []cardInterface{{labelledURL, "JSONRPC", a.ID}}, a.Skills}
	})
	if err == nil && b.Model != "" {
		err = server.awaitVectors(ctx)
	}
	if err != nil {
		server.stop()
		return nil, err
	}
	return server, nil
}

func (r *registry) ranker(ctx context.Context) ranker {
	return func(text string) (ranking []string, err error) {
		page, err := r.Search(ctx, client.Search{Text: text})
		if err != nil {
			return nil, err
		}
		for _, result := range page.Results {
			ranking = append(ranking, result.Endpoints[0].Tenant)
		}
		return ranking, nil
	}
}

// A fit counts resolve's verdicts, by the number of matches that it should give.
type fit struct{ asked, right [2]float64 }

func (f *fit) add(wanted, given int) {
	if f.asked[wanted]++; given == wanted {
		f.right[wanted]++
	}
}

// String gives the share of tasks that get a match among those that have an
// answer, and the share that get none among those that do not.
func (f fit) String() string {
	return fmt.Sprintf("%8.2f %8.2f", f.right[1]/f.asked[1], f.right[0]/f.asked[0])
}

// scoreResolve removes every other agent, so that some tasks have no answer.
func scoreResolve(ctx context.Context, server *registry, set *labelledSet) (heldOut, all fit, err error) {
	kept := map[string]bool{}
	for n, a := range set.agents {
		if kept[a.ID] = n%2 == 0; !kept[a.ID] {
			if err := server.Remove(ctx, catalog.ImportID(catalog.A2A, labelledURL, a.ID, strings.TrimSpace(a.Name)), nil); err != nil {
				return heldOut, all, err
			}
		}
	}
	for _, query := range set.queries {
		resolution, err := server.Resolve(ctx, catalog.Task{Text: query.Text, Limit: 1})
		if err != nil {
			return heldOut, all, err
		}
		wanted := 0
		if slices.ContainsFunc(query.Relevant, func(id string) bool { return kept[id] }) {
			wanted = 1
		}
		if all.add(wanted, len(resolution.Matches)); query.heldOut() {
			heldOut.add(wanted, len(resolution.Matches))
		}
	}
	return heldOut, all, nil
}
