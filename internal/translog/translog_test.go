package translog_test

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/vouchdex/vouchdex/internal/translog"
)

var signer = must(translog.NewSigner("registry.example/log", ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))))

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A memory is a log's storage, and its server.
type memory map[string][]byte

func (m memory) Get(key []byte) []byte { return m[string(key)] }
func (m memory) Put(key, value []byte) { m[string(key)] = value }

func (m memory) Fetch(_ context.Context, path string) ([]byte, error) {
	if path == translog.CheckpointPath {
		return must(signer.Checkpoint(m)).Signed, nil
	}
	return translog.ReadTile(m, path)
}

type fetcherFunc func(ctx context.Context, path string) ([]byte, error)

func (f fetcherFunc) Fetch(ctx context.Context, path string) ([]byte, error) { return f(ctx, path) }

func leaves(count int) (all []translog.Leaf) {
	for i := range count {
		all = append(all, sha256.Sum256(fmt.Append(nil, i)))
	}
	return all
}

func logOf(all []translog.Leaf) memory {
	m := memory{}
	must(translog.Append(m, all...))
	return m
}

// audit runs every check on a whole log.
func audit(fetcher translog.Fetcher, saved translog.Checkpoint) error {
	ctx := context.Background()
	a, err := translog.NewAuditor(ctx, fetcher, signer.VerifierKey)
	if err != nil {
		return err
	}
	return errors.Join(a.CheckConsistency(ctx, saved), a.CheckEntries(ctx))
}

// treeHash is the definition in RFC 6962.
func treeHash(all []translog.Leaf) [32]byte {
	switch len(all) {
	case 0:
		return sha256.Sum256(nil)
	case 1:
		return sha256.Sum256(append([]byte{0}, all[0][:]...))
	}
	split := 1 << (bits.Len(uint(len(all)-1)) - 1)
	left, right := treeHash(all[:split]), treeHash(all[split:])
	return sha256.Sum256(slices.Concat([]byte{1}, left[:], right[:]))
}

func TestALogThatOnlyGrowsPasses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all, m, size := leaves(1200), memory{}, 0
		saved := must(signer.Checkpoint(m))
		for _, batch := range rapid.SliceOfN(rapid.SampledFrom([]int{0, 1, 7, 255, 256, 300}), 1, 4).Draw(t, "batches") {
			first := must(translog.Append(m, all[size:size+batch]...))
			if err := audit(m, saved); err != nil || first != int64(size) {
				t.Fatalf("appended at %d, after %d: %v", first, size, err)
			}
			size, saved = size+batch, must(translog.OpenCheckpoint(must(signer.Checkpoint(m)).Signed, signer.VerifierKey))
			if saved.Size != int64(size) || saved.Root != treeHash(all[:size]) {
				t.Fatalf("wrong checkpoint at %d: %s", size, saved.Signed)
			}
		}
	})
}

// The size is the example in C2SP's specification.
func TestTilesOf70000(t *testing.T) {
	all := leaves(70_000)
	m := logOf(all)
	for path, size := range map[string]int{
		"tile/0/272": 8192, "tile/0/273.p/112": 112 * 32, "tile/0/000.p/5": 5 * 32, "tile/1/000": 8192, "tile/1/001.p/17": 17 * 32,
		"tile/2/000.p/1": 32, "tile/entries/000": 256 * 34, "tile/entries/273.p/112": 112 * 34,
		"tile/0/273": 0, "tile/0/273.p/113": 0, "tile/3/000.p/1": 0, "tile/63/000": 0, "tile/0/x001/000": 0, "tile/0/1": 0, "tile/00/000": 0,
		"tile/8/0/000": 0, "tile/data/000": 0, "0/000": 0, "tile/0/000.p/256": 0, "tile/0/x072/x057/x594/x037/x927/936": 0,
	} {
		if data, err := translog.ReadTile(m, path); len(data) != size || errors.Is(err, translog.ErrNoTile) != (size == 0) {
			t.Errorf("%s: got %d bytes, %v; want %d", path, len(data), err, size)
		}
	}
	a := must(translog.NewAuditor(t.Context(), m, signer.VerifierKey))
	if err := errors.Join(a.CheckInclusion(t.Context(), 300, all[300]), a.CheckEntries(t.Context())); err != nil || a.Checkpoint.Root != treeHash(all) {
		t.Errorf("%v: %s", err, a.Checkpoint.Signed)
	}
	for _, index := range []int64{-1, 301, 70_000} {
		if err := a.CheckInclusion(t.Context(), index, all[300]); !errors.Is(err, translog.ErrTampered) {
			t.Errorf("at %d: %v", index, err)
		}
	}
}

