package main

import (
	"context"
	"fmt"
	"runtime"
	"strings"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"
)

// indexDefinition is the fastest form that still ranks by BM25: one shard, one
// field of text without positions, no stored source, and no cache of results.
// OpenSearch keeps its cache of filters.
const indexDefinition = `{
	"settings": {"number_of_shards": 1, "number_of_replicas": 0, "refresh_interval": -1,
		"requests.cache.enable": false, "search.concurrent_segment_search.mode": "none"},
	"mappings": {"_source": {"enabled": false}, "dynamic": "strict", "properties": {
		"number": {"type": "integer", "index": false},
		"text": {"type": "text", "analyzer": "english", "index_options": "freqs"},
		"protocol": {"type": "keyword"}, "tag": {"type": "keyword"}, "capability": {"type": "keyword"}}}}`

// A document is an agent as OpenSearch takes it.
type document struct {
	Number     int    `json:"number"`
	Text       string `json:"text"`
	Protocol   string `json:"protocol,omitempty"`
	Tag        string `json:"tag,omitempty"`
	Capability string `json:"capability,omitempty"`
}

// createIndex loads documents, and merges them into one segment.
func (o *openSearch) createIndex(ctx context.Context, index string, count int, item func(n int) document) error {
	const batch = 5000 // about 2 MB
	if err := o.call(ctx, "PUT /"+index, indexDefinition, nil); err != nil {
		return err
	}
	batches, loading := errgroup.WithContext(ctx)
	batches.SetLimit(runtime.NumCPU()) // a shard gives each request one thread
	for first := 0; first < count; first += batch {
		batches.Go(func() error {
			return o.put(loading, index, min(batch, count-first), func(n int) document { return item(first + n) })
		})
	}
	err := batches.Wait()
	for _, step := range []string{"_refresh", "_forcemerge?max_num_segments=1", "_refresh", "_flush"} {
		if err == nil {
			err = o.call(ctx, "POST /"+index+"/"+step, "", nil)
		}
	}
	return err
}

// put adds or replaces documents.
func (o *openSearch) put(ctx context.Context, index string, count int, item func(n int) document) error {
	var body strings.Builder
	for n := range count {
		doc := item(n)
		fmt.Fprintf(&body, `{"index":{"_id":"%d"}}`+"\n", doc.Number)
		if err := json.MarshalWrite(&body, doc); err != nil {
			return err
		}
		body.WriteByte('\n')
	}
	var result struct {
		Failures []any `json:"items"`
	}
	err := o.call(ctx, "POST /"+index+"/_bulk?filter_path=items.*.error", body.String(), &result)
	if err == nil && len(result.Failures) > 0 {
		err = fmt.Errorf("OpenSearch refused %d documents: %v", len(result.Failures), result.Failures[0])
	}
	return err
}

// checkIndex fails unless an index is one segment of so many documents.
func (o *openSearch) checkIndex(ctx context.Context, index string, count int) error {
	var segments []struct {
		Documents int `json:"docs.count,string"`
	}
	err := o.call(ctx, "GET /_cat/segments/"+index+"?format=json", "", &segments)
	if err == nil && (len(segments) != 1 || segments[0].Documents != count) {
		err = fmt.Errorf("OpenSearch should have one segment of %d documents, and has %v", count, segments)
	}
	return err
}

// matchClause finds the documents that have any word of a text.
func matchClause(text string) string {
	quoted, _ := json.Marshal(text) // every query was read as UTF-8
	return fmt.Sprintf(`{"match":{"text":%s}}`, quoted)
}

// searchBody asks for ten ids and no total. They come from doc values, which
// spares decompressing stored fields. more has further members, each after a comma.
func searchBody(query, more string) string {
	return `{"size":10,"track_total_hits":false,"stored_fields":"_none_","docvalue_fields":["number"],"query":` + query + more + `}`
}

// hits is the answer to a [searchBody].
type hits struct {
	Hits struct {
		Hits []struct {
			Fields struct {
				Number [1]int `json:"number"`
			} `json:"fields"`
		} `json:"hits"`
	} `json:"hits"`
}

// numbers returns the documents' numbers, best first.
func (h hits) numbers() (numbers []int) {
	for _, hit := range h.Hits.Hits {
		numbers = append(numbers, hit.Fields.Number[0])
	}
	return numbers
}
