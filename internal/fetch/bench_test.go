package fetch_test

import (
	"fmt"
	"net/http"
	"runtime"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/fetch/fetchtest"
)

// BenchmarkOpenConnections holds a thousand requests open, each to its own host
// over TLS and HTTP/2. The figures include the server's half.
func BenchmarkOpenConnections(b *testing.B) {
	const hosts = 1000
	network := fetchtest.Serve(b, nil)
	for i := range hosts {
		network.Handle(fmt.Sprintf("h%d.example", i), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
		}))
	}
	for b.Loop() {
		client, before := fetchtest.Client(b, network.Options()), liveBytes()
		streams := make([]*fetch.Stream, hosts)
		var group errgroup.Group
		group.SetLimit(32)
		for i := range streams {
			group.Go(func() (err error) {
				streams[i], err = client.Open(b.Context(), fetch.Request{URL: fmt.Sprintf("https://h%d.example", i)})
				return err
			})
		}
		if err := group.Wait(); err != nil {
			b.Fatal(err)
		}
		b.ReportMetric((liveBytes()-before)/hosts, "live-B/host")
		for _, stream := range streams {
			stream.Close()
		}
	}
}

func liveBytes() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc + stats.StackInuse)
}
