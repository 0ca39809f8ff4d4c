package main

import (
	"crypto/sha256"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// A labelledSet is agents, and tasks with their right answers.
type labelledSet struct {
	name    string
	agents  []labelledAgent
	queries []labelledQuery
}

type labelledAgent struct {
	ID          string  `json:"id"`
	Name        string  `json:"name"`
	Description string  `json:"description"`
	Skills      []skill `json:"skills"`
}

type labelledQuery struct {
	ID       string   `json:"id"`
	Text     string   `json:"text"`
	Relevant []string `json:"relevant"`
}

// heldOut reports whether a query is in the half on which no weight may be fitted.
func (q labelledQuery) heldOut() bool { return sha256.Sum256([]byte(q.ID))[0]%2 == 1 }

func readSet(dir string) (*labelledSet, error) {
	agents, agentsErr := readLines[labelledAgent](filepath.Join(dir, "corpus.jsonl"))
	queries, queriesErr := readLines[labelledQuery](filepath.Join(dir, "queries.jsonl"))
	return &labelledSet{filepath.Base(dir), agents, queries}, errors.Join(agentsErr, queriesErr)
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

// A ranker returns the ids of the ten best agents for a text.
type ranker func(text string) ([]string, error)

// score puts every query to a ranker.
func (s *labelledSet) score(rank ranker) (heldOut, all quality, err error) {
	for _, query := range s.queries {
		ranking, err := rank(query.Text)
		if err != nil {
			return heldOut, all, err
		}
		if all.add(ranking, query.Relevant); query.heldOut() {
			heldOut.add(ranking, query.Relevant)
		}
	}
	return heldOut, all, nil
}

// quality has the means of nDCG@10, Recall@5 and MRR@10 over some queries.
type quality struct {
	queries                      float64
	ndcg, recall, reciprocalRank float64
}

func (q *quality) add(ranking, relevant []string) {
	var gain, ideal, recall, first float64
	for rank := range 10 {
		discount := 1 / math.Log2(float64(rank+2))
		if rank < len(relevant) {
			ideal += discount
		}
		if rank < len(ranking) && slices.Contains(relevant, ranking[rank]) {
			if gain, first = gain+discount, max(first, 1/float64(rank+1)); rank < 5 {
				recall += 1 / float64(len(relevant))
			}
		}
	}
	q.queries++
	q.ndcg += (gain/ideal - q.ndcg) / q.queries
	q.recall += (recall - q.recall) / q.queries
	q.reciprocalRank += (first - q.reciprocalRank) / q.queries
}
