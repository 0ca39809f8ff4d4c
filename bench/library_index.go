package main

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/index"
	"github.com/vouchdex/vouchdex/reputation"
)

var everyone = []string{"all"}

// openIndex returns our index, with a different reputation for every agent.
func openIndex(ctx context.Context, data dataset) (*library, error) {
	open := func() (*index.Index, error) {
		return index.Open(filepath.Join(data.dir, "index"), "bench", uint64(data.size), slog.Default())
	}
	ix, err := open()
	if err == nil && ix.Cursor() < uint64(data.size) {
		// It is opened again, to be as a later run will find it.
		if err = errors.Join(fillIndex(ctx, ix, data), ix.Close()); err == nil {
			ix, err = open()
		}
	}
	if err != nil {
		return nil, err
	}
	if err := ix.SetStandings(randomStandings(data)); err != nil {
		return nil, errors.Join(err, ix.Close())
	}
	printRow("form", ourName, "analysis, reputation and the text of the hits included")
	return &library{name: ourName, pid: os.Getpid(), close: ix.Close, pass: func(queries []string) (latencies []time.Duration, hits int, err error) {
		for _, query := range queries {
			began := time.Now()
			results, err := ix.Search(index.Query{Text: query, Filter: index.Filter{Audiences: everyone}, Limit: 10})
			if err != nil {
				return nil, 0, err
			}
			latencies, hits = append(latencies, time.Since(began)), hits+len(results.Hits)
		}
		return latencies, hits, nil
	}}, nil
}

// fillIndex adds the agents that an index lacks. Its cursor counts those it has.
func fillIndex(ctx context.Context, ix *index.Index, data dataset) error {
	const batch = 5000 // as the server's
	for first := int(ix.Cursor()); first < data.size; first += batch {
		var changes []index.Change
		for n := first; n < min(first+batch, data.size); n++ {
			entry := data.agent(n).entry()
			changes = append(changes, index.Change{ID: entry.ID, Units: []index.Unit{{Entry: entry, Group: entry.ID, Audiences: everyone}}})
		}
		if err := errors.Join(ix.Apply(changes, uint64(first+len(changes))), ix.Checkpoint(), ctx.Err()); err != nil {
			return err
		}
	}
	settle(ctx, os.Getpid())
	return ix.Checkpoint()
}

func (a agent) entry() *catalog.Entry {
	entry := &catalog.Entry{ID: a.id(), Protocol: catalog.A2A, Revision: catalog.DigestOf([]byte(a.URL)), Version: a.Version}
	entry.Name, entry.Description, entry.Tags = a.Name, a.Description, a.Skills[0].Tags
	entry.Endpoints = []catalog.Endpoint{{URL: a.URL, Binding: "JSONRPC", ProtocolVersion: a.ProtocolVersion}}
	for _, s := range a.Skills {
		entry.Skills = append(entry.Skills, catalog.Skill{ID: s.ID, Name: s.Name, Description: s.Description, Tags: s.Tags})
	}
	return entry
}

// randomStandings spreads the scores of outcomes evenly from 0.2 to 0.9.
func randomStandings(data dataset) map[catalog.ID]*index.Standing {
	random := rand.New(rand.NewPCG(5, 6))
	availability := reputation.Unrated().Availability
	standings := make(map[catalog.ID]*index.Standing, data.size)
	for n := range data.size {
		outcomes := catalog.Estimate{Score: 0.2 + 0.7*random.Float64(), Rating: catalog.Rated}
		standings[data.agent(n).id()] = &index.Standing{Reputation: reputation.Combine(outcomes, availability)}
	}
	return standings
}
