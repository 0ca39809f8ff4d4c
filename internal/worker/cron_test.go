package worker_test

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/vouchdex/vouchdex/internal/worker"
)

func TestParseSchedule(t *testing.T) {
	for text, good := range map[string]bool{
		"@every 5m": true, " 0 3 * * * ": true, "TZ=UTC @daily": true, "TZ=UTC": false, "CRON_TZ=UTC ": false, "hourly": false, "": false,
	} {
		if _, err := worker.ParseSchedule(text); (err == nil) != good {
			t.Errorf("ParseSchedule(%q) = %v", text, err)
		}
	}
}

func TestTasksOutliveAPanicAndNeverOverlap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute+time.Second)
		defer cancel()
		var panicking, slow atomic.Int32
		worker.RunTasks(ctx, slog.New(slog.DiscardHandler),
			worker.Task{Schedule: cron.Every(time.Minute), Run: func(context.Context) error { panicking.Add(1); panic("bug") }},
			worker.Task{Schedule: cron.Every(time.Minute), Run: func(ctx context.Context) error { slow.Add(1); <-ctx.Done(); return nil }},
		)
		if panicking.Load() != 10 || slow.Load() != 1 {
			t.Errorf("in ten minutes the panicking task ran %d times and the slow one %d, want 10 and 1", panicking.Load(), slow.Load())
		}
	})
}
