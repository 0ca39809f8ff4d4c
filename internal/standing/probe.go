package standing

import (
	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler/probe"
	"github.com/vouchdex/vouchdex/internal/store"
	"github.com/vouchdex/vouchdex/reputation"
)

// WatchOf returns an agent's watch, aimed at its latest revision. Availability
// starts again when the endpoint moves to another host.
func WatchOf(tx *store.Tx, record *store.Record) store.Watch {
	watch := tx.Watch(record.ID)
	if watch.Revision == record.Revision {
		return watch
	}
	var target probe.Target
	if entry, ok := tx.Entry(record, record.Revision); ok {
		target, _ = probe.TargetOf(entry)
	}
	if target.Host() != watch.Target.Host() {
		watch.Uptime = reputation.Uptime{}
	}
	watch.Revision, watch.Target = record.Revision, target
	return watch
}

// AddProbe records a probe of an agent, unless its endpoint has changed since.
func AddProbe(tx *store.Tx, id catalog.ID, target probe.Target, result catalog.Probe) {
	record, ok := tx.Record(id)
	if !ok {
		return
	}
	watch := WatchOf(tx, &record)
	if watch.Target == target && result.State != "" {
		watch.Uptime = watch.Uptime.With(result)
	}
	tx.PutWatch(id, watch)
	Store(tx, id, tx.Standing(id))
}
