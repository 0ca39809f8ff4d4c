package main

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/catalog"
)

const (
	openSearchName = "OpenSearch"
	// The writes go to a clone, so that the index that is kept stays one segment.
	keptIndex, clonedIndex = "agents", "changing"
)

// serveOpenSearch returns a node with the agents loaded.
func (b *speedBenchmark) serveOpenSearch(ctx context.Context, data dataset) (*contender, error) {
	dir := filepath.Join(data.dir, "opensearch")
	var node *openSearch
	err := loadOnce(dir, func() (err error) {
		if node, err = b.OpenSearch.start(ctx, dir); err != nil {
			return err
		}
		began := time.Now()
		if err = node.createIndex(ctx, keptIndex, data.size, func(n int) document { return numberedAgent{data.agent(n), n}.document() }); err == nil {
			printRow("load", openSearchName, "%7.0f a second", float64(data.size)/time.Since(began).Seconds())
		}
		return err
	})
	if err == nil && node == nil {
		node, err = b.OpenSearch.start(ctx, dir)
	}
	if err == nil {
		err = node.prepare(ctx, data.size)
	}
	if err != nil {
		if node != nil {
			node.stop()
		}
		return nil, err
	}
	return &contender{
		process: node.process, name: openSearchName, data: data, warmUp: b.WarmUp,
		request: func(_ context.Context, c class, query string) ([]byte, error) {
			return openSearchRequest(c, query), nil
		},
		pageSize: func(answer []byte) (int, error) {
			var page hits
			err := json.Unmarshal(answer, &page)
			return len(page.numbers()), err
		},
		replace: func(ctx context.Context, agents []numberedAgent) error {
			if err := node.put(ctx, clonedIndex, len(agents), func(n int) document { return agents[n].document() }); err != nil {
				return err
			}
			return node.call(ctx, "POST /"+clonedIndex+"/_refresh", "", nil)
		},
	}, nil
}

// prepare makes a fresh clone, and checks both indexes.
func (o *openSearch) prepare(ctx context.Context, size int) error {
	for _, step := range [][2]string{
		{"GET /_cluster/health/" + keptIndex + "?wait_for_status=green"},
		{"DELETE /" + clonedIndex + "?ignore_unavailable=true"},
		{"PUT /" + keptIndex + "/_block/write"},
		{"POST /" + keptIndex + "/_clone/" + clonedIndex, `{"settings":{"index.number_of_replicas":0,"index.blocks.write":null}}`},
		{"GET /_cluster/health?wait_for_status=green"},
	} {
		if err := o.call(ctx, step[0], step[1], nil); err != nil {
			return err
		}
	}
	if err := o.checkIndex(ctx, keptIndex, size); err != nil {
		return err
	}
	return o.checkIndex(ctx, clonedIndex, size)
}

func (a numberedAgent) document() document {
	doc := document{Number: a.number, Text: combinedText(a.Name, a.Description, a.Skills), Protocol: string(catalog.A2A), Tag: category(a.number)}
	if a.Capabilities.Streaming {
		doc.Capability = filterCapability
	}
	return doc
}

func openSearchRequest(c class, text string) []byte {
	index, query, more := keptIndex, matchClause(text), ""
	switch c {
	case filters:
		query = fmt.Sprintf(`{"bool":{"must":%s,"filter":[{"term":{"tag":%q}},{"term":{"capability":%q}}]}}`, query, filterTag, filterCapability)
	case facets:
		more = `,"aggs":{"protocol":{"terms":{"field":"protocol"}},"tag":{"terms":{"field":"tag"}},"capability":{"terms":{"field":"capability"}}}`
	case pages:
		more = fmt.Sprint(`,"from":`, pageDepth)
	case writes:
		index = clonedIndex
	}
	body := searchBody(query, more)
	return fmt.Appendf(nil, "POST /%s/_search?filter_path=hits.hits.fields,aggregations HTTP/1.1\r\nHost: bench\r\n"+
		"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", index, len(body), body)
}
