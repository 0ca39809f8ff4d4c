// Package schedule runs tasks at the times that cron expressions give.
package schedule

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/robfig/cron/v3"
)

// A Schedule is a cron expression, or a descriptor such as "@every 1m".
type Schedule struct {
	cron.Schedule
	text string
}

// Parse reads a [Schedule].
func Parse(text string) (Schedule, error) {
	text = strings.TrimSpace(text)
	// The parser panics on a time zone with nothing after it.
	if strings.Contains(text, "TZ=") && !strings.Contains(text, " ") {
		return Schedule{}, fmt.Errorf("the schedule %q has a time zone but no times", text)
	}
	schedule, err := cron.ParseStandard(text)
	if err != nil {
		return Schedule{}, fmt.Errorf(`%q is not a schedule such as "@every 5m" or "0 3 * * *": %w`, text, err)
	}
	if schedule.Next(time.Now()).IsZero() {
		return Schedule{}, fmt.Errorf("the schedule %q never comes", text)
	}
	return Schedule{schedule, text}, nil
}

// MustParse is [Parse] for a constant.
func MustParse(text string) Schedule {
	schedule, err := Parse(text)
	if err != nil {
		panic(err)
	}
	return schedule
}

// IsZero reports whether no schedule was given.
func (s Schedule) IsZero() bool { return s.Schedule == nil }

// MarshalText implements [encoding.TextMarshaler].
func (s Schedule) MarshalText() ([]byte, error) { return []byte(s.text), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Schedule) UnmarshalText(text []byte) (err error) {
	*s, err = Parse(string(text))
	return err
}

// A Task is work to repeat. Tasks only enqueue and tidy: what is slow goes
// through the queue, where it is leased.
type Task struct {
	Name     string
	Schedule cron.Schedule
	Run      func(context.Context) error
	// AtStart also runs it once without waiting for its time.
	AtStart bool
}

// Run runs each task on its schedule until ctx ends. A task never overlaps
// itself, and one that panics runs again next time.
func Run(ctx context.Context, log *slog.Logger, tasks ...Task) {
	logger := cron.PrintfLogger(slog.NewLogLogger(log.Handler(), slog.LevelError))
	// In the other order, a panic would leave the task marked as running for good.
	scheduler := cron.New(cron.WithLogger(logger), cron.WithChain(cron.SkipIfStillRunning(logger), cron.Recover(logger)))
	var first sync.WaitGroup
	defer first.Wait()
	for _, task := range tasks {
		id := scheduler.Schedule(task.Schedule, cron.FuncJob(func() {
			if err := task.Run(ctx); err != nil && ctx.Err() == nil {
				log.Error(task.Name, "error", err)
			}
		}))
		if task.AtStart {
			first.Go(scheduler.Entry(id).WrappedJob.Run)
		}
	}
	scheduler.Start()
	<-ctx.Done()
	<-scheduler.Stop().Done()
}
