package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/internal/ingest"
	"github.com/vouchdex/vouchdex/internal/store"
	"github.com/vouchdex/vouchdex/internal/textfile"
)

// readCatalog visits the source's one URL, so that its status is the visit's.
func (r *run) readCatalog(ctx context.Context) error {
	credential, err := r.source.Credential.read()
	target, targetErr := crawler.ParseTarget(r.source.Catalog)
	if err := errors.Join(err, targetErr); err != nil {
		return err
	}
	result := r.Crawler.Visit(ctx, crawler.Request{Target: target, AllowPrivate: true, Credential: credential})
	job := r.lease.Job
	job.Target = target.String()
	visit := ingest.NewVisit(job, result, r.Rules)
	err = r.update(ctx, func(tx *store.Tx, p *store.SourceProgress) error {
		_, findings, err := visit.Store(tx)
		p.Status.Read = len(result.Observations) + len(findings)
		note(&p.Status, len(findings), findings)
		return err
	})
	if err == nil && result.Outcome != crawler.Read && len(result.Findings) > 0 {
		return errors.New(result.Findings[0].Message)
	}
	return err
}

// listContent returns the file of domains, so that an edit counts as a change
// of settings. The sync reports a file that cannot be read.
func (s *Source) listContent() []byte {
	content, _ := textfile.Read(s.DomainsFile)
	return content
}

var badTarget = catalog.Rule{Code: "invalid_target", Severity: catalog.SeverityError, Fix: "Write one domain, URL, DID or handle on each line."}

// targets returns the source's distinct targets, and the lines that are none.
func (s *Source) targets() (targets []crawler.Target, bad []catalog.Finding, err error) {
	var content []byte
	if s.DomainsFile != "" {
		if content, err = textfile.Read(s.DomainsFile); err != nil {
			return nil, nil, err
		}
	}
	for i, line := range append(strings.Split(string(content), "\n"), s.Domains...) {
		text, _, _ := strings.Cut(line, "#")
		if strings.TrimSpace(text) == "" {
			continue
		}
		if target, err := crawler.ParseTarget(text); err != nil {
			bad = append(bad, badTarget.Saw("%v", err).At(fmt.Sprint(s.DomainsFile, ":", i+1)))
		} else {
			targets = append(targets, target)
		}
	}
	// In the order of the queue's keys, which is the fastest to write.
	slices.SortFunc(targets, func(a, b crawler.Target) int {
		return strings.Compare(a.Host()+" "+a.String(), b.Host()+" "+b.String())
	})
	return slices.Compact(targets), bad, nil
}

// jobsPerUpdate keeps a long list from holding the writer's lock.
const jobsPerUpdate = 2000

// queueDomains leaves the visits to the queue, which paces them by host.
func (r *run) queueDomains(ctx context.Context) error {
	targets, bad, err := r.source.targets()
	if err != nil {
		return err
	}
	err = r.update(ctx, func(_ *store.Tx, p *store.SourceProgress) error {
		p.Status.Read = len(bad)
		note(&p.Status, len(bad), bad)
		return nil
	})
	for chunk := range slices.Chunk(targets, jobsPerUpdate) {
		if err != nil {
			break
		}
		err = r.update(ctx, func(tx *store.Tx, _ *store.SourceProgress) error {
			for _, target := range chunk {
				tx.Enqueue(store.Job{
					Lane: store.RecrawlLane, Host: target.Host(), ID: r.source.Name + " " + string(catalog.URLID(target.String())),
					Target: target.String(), AllowPrivate: true, Provenance: r.lease.Job.Provenance, Claim: r.lease.Job.Claim,
				})
			}
			return nil
		})
	}
	return err
}

// Visited adds the visit to one of a source's domains to its status.
func Visited(tx *store.Tx, name string, found bool, why []catalog.Finding) {
	progress := tx.SourceProgress(name)
	if progress.Status.Read++; !found {
		note(&progress.Status, 1, why[:min(len(why), 1)])
	}
	tx.PutSourceProgress(name, progress)
}
