package main

import (
	"bufio"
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
}

// A measurement is how a server bore a load.
type measurement struct {
	perSecond float64
	p50, p99  time.Duration
}

func (m measurement) String() string {
	return fmt.Sprintf("%7.0f a second   p50 %6.2f ms   p99 %6.2f ms", m.perSecond, m.p50.Seconds()*1000, m.p99.Seconds()*1000)
}

// run keeps the load up for a time. Any answer but a success is an error.
func (l load) run(ctx context.Context, duration time.Duration) (measurement, error) {
	group, ctx := errgroup.WithContext(ctx)
	latencies := make([][]time.Duration, l.clients)
	var next atomic.Int64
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
				if err := exchange(ctx, connection, answers, l.requests[n%len(l.requests)]); err != nil {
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
	elapsed, all := time.Since(began), slices.Concat(latencies...)
	slices.Sort(all)
	return measurement{perSecond: float64(len(all)) / elapsed.Seconds(), p50: all[len(all)/2], p99: all[len(all)*99/100]}, nil
}

func exchange(ctx context.Context, connection net.Conn, answers *bufio.Reader, request []byte) error {
	if _, err := connection.Write(request); err != nil {
		return err
	}
	response, err := http.ReadResponse(answers, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		body, _ := io.ReadAll(response.Body)
		return fmt.Errorf("%s to %.200q: %.500s", response.Status, request, body)
	}
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return err
	}
	return ctx.Err()
}
