package crawler

import (
	"context"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
	"github.com/vouchdex/vouchdex/internal/screen"
	"github.com/vouchdex/vouchdex/verify"
)

// observe verifies and screens a descriptor that was served from a URL, or
// from none if it is a file. The caller gives the entry its id and URL.
func (c *Crawler) observe(ctx context.Context, d *descriptor, servedFrom string, keys *documents) catalog.Observation {
	obs := catalog.Observation{
		Entry:   catalog.Entry{Protocol: d.Protocol, Version: d.Version, Profile: d.Profile, Findings: d.Findings.List()},
		Source:  d.source(),
		Release: d.Release,
	}
	verifier := verify.Verifier{Pins: c.Pins}
	if keys != nil {
		verifier = keys.verifier(ctx)
		defer keys.remember(ctx)
	}
	proof := d.prove(ctx, verifier, servedFrom, c.now())
	proof.Apply(&obs.Entry, d.signedProfile(proof))
	obs.KeysUnreachable = proof.Unreachable

	host := obs.Entry.Identity.Domain
	if host != "" {
		markForeign(obs.Entry.Endpoints, host)
	}
	obs.Entry.Findings = append(obs.Entry.Findings, screen.Profile(&obs.Entry.Profile, host)...)
	return obs
}

// prove spares an unsigned file, the bulk of an import, a second parse. A
// served one may still have a DID or a pin to answer to.
func (d *descriptor) prove(ctx context.Context, verifier verify.Verifier, servedFrom string, now time.Time) verify.Proof {
	if d.format.prove == nil || servedFrom == "" && !d.Signed {
		return verifier.Unsigned(servedFrom, now)
	}
	return d.format.prove(verifier, ctx, d.raw, servedFrom, now)
}

// source keeps the served bytes where it can, so that others can verify them.
func (d *descriptor) source() []byte {
	if d.Redacted || d.raw == nil {
		return d.Document.JSON()
	}
	return withoutBOM(d.raw)
}

// signedProfile reads the payload that verified, with the reader that read the
// served document, so that the two profiles differ only where they do.
func (d *descriptor) signedProfile(proof verify.Proof) catalog.Profile {
	if proof.Signed == nil {
		return catalog.Profile{}
	}
	payload, err := jsondoc.Parse(proof.Signed)
	if err != nil {
		return catalog.Profile{}
	}
	return d.format.Read(payload, d.Base).Profile
}

func markForeign(endpoints []catalog.Endpoint, host string) {
	for i, endpoint := range endpoints {
		_, name := protocol.SplitEndpoint(endpoint.URL)
		name, _ = catalog.NormalizeHost(name) // what is no host name is nobody's own
		endpoints[i].Foreign = !sameSite(name, host)
	}
}