func TestAChangedOrDroppedEntryFails(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(1, 700).Draw(t, "size")
		all, victim := leaves(size+rapid.IntRange(0, 300).Draw(t, "growth")), rapid.IntRange(0, size-1).Draw(t, "victim")
		saved := must(signer.Checkpoint(logOf(all[:size])))
		if rapid.Bool().Draw(t, "drop") {
			all = slices.Delete(all, victim, victim+1)
		} else {
			all[victim][0]++
		}
		if err := audit(logOf(all), saved); !errors.Is(err, translog.ErrTampered) {
			t.Fatalf("a rewritten log: %v", err)
		}
	})
}

func TestAnyChangeToWhatIsServedFails(t *testing.T) {
	m, empty := logOf(leaves(600)), must(signer.Checkpoint(memory{}))
	paths := []string{"tile/0/000", "tile/0/001", "tile/0/002.p/88", "tile/1/000.p/2", "tile/entries/000", "tile/entries/001", "tile/entries/002.p/88"}
	rapid.Check(t, func(t *rapid.T) {
		victim := rapid.SampledFrom(paths).Draw(t, "path")
		data := must(translog.ReadTile(m, victim))
		if at := rapid.IntRange(0, len(data)-1).Draw(t, "at"); rapid.Bool().Draw(t, "cut") {
			data = data[:at]
		} else {
			data[at]++
		}
		err := audit(fetcherFunc(func(ctx context.Context, path string) ([]byte, error) {
			if path == victim {
				return data, nil
			}
			return m.Fetch(ctx, path)
		}), empty)
		if !errors.Is(err, translog.ErrTampered) {
			t.Fatal(err)
		}
	})
}

func TestAFailedFetchIsNotTampering(t *testing.T) {
	m := logOf(leaves(3))
	err := audit(fetcherFunc(func(ctx context.Context, path string) ([]byte, error) {
		if path == "tile/0/000.p/3" {
			return nil, context.DeadlineExceeded
		}
		return m.Fetch(ctx, path)
	}), must(signer.Checkpoint(m)))
	if !errors.Is(err, context.DeadlineExceeded) || errors.Is(err, translog.ErrTampered) {
		t.Error(err)
	}
}

func TestCheckpoints(t *testing.T) {
	signed := must(signer.Checkpoint(memory{})).Signed
	if want := "registry.example/log\n0\n47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=\n\n— registry.example/log "; !bytes.HasPrefix(signed, []byte(want)) {
		t.Errorf("got %s", signed)
	}
	other := must(translog.NewSigner("registry.example/log", ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, ed25519.SeedSize))))
	for _, forged := range [][]byte{nil, bytes.Replace(signed, []byte("\n0\n"), []byte("\n1\n"), 1), must(other.Checkpoint(memory{})).Signed} {
		if _, err := translog.OpenCheckpoint(forged, signer.VerifierKey); !errors.Is(err, translog.ErrTampered) {
			t.Errorf("%q: %v", forged, err)
		}
	}
}

func TestALeafCoversItsWholeRecord(t *testing.T) {
	record := translog.NewRecord(translog.KindReport, time.Unix(1, 0), "agent", []byte("body"))
	for i, change := range []func(*translog.Record){
		func(r *translog.Record) { r.Kind = translog.KindRetraction },
		func(r *translog.Record) { r.ReceivedAt = r.ReceivedAt.Add(time.Millisecond) },
		func(r *translog.Record) { r.Agent = "other" },
		func(r *translog.Record) { r.Body = "other" },
		func(r *translog.Record) { *r = translog.NewRecord(r.Kind, r.ReceivedAt, r.Agent, []byte("body")) },
	} {
		changed := record
		if change(&changed); changed.Leaf() == record.Leaf() {
			t.Errorf("change %d kept the leaf", i)
		}
	}
}

func FuzzTilePath(f *testing.F) {
	m := logOf(leaves(600))
	f.Add("tile/entries/x001/002.p/88")
	f.Fuzz(func(t *testing.T, path string) {
		if _, err := translog.ReadTile(m, path); err != nil && !errors.Is(err, translog.ErrNoTile) {
			t.Error(err)
		}
	})
}

func BenchmarkAppend(b *testing.B) {
	for _, batch := range []int{1, 1000} {
		m, all := memory{}, leaves(batch)
		b.Run(fmt.Sprint(batch), func(b *testing.B) {
			for b.Loop() {
				must(translog.Append(m, all...))
			}
		})
	}
}

func BenchmarkCheckpoint(b *testing.B) {
	m := logOf(leaves(100_000))
	for b.Loop() {
		must(signer.Checkpoint(m))
	}
}
