package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/vouchdex/vouchdex/bench/simulation"
)

type simulateBenchmark struct {
	Scenario  string `help:"Run only the scenarios whose name holds this text."`
	FirstSeed uint64 `default:"101" help:"The first seed. The formula was tuned on seeds 1 to 40."`
	Seeds     int    `default:"20" help:"How many seeds to average."`
}

func (b *simulateBenchmark) Run(ctx context.Context) error {
	if b.Seeds < 1 {
		return errors.New("--seeds must be at least 1")
	}
	fmt.Println("| Scenario | Mean | Beta | Fairness-Goodness | Formula 1 | Ours | Ours, anchored |\n|---|---|---|---|---|---|---|")
	for _, scenario := range simulation.Scenarios {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !strings.Contains(strings.ToLower(scenario.Name), strings.ToLower(b.Scenario)) {
			continue
		}
		row := []string{scenario.Name}
		for _, r := range scenario.Run(b.FirstSeed, b.Seeds,
			simulation.PlainMean, simulation.Beta, simulation.FairnessGoodness, simulation.Formula1, simulation.Ours, simulation.OursAnchored) {
			row = append(row, fmt.Sprintf("%.2f / %.1f / %+.0f", r.Correlation, r.InTop, r.Shift))
		}
		fmt.Println("|", strings.Join(row, " | "), "|")
	}
	return nil
}
