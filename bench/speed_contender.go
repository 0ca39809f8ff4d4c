package main

import (
	"context"
	"fmt"
	"time"
)

// A contender is a loaded server, and how to put each class of search to it.
type contender struct {
	*process
	name   string
	data   dataset
	warmUp time.Duration
	// request returns a search as it goes on the wire, and pageSize counts the hits in its answer.
	request  func(ctx context.Context, c class, query string) ([]byte, error)
	pageSize func(answer []byte) (int, error)
	// replace returns once the agents are on disk and searchable.
	replace func(ctx context.Context, agents []numberedAgent) error

	replaced int
}

type numberedAgent struct {
	agent
	number int
}

func (e *contender) load(ctx context.Context, c class, queries []string, clients int) (*load, error) {
	l := &load{address: e.address, clients: clients}
	for _, query := range queries {
		request, err := e.request(ctx, c, query)
		if err != nil {
			return nil, err
		}
		l.requests = append(l.requests, request)
	}
	return l, nil
}

// meanPageSize samples a load's answers, since an engine that finds nothing would seem fast.
func (e *contender) meanPageSize(ctx context.Context, l *load) (float64, error) {
	sample, total := min(len(l.requests), 20), 0
	for n := range sample {
		answer, err := l.answer(ctx, n)
		if err != nil {
			return 0, err
		}
		size, err := e.pageSize(answer)
		if err != nil {
			return 0, err
		}
		total += size
	}
	if total == 0 {
		return 0, fmt.Errorf("%s found nothing for %d queries", e.name, sample)
	}
	return float64(total) / float64(sample), nil
}

// keepWriting replaces a batch of agents each second. It says so if the engine cannot keep up.
func (e *contender) keepWriting(ctx context.Context, batch int, duration time.Duration) error {
	const scatter = 7919 // a prime, to spread the changes over the index
	began := time.Now()
	for due := time.Duration(0); due < duration; due += time.Second {
		time.Sleep(due - time.Since(began))
		agents := make([]numberedAgent, batch)
		for i := range agents {
			n := e.replaced * scatter % e.data.size
			agents[i] = numberedAgent{e.data.agent(n), n}
			// The time makes it a change even to data that an earlier run wrote to.
			agents[i].Description += fmt.Sprint(" ", time.Now().Unix())
			e.replaced++
		}
		if err := e.replace(ctx, agents); err != nil {
			return err
		}
	}
	if late := time.Since(began) - duration; late > time.Second {
		printRow(string(writes), e.name, "finished a round's writes %.1f s late", late.Seconds())
	}
	return nil
}
