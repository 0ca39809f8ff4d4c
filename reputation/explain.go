package reputation

import (
	"fmt"
	"math"
	"slices"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/vouchdex/vouchdex/catalog"
)

func describe(pools []weighedPool) []catalog.Pool {
	described := make([]catalog.Pool, len(pools))
	for i, p := range pools {
		described[i] = catalog.Pool{
			Class: p.class, Since: p.opened, Reports: p.reports, Voices: len(p.voices),
			Mass: round(p.raw.mass), Counted: round(p.counted.mass), Mean: round(p.raw.rate()),
		}
	}
	return described
}

// circumstances are what shaped a score, and its figures do not show.
type circumstances struct {
	credit, prior float64
	// voided is how many successes came before the agent changed hands.
	voided int
}

// explain says in sentences how a score came about.
func explain(d catalog.OutcomesDetail, c circumstances) []string {
	sentences := []string{headline(d.Estimate)}
	for _, class := range []catalog.ReporterClass{catalog.ClassAnchor, catalog.ClassDomain, catalog.ClassFree, catalog.ClassSelf} {
		if pools := slices.DeleteFunc(slices.Clone(d.Pools), func(p catalog.Pool) bool { return p.Class != class }); len(pools) > 0 {
			sentences = append(sentences, explainClass(class, pools))
		}
	}
	if lost := math.Round(100 * (1 - c.credit)); lost > 0 {
		sentences = append(sentences, fmt.Sprintf("Reporters contradict each other more than chance explains, so domains count %.0f%% less.", lost))
	}
	if d.Window == catalog.WindowRecent {
		sentences = append(sentences, "Recent reports are much worse than earlier ones, so they decide.")
	}
	if c.prior < priorMean {
		sentences = append(sentences, "The record of an earlier listing lowers the starting point.")
	}
	if c.voided > 0 {
		sentences = append(sentences, fmt.Sprintf("The agent may have changed hands, which leaves out %s of success.", count(c.voided, "earlier report")))
	}
	if d.Retractions > 0 {
		sentences = append(sentences, fmt.Sprintf("Reporters retracted %s.", count(d.Retractions, "report")))
	}
	return sentences
}

func headline(e catalog.Estimate) string {
	if e.Rating == catalog.Unrated {
		return fmt.Sprintf("No report counts yet, so the score is a cautious %.2f.", e.Score)
	}
	return fmt.Sprintf("From its reports and what is usual, about %.0f%% of its tasks should succeed (%.0f%% to %.0f%%). Allowing for how much evidence there is, the score is %.2f.",
		100*e.Mean, 100*e.Interval[0], 100*e.Interval[1], e.Score)
}

func explainClass(class catalog.ReporterClass, pools []catalog.Pool) string {
	var reports, voices int
	var counted, successes float64
	for _, p := range pools {
		reports, voices = reports+p.Reports, voices+p.Voices
		counted, successes = counted+p.Counted, successes+p.Counted*p.Mean
	}
	var who string
	switch class {
	case catalog.ClassAnchor:
		who = count(reports, "report") + " from " + count(voices, "trusted reporter")
	case catalog.ClassDomain:
		who = count(reports, "report") + " from " + count(voices, "domain")
	case catalog.ClassFree:
		who = count(reports, "anonymous report")
	case catalog.ClassSelf:
		who = count(reports, "report") + " from the agent or its own domain"
	}
	if counted == 0 {
		return who + " counted as 0."
	}
	return fmt.Sprintf("%s counted as %g, with %.0f%% success.", who, math.Round(100*counted)/100, 100*successes/counted)
}

// count writes "1 report" or "1,000 reports".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return message.NewPrinter(language.English).Sprintf("%d %s", n, noun)
}
