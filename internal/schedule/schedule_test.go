package schedule_test

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/vouchdex/vouchdex/internal/schedule"
)

func TestParse(t *testing.T) {
	for text, good := range map[string]bool{
		"@every 5m": true, " 0 3 * * * ": true, "TZ=UTC @daily": true, "TZ=UTC": false, "CRON_TZ=UTC ": false, "hourly": false, "0 0 30 2 *": false, "": false,
	} {
		if _, err := schedule.Parse(text); (err == nil) != good {
			t.Errorf("Parse(%q) = %v", text, err)
		}
	}
}

func TestTasksOutliveAPanicAndNeverOverlap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute+time.Second)
		defer cancel()
		var panicking, slow atomic.Int32
		schedule.Run(ctx, slog.New(slog.DiscardHandler),
			schedule.Task{Schedule: cron.Every(time.Minute), Run: func(context.Context) error { panicking.Add(1); panic("bug") }},
			schedule.Task{Schedule: cron.Every(time.Minute), Run: func(ctx context.Context) error { slow.Add(1); <-ctx.Done(); return nil }},
		)
		if panicking.Load() != 10 || slow.Load() != 1 {
			t.Errorf("in ten minutes the panicking task ran %d times and the slow one %d, want 10 and 1", panicking.Load(), slow.Load())
		}
	})
}
