package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// A load is the same clients asking the same requests, in turn, as fast as
// they are answered. The requests are ready as bytes, so that the clients take
// as little of the machine from the server as they can.
type load struct {
	address  string
	requests [][]byte
	clients  int
	// once ends the load when each request has been sent.
	once bool
	// sent is where the next run takes up the requests.
	sent int
}

// run keeps the load up for a time. Any answer but a success is an error.
func (l *load) run(ctx context.Context, duration time.Duration) (measurement, error) {
	group, ctx := errgroup.WithContext(ctx)
	latencies := make([][]time.Duration, l.clients)
	var next atomic.Int64
	next.Store(int64(l.sent))
	began := time.Now()
	for c := range l.clients {
		group.Go(func() error {
			connection, err := net.Dial("tcp", l.address)
			if err != nil {
				return err
			}
			defer connection.Close()
			answers := bufio.NewReaderSize(connection, 64<<10)
			for sent := time.Now(); sent.Sub(began) < duration; sent = time.Now() {
				n := int(next.Add(1) - 1)
				if l.once && n >= len(l.requests) {
					break
				}
				if err := exchange(ctx, connection, answers, l.requests[n%len(l.requests)], io.Discard); err != nil {
					return err
				}
				latencies[c] = append(latencies[c], time.Since(sent))
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return measurement{}, err
	}
	l.sent = int(next.Load())
	return measurement{elapsed: time.Since(began), latencies: slices.Concat(latencies...)}, nil
}

// answer sends one of the requests, and returns the body of its answer.
func (l *load) answer(ctx context.Context, n int) ([]byte, error) {
	connection, err := net.Dial("tcp", l.address)
	if err != nil {
		return nil, err
	}
	defer connection.Close()
	var body bytes.Buffer
	err = exchange(ctx, connection, bufio.NewReader(connection), l.requests[n], &body)
	return body.Bytes(), err
}

func exchange(ctx context.Context, connection net.Conn, answers *bufio.Reader, request []byte, body io.Writer) error {
	if _, err := connection.Write(request); err != nil {
		return err
	}
	response, err := http.ReadResponse(answers, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		problem, _ := io.ReadAll(response.Body)
		return fmt.Errorf("%s to %.200q: %.500s", response.Status, request, problem)
	}
	if _, err := io.Copy(body, response.Body); err != nil {
		return err
	}
	return ctx.Err()
}
