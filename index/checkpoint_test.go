package index

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// history is three batches, the later ones replacing and removing entries.
func history() [][]Change {
	batches := make([][]Change, 3)
	for i := range 90 {
		change := listed(agent(fmt.Sprint("n", i%50), fmt.Sprint("weather in city", i%9), fmt.Sprint("s: rain on day", i)))[0]
		if i > 50 && i%4 == 0 {
			change.Units = nil
		}
		batches[i/30] = append(batches[i/30], change)
	}
	return batches
}

// catchUp applies the batches that follow the index's cursor, as its owner would.
func catchUp(t *testing.T, ix *Index) {
	t.Helper()
	batches := history()
	for cursor := ix.Cursor(); cursor < uint64(len(batches)); cursor++ {
		check(t, ix.Apply(batches[cursor], cursor+1))
		check(t, ix.flush())
	}
}

func damage(t *testing.T, random *rand.Rand, dir string) {
	t.Helper()
	files := must(filepath.Glob(filepath.Join(dir, checkpointFolder, "*")))(t)
	path := files[random.IntN(len(files))]
	if random.IntN(2) == 0 {
		path = filepath.Join(dir, checkpointFolder, rootFile)
	}
	data := must(os.ReadFile(path))(t)
	switch random.IntN(6) {
	case 0:
		check(t, os.Remove(path))
		return
	case 1:
		data = data[:random.IntN(len(data))]
	case 2:
		start := random.IntN(len(data))
		clear(data[start:min(len(data), start+4096)])
	default:
		for flipped := 0; flipped < 3; {
			if i := random.IntN(len(data)); data[i] != 0 { // most of a page is padding
				data[i] ^= 1 << random.IntN(8)
				flipped++
			}
		}
	}
	check(t, os.WriteFile(path, data, 0o600))
}

func TestDamageChangesNoAnswer(t *testing.T) {
	original := t.TempDir()
	ix := openAt(t, original)
	catchUp(t, ix)
	want := find(t, ix, "rain in city3")
	check(t, ix.Close())

	for seed := range uint64(30) {
		dir := t.TempDir()
		check(t, os.CopyFS(dir, os.DirFS(original)))
		damage(t, rand.New(rand.NewPCG(seed, 0)), dir)
		ix := openAt(t, dir)
		catchUp(t, ix)
		if diff := cmp.Diff(want, find(t, ix, "rain in city3")); diff != "" {
			t.Errorf("seed %d (-want +got):\n%s", seed, diff)
		}
		check(t, ix.Close())
	}
}

func TestAnIndexOfAnotherLogIsDiscarded(t *testing.T) {
	for epoch, head := range map[string]uint64{"another epoch": 3, "epoch": 2} {
		dir := t.TempDir()
		ix := openAt(t, dir)
		catchUp(t, ix)
		check(t, ix.Close())

		ix = must(Open(dir, epoch, head, slog.New(slog.DiscardHandler)))(t)
		if total := find(t, ix, "weather").Total; total != 0 || ix.Cursor() != 0 {
			t.Errorf("for %q at %d it opened with %d entries at cursor %d, want it empty", epoch, head, total, ix.Cursor())
		}
		check(t, ix.Close())
	}
}

func TestACrashFallsBackToTheCheckpoint(t *testing.T) {
	dir, crashed := t.TempDir(), t.TempDir()
	ix := openAt(t, dir)
	defer ix.Close()
	check(t, ix.Apply(listed(agent("early", "weather")), 1))
	check(t, ix.flush())
	for ix.savedRoot == nil { // Bleve may be tidying its root file
		check(t, ix.Checkpoint())
	}
	check(t, ix.Apply(listed(agent("late", "weather")), 2))
	check(t, os.CopyFS(filepath.Join(crashed, checkpointFolder), os.DirFS(filepath.Join(dir, checkpointFolder))))

	reopened := openAt(t, crashed)
	defer reopened.Close()
	if got := names(t, find(t, reopened, "weather")); reopened.Cursor() != 1 || !cmp.Equal(got, []string{"early"}) {
		t.Errorf("reopened with %q at cursor %d, want the early entry at cursor 1", got, reopened.Cursor())
	}
}
