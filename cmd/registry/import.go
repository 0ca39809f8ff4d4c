package main

import (
	"context"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/client"
)

type importCommand struct {
	Paths []string `arg:"" name:"path" help:"A file or folder of descriptors: JSON, JSON Lines, a registry API page or YAML. - is standard input."`
	listingFlags
	output
	connection
}

func (c *importCommand) Run(ctx context.Context) error {
	files, err := descriptorFiles(c.Paths)
	if err != nil {
		return err
	}
	var bar importBar
	report, err := call(c.connection, func(registry *client.Client) (*catalog.ImportReport, error) {
		return registry.Import(ctx, client.Import{Files: files, Team: c.Team, Visibility: c.Visibility, Progress: bar.show})
	})
	bar.clear()
	if err != nil {
		return err
	}
	if err := printResult(c.output, report, printImport); err != nil {
		return err
	}
	if report.Broken > 0 || report.Entries == 0 {
		return errReported
	}
	return nil
}

// findingsPerCode is as many alike as help a reader. The JSON has more.
const findingsPerCode = 10

func printImport(s *screen, report *catalog.ImportReport) {
	counts, omitted := map[string]int{}, report.OmittedFindings
	for _, finding := range report.Findings {
		if counts[finding.Code]++; counts[finding.Code] > findingsPerCode {
			omitted++
		} else {
			s.findings("", []catalog.Finding{finding})
		}
	}
	if omitted > 0 {
		s.line("… and %s; --json lists up to 1,000.", plural(omitted, "more finding", "more findings"))
	}
	if len(report.Findings) > 0 {
		s.line("")
	}
	others := report.Refused - report.Broken
	s.line("Imported %s from %s: %d added, %d updated, %d unchanged.%s%s",
		plural(report.Entries, "entry", "entries"), plural(report.Documents, "document", "documents"), report.Added, report.Updated, report.Unchanged,
		when(others > 0, " "+plural(others, "document is", "documents are")+" not about an agent."),
		when(report.Broken > 0, " "+plural(report.Broken, "document", "documents")+" could not be read."))
}

// An importBar shows progress on a terminal, and nothing elsewhere. It appears
// once the registry has counted the documents.
type importBar struct{ bar *progressbar.ProgressBar }

func (b *importBar) show(soFar catalog.ImportReport) {
	if b.bar == nil {
		// One step more than the documents, for the index to catch up.
		b.bar = progressbar.NewOptions(soFar.Documents+1,
			progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
			progressbar.OptionSetDescription("Importing"),
			progressbar.OptionShowIts(),
			progressbar.OptionSetItsString("documents"),
			progressbar.OptionFullWidth(),
			progressbar.OptionThrottle(50*time.Millisecond),
		)
	}
	_ = b.bar.Set(soFar.Read) // a bar that cannot be drawn is no reason to stop
}

func (b *importBar) clear() {
	if b.bar != nil {
		_ = b.bar.Clear()
	}
}
