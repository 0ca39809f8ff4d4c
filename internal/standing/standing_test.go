package standing_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler/probe"
	"github.com/vouchdex/vouchdex/internal/kv"
	rt "github.com/vouchdex/vouchdex/internal/registrytest"
	"github.com/vouchdex/vouchdex/internal/standing"
	"github.com/vouchdex/vouchdex/internal/store"
)

func TestTheStoreStopsGrowingWithProbes(t *testing.T) {
	now, random := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), rand.New(rand.NewPCG(1, 1))
	db := rt.Must(kv.OpenBolt(filepath.Join(t.TempDir(), "db"), func() time.Time { return now }))(t)
	defer db.Close()
	records := rt.Must(store.Open(t.Context(), db))(t)

	bytesAfter := func(days int) (stored int) {
		for range days * 12 {
			now = now.Add(2 * time.Hour)
			rt.Check(t, records.Update(t.Context(), func(tx *store.Tx) error {
				for agent := range 5 {
					id := catalog.ImportID(catalog.A2A, fmt.Sprint(agent))
					state := []catalog.State{catalog.StateUp, catalog.StateUp, catalog.StateDown}[random.IntN(3)]
					tx.PutRecord(store.Record{ID: id})
					standing.AddProbe(tx, id, probe.Target{}, catalog.Probe{State: state, Reason: fmt.Sprint("failure ", now.Unix()), At: now})
				}
				tx.TrimChanges(now.Add(-6*time.Hour), 100)
				return nil
			}))
		}
		rt.Check(t, db.View(t.Context(), func(tx kv.Tx) error {
			for _, bucket := range []kv.Bucket{"entries", "watches", "standings", "changes", "log", "tiles", "marks"} {
				for key, value := range tx.Scan(bucket, nil, nil) {
					stored += len(key) + len(value)
				}
			}
			return nil
		}))
		return stored
	}
	if early, late := bytesAfter(10), bytesAfter(50); late > early*105/100 {
		t.Errorf("the store holds %d bytes after 10 days of probes and %d after 60", early, late)
	}
}
