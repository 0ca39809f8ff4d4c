package source

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/crawler"
	"github.com/vouchdex/vouchdex/internal/ingest"
	"github.com/vouchdex/vouchdex/internal/store"
)

// importFolder imports the folder's files, unless none has changed.
func (r *run) importFolder(ctx context.Context, progress store.SourceProgress) (err error) {
	names, err := crawler.DescriptorFiles(r.source.Folder)
	if err != nil {
		return err
	}
	var listing []byte
	for _, name := range names {
		info, err := os.Stat(name)
		if err != nil {
			return err
		}
		listing = fmt.Appendln(listing, name, info.Size(), info.ModTime().UnixNano())
	}
	// The digest stands as the cursor, which also keeps the last import's tallies.
	digest := string(catalog.DigestOf(listing))
	if digest == progress.Cursor {
		return nil
	}

	work, err := ingest.NewImport(r.Store, r.Crawler, r.lease.Job.Claim, r.SpoolDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, work.Close()) }()
	for _, name := range names {
		if err := addFile(work, name); err != nil {
			return err
		}
	}
	report, err := work.Run(ctx, func(catalog.ImportReport) {})
	if err != nil {
		return err
	}
	return r.update(ctx, func(_ *store.Tx, p *store.SourceProgress) error {
		p.Cursor, p.Status.Read, p.Status.Failed, p.Status.Findings = digest, report.Documents, 0, nil
		note(&p.Status, report.Refused, report.Findings)
		return nil
	})
}

func addFile(work *ingest.Import, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return work.Add(name, file)
}
