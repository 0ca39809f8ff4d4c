package reputation

import (
	"fmt"
	"math"
	"slices"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/vouchdex/vouchdex/catalog"
)

// explain says in sentences how a score came about.
func explain(d catalog.OutcomesDetail, voided int, inherited bool) []string {
	sentences := []string{verdict(d.Estimate)}
	for _, class := range []catalog.ReporterClass{catalog.ClassAnchor, catalog.ClassDomain, catalog.ClassFree, catalog.ClassSelf} {
		if pools := slices.DeleteFunc(slices.Clone(d.Pools), func(p catalog.Pool) bool { return p.Class != class }); len(pools) > 0 {
			sentences = append(sentences, explainClass(class, pools))
		}
	}
	if d.Window == catalog.WindowRecent {
		sentences = append(sentences, "Recent reports are worse than earlier ones, so they decide.")
	}
	if inherited {
		sentences = append(sentences, "The record of an earlier listing lowers the starting point.")
	}
	if voided > 0 {
		sentences = append(sentences, fmt.Sprintf("The agent may have changed hands, which leaves out %s of success.", count(voided, "earlier report")))
	}
	if d.Retractions > 0 {
		sentences = append(sentences, fmt.Sprintf("Reporters retracted %s.", count(d.Retractions, "report")))
	}
	return sentences
}

func verdict(e catalog.Estimate) string {
	if e.Rating == catalog.Unrated {
		return fmt.Sprintf("No report counts yet, so the score is a cautious %.2f.", e.Score)
	}
	return fmt.Sprintf("About %.0f%% of tasks succeed (%.0f%% to %.0f%%). Allowing for how much evidence there is, the score is %.2f.",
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
		who = count(reports, "report") + " from " + count(voices, "domain") + " in " + count(len(pools), "cohort")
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
