package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/client"
	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/internal/config"
	"github.com/vouchdex/vouchdex/internal/fetch"
)

type checkCommand struct {
	Target  string `arg:"" name:"target|file" help:"A domain, URL, DID or handle; or a file or folder of descriptors."`
	Config  string `env:"REGISTRY_CONFIG" type:"path" placeholder:"FILE" help:"The settings file, for its network and pins."`
	Offline bool   `env:"REGISTRY_OFFLINE" help:"Fetch nothing, not even the keys that a signed file names."`
	output
}

func (c *checkCommand) Run(ctx context.Context) error {
	settings, err := config.Load(c.Config)
	if err != nil {
		return err
	}
	fetcher, err := fetch.New(fetch.Options{Settings: settings.Network, Offline: c.Offline})
	if err != nil {
		return err
	}
	report, err := c.check(ctx, &crawler.Crawler{Fetcher: fetcher, Pins: settings.Pins})
	if err != nil {
		return err
	}
	if err := printResult(c.output, report, printCheck); err != nil {
		return err
	}
	if report.Failed() {
		return errReported
	}
	return nil
}

func (c *checkCommand) check(ctx context.Context, reader *crawler.Crawler) (*crawler.Report, error) {
	report := new(crawler.Report)
	if !namesFile(c.Target) {
		target, err := crawler.ParseTarget(c.Target)
		if err != nil {
			return nil, fmt.Errorf("it is neither a file nor a target: %w", err)
		}
		report.AddVisit(reader.Visit(ctx, crawler.Request{Target: target, AllowPrivate: true}))
		return report, nil
	}
	files, err := descriptorFiles([]string{c.Target})
	for _, file := range files {
		if err := checkFile(ctx, reader, file, report); err != nil {
			return nil, err
		}
	}
	return report, err
}

// namesFile also holds for a missing file, which must not be tried as a host.
func namesFile(text string) bool {
	if _, err := os.Stat(text); err == nil || text == "-" {
		return true
	}
	first, _, hasFolder := strings.Cut(text, "/")
	if hasFolder {
		return !strings.ContainsAny(strings.TrimLeft(first, "."), ".:")
	}
	return crawler.IsDescriptorFile(text)
}

func checkFile(ctx context.Context, reader *crawler.Crawler, file client.File, report *crawler.Report) error {
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	report.AddFile(ctx, reader, file.Name, content)
	return nil
}

// printCheck shows each entry as the steps that it went through.
func printCheck(s *screen, report *crawler.Report) {
	for _, e := range report.Entries {
		s.line("%s", joined(" ", e.Name, e.Version))
		s.fields("  ",
			"Fetched", e.URL,
			"Read as", fmt.Sprintf("%s, with %s and %s", e.Protocol, plural(len(e.Skills), "skill", "skills"), plural(len(e.Endpoints), "endpoint", "endpoints")),
		)
		printIdentity(s, "  ", e.Identity)
		for _, endpoint := range e.Endpoints {
			s.fields("  ", "Endpoint", endpointLine(endpoint))
		}
		s.findings("  ", e.Findings)
		s.line("")
	}
	s.findings("", report.Refusals())
	counts := map[catalog.Severity]int{}
	for _, finding := range report.Findings {
		counts[finding.Severity]++
	}
	s.line("%s would be listed; %s, %s.", plural(len(report.Entries), "entry", "entries"),
		plural(counts[catalog.SeverityError], "error", "errors"), plural(counts[catalog.SeverityWarning], "warning", "warnings"))
}
