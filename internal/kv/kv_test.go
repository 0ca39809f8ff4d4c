package kv_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/vouchdex/vouchdex/internal/kv"
)

func open(t *testing.T, path string) kv.DB {
	t.Helper()
	db, err := kv.OpenBolt(path, time.Now)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func scan(db kv.DB, bucket kv.Bucket, prefix, from string) (rows []string, err error) {
	err = db.View(context.Background(), func(tx kv.Tx) error {
		for key, value := range tx.Scan(bucket, []byte(prefix), []byte(from)) {
			rows = append(rows, string(key)+"="+string(value))
		}
		return nil
	})
	return rows, err
}

// write deletes the keys whose value is empty, and stores the rest.
func write(tx kv.Tx, bucket kv.Bucket, writes map[string]string) {
	for k, v := range writes {
		if tx.Delete(bucket, []byte(k)); v != "" {
			tx.Put(bucket, []byte(k), []byte(v))
		}
	}
}

func TestBehavesLikeASortedMap(t *testing.T) {
	db := open(t, filepath.Join(t.TempDir(), "db"))
	errRollBack := errors.New("roll back")
	key, bound := rapid.StringMatching(`[ab]{1,3}`), rapid.StringMatching(`[ab]{0,2}`)
	var runs int
	rapid.Check(t, func(t *rapid.T) {
		runs++
		bucket, model := kv.Bucket(fmt.Sprint(runs)), map[string]string{}
		for range 3 {
			writes := rapid.MapOf(key, bound).Draw(t, "writes")
			result := rapid.SampledFrom([]error{nil, errRollBack}).Draw(t, "result")
			err := db.Update(t.Context(), func(tx kv.Tx) error {
				write(tx, bucket, writes)
				return result
			})
			if !errors.Is(err, result) {
				t.Fatalf("Update() = %v, want %v", err, result)
			}
			if err == nil {
				maps.Copy(model, writes)
			}
		}
		prefix, from := bound.Draw(t, "prefix"), bound.Draw(t, "from")
		var want []string
		for _, k := range slices.Sorted(maps.Keys(model)) {
			if model[k] != "" && strings.HasPrefix(k, prefix) && k >= from {
				want = append(want, k+"="+model[k])
			}
		}
		if got, err := scan(db, bucket, prefix, from); err != nil || !cmp.Equal(got, want) {
			t.Fatalf("Scan() = %v, %v; want %v", got, err, want)
		}
	})
}

func TestAFailedWriteFailsItsTransaction(t *testing.T) {
	db := open(t, filepath.Join(t.TempDir(), "db"))
	err := db.Update(t.Context(), func(tx kv.Tx) error {
		tx.Put("b", []byte("good"), []byte("1"))
		tx.Put("b", nil, []byte("a key cannot be empty"))
		return nil
	})
	if rows, _ := scan(db, "b", "", ""); err == nil || len(rows) > 0 {
		t.Errorf("Update() = %v and stored %v, want an error and nothing stored", err, rows)
	}
}

func TestASecondOpenIsRefused(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "db")
	open(t, path)
	if _, err := kv.OpenBolt(path, time.Now); !errors.Is(err, kv.ErrInUse) {
		t.Errorf("OpenBolt() = %v, want ErrInUse", err)
	}
}

// slowDB counts transactions, and takes long enough over each for others to queue.
type slowDB struct {
	kv.DB
	commits atomic.Int32
}

func (s *slowDB) Update(ctx context.Context, fn func(kv.Tx) error) error {
	time.Sleep(2 * time.Millisecond)
	err := s.DB.Update(ctx, fn)
	if err == nil {
		s.commits.Add(1)
	}
	return err
}

func TestGroupedUpdatesShareCommitsButNotFailures(t *testing.T) {
	slow := &slowDB{DB: open(t, filepath.Join(t.TempDir(), "db"))}
	db := kv.Grouped(slow)
	errTenth := errors.New("every tenth fails")
	var wg sync.WaitGroup
	for i := range 200 {
		wg.Go(func() {
			var want error
			if i%10 == 0 {
				want = errTenth
			}
			got := db.Update(t.Context(), func(tx kv.Tx) error {
				tx.Put("b", fmt.Append(nil, i), []byte("x"))
				return want
			})
			if !errors.Is(got, want) {
				t.Errorf("update %d = %v, want %v", i, got, want)
			}
		})
	}
	wg.Wait()
	if rows, _ := scan(db, "b", "", ""); len(rows) != 180 || slow.commits.Load() >= 180 {
		t.Errorf("stored %d rows in %d commits, want 180 rows in fewer commits", len(rows), slow.commits.Load())
	}
}

func TestGroupedUpdatesOutliveAPanic(t *testing.T) {
	db := kv.Grouped(open(t, filepath.Join(t.TempDir(), "db")))
	func() {
		defer func() { _ = recover() }()
		_ = db.Update(t.Context(), func(kv.Tx) error { panic("bug") })
	}()
	if err := db.Update(t.Context(), func(kv.Tx) error { return nil }); err != nil {
		t.Errorf("Update() after a panic = %v", err)
	}
}
