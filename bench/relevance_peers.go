package main

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/blevesearch/bleve/v2"
)

// A peer is another engine to score on a set. It may keep files under dir.
type peer struct {
	name  string
	score func(ctx context.Context, dir string, set *labelledSet) (heldOut, all quality, err error)
}

// scoreBleve leaves Bleve as it comes: the standard analyzer, and TF-IDF.
func scoreBleve(ctx context.Context, dir string, set *labelledSet) (heldOut, all quality, err error) {
	ix, err := bleve.New(filepath.Join(dir, "bleve"), bleve.NewIndexMapping())
	if err != nil {
		return heldOut, all, err
	}
	defer ix.Close()
	batch := ix.NewBatch()
	for _, a := range set.agents {
		err = errors.Join(err, batch.Index(a.ID, map[string]string{"text": combinedText(a.Name, a.Description, a.Skills)}))
	}
	if err := errors.Join(err, ix.Batch(batch)); err != nil {
		return heldOut, all, err
	}
	return set.score(func(text string) (ranking []string, err error) {
		result, err := ix.SearchInContext(ctx, bleve.NewSearchRequest(bleve.NewMatchQuery(text)))
		if err != nil {
			return nil, err
		}
		for _, hit := range result.Hits {
			ranking = append(ranking, hit.ID)
		}
		return ranking, nil
	})
}

// score uses the index of the speed benchmark: the english analyzer, and BM25.
func (o *openSearch) score(ctx context.Context, _ string, set *labelledSet) (heldOut, all quality, err error) {
	const index = "labelled"
	err = o.createIndex(ctx, index, len(set.agents), func(n int) document {
		a := set.agents[n]
		return document{Number: n, Text: combinedText(a.Name, a.Description, a.Skills)}
	})
	if err != nil {
		return heldOut, all, err
	}
	heldOut, all, err = set.score(func(text string) (ranking []string, err error) {
		var page hits
		err = o.call(ctx, "POST /"+index+"/_search", searchBody(matchClause(text), ""), &page)
		for _, n := range page.numbers() {
			ranking = append(ranking, set.agents[n].ID)
		}
		return ranking, err
	})
	return heldOut, all, errors.Join(err, o.call(ctx, "DELETE /"+index, "", nil))
}
