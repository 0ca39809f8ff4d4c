package crawler

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/vouchdex/vouchdex/catalog"
)

// A Report tells a publisher what a registry would make of their descriptors.
type Report struct {
	Entries []catalog.Entry `json:"entries"`
	// Findings are all of them: those on the entries, and the refusals.
	Findings []catalog.Finding `json:"findings"`

	refusals []catalog.Finding
}

// AddVisit adds what a visit found.
func (r *Report) AddVisit(result Result) {
	for _, obs := range result.Observations {
		r.add(obs.Entry, obs.Entry.URL)
	}
	r.refuse(result.Findings...)
}

// AddFile adds the documents of a file, fetching any keys that they name.
func (r *Report) AddFile(ctx context.Context, c *Crawler, name string, content io.Reader) {
	before := len(r.Entries) + len(r.refusals)
	for doc, err := range Split(name, content) {
		if err != nil {
			r.refuse(Unreadable(err).At(doc.Source))
		} else if obs, why := c.CheckFile(ctx, doc); obs != nil {
			r.add(obs.Entry, doc.Source)
		} else {
			r.refuse(why...)
		}
	}
	if len(r.Entries)+len(r.refusals) == before {
		r.refuse(notDescriptor.Saw("the file holds no document").At(name))
	}
}

func (r *Report) add(entry catalog.Entry, source string) {
	body, err := entry.Body().Encode()
	if err != nil {
		r.refuse(Unreadable(err).At(source))
		return
	}
	entry.Revision = catalog.DigestOf(body)
	r.Entries = append(r.Entries, entry)
	for _, finding := range entry.Findings {
		r.Findings = append(r.Findings, finding.At(cmp.Or(finding.Source, source)))
	}
}

func (r *Report) refuse(why ...catalog.Finding) {
	r.Findings, r.refusals = append(r.Findings, why...), append(r.refusals, why...)
}

// Refusals returns the findings that belong to no entry.
func (r *Report) Refusals() []catalog.Finding { return r.refusals }

// Failed reports whether any finding is an error, or nothing would be listed.
func (r *Report) Failed() bool {
	return len(r.Entries) == 0 || slices.ContainsFunc(r.Findings, func(f catalog.Finding) bool { return f.Severity == catalog.SeverityError })
}

// IsOtherFormat reports whether a finding refuses a document that is sound, but
// describes no agent, or only links to one.
func IsOtherFormat(f catalog.Finding) bool {
	return f.Code == notDescriptor.Code || f.Code == entryTypeUnread.Code || f.Code == entryNotFetched.Code
}
