package main

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/vouchdex/vouchdex/internal/sharedtest"
)

// floors are the least that search by keywords may score over all of a set's
// queries. Raise them when it improves.
var floors = []struct {
	set                          string
	ndcg, recall, reciprocalRank float64
}{
	{"bfcl", .697, .791, .643},
	{"livemcpbench", .604, .607, .640},
	{"livemcpbench-steps", .677, .750, .643},
	{"metatool", .576, .641, .534},
	{"seal-tools", .861, .827, .935},
	{"seal-tools-grouped", .909, .896, .950},
}

func TestKeywordQualityStaysAboveItsFloors(t *testing.T) {
	sets := sharedtest.Path(t, "relevance")
	err := withProgram(t.Context(), func(program, dir string) error {
		for _, floor := range floors {
			t.Run(floor.set, func(t *testing.T) {
				got := keywordQuality(t, program, filepath.Join(dir, floor.set), filepath.Join(sets, floor.set))
				if got.ndcg < floor.ndcg || got.recall < floor.recall || got.reciprocalRank < floor.reciprocalRank {
					t.Errorf("nDCG@10, Recall@5 and MRR@10 are %v, and the floors %v", got, floor)
				}
			})
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func keywordQuality(t *testing.T, program, data, path string) quality {
	set, err := readSet(path)
	if err != nil {
		t.Fatal(err)
	}
	server, err := new(relevanceBenchmark).serve(t.Context(), program, data, set)
	if err != nil {
		t.Fatal(err)
	}
	defer server.stop()
	_, all, err := set.score(server.ranker(t.Context()))
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestMeasuresOfTheHeldOutHalfAndOfAll(t *testing.T) {
	// The SHA-256 of "a" starts with 0xca, and that of "e" with 0x3f.
	set := labelledSet{queries: []labelledQuery{{ID: "a", Relevant: []string{"absent"}}, {ID: "e", Relevant: []string{"2", "6"}}}}
	heldOut, all, err := set.score(func(string) ([]string, error) { return []string{"1", "2", "3", "4", "5", "6"}, nil })
	if err != nil {
		t.Fatal(err)
	}
	ndcg := (1/math.Log2(3) + 1/math.Log2(7)) / (1 + 1/math.Log2(3))
	if want := (quality{1, ndcg, .5, .5}); heldOut.String() != want.String() {
		t.Errorf("held out: got %v, want %v", heldOut, want)
	}
	if want := (quality{2, ndcg / 2, .25, .25}); all.String() != want.String() {
		t.Errorf("all: got %v, want %v", all, want)
	}
}
