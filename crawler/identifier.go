package crawler

import (
	"context"
	"errors"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/protocol"
	"github.com/vouchdex/vouchdex/verify"
)

// maxDescriptions limits the services followed from a DID document, which in
// practice has one.
const maxDescriptions = 10

// identifier lists the descriptions that a DID, or a handle's DID, points to.
func (v *visit) identifier(ctx context.Context, target Target, allowPrivate bool) Outcome {
	keys := &documents{visit: v, allowPrivate: allowPrivate}
	resolution, err := v.resolve(ctx, target, keys)
	if err != nil {
		v.findings.Append(unresolved.Saw("%v", err).At(target.text))
		return outcomeOfResolution(err)
	}
	return v.readDescriptions(ctx, resolution, keys.allowPrivate)
}

// tryAsHandle says nothing unless the host's name turns out to be a handle.
func (v *visit) tryAsHandle(ctx context.Context, root place) bool {
	handle, err := parseHandle(strings.TrimPrefix(root.url, "https://"))
	if err != nil {
		return false
	}
	keys := &documents{visit: v, allowPrivate: root.allowPrivate}
	resolution, err := v.resolve(ctx, handle, keys)
	return err == nil && v.readDescriptions(ctx, resolution, keys.allowPrivate) == Read
}

func (v *visit) resolve(ctx context.Context, target Target, keys *documents) (*verify.Resolution, error) {
	defer keys.remember(ctx)
	verifier := keys.verifier(ctx)
	did := target.text
	if handle, ok := strings.CutPrefix(target.text, handleScheme); ok {
		var err error
		if did, err = verifier.ResolveHandle(ctx, handle); err != nil {
			return nil, err
		}
	}
	return verifier.ResolveDID(ctx, did)
}

func outcomeOfResolution(err error) Outcome {
	if status, ok := errors.AsType[statusError](err); ok {
		return outcomeOfStatus(int(status))
	}
	if fetch.KindOf(err) != "" {
		return outcomeOfError(err)
	}
	return Unusable
}

func (v *visit) readDescriptions(ctx context.Context, resolution *verify.Resolution, allowPrivate bool) Outcome {
	if len(resolution.Descriptions) == 0 {
		v.findings.Append(noDescription.Saw("the DID document has no service of type AgentDescription").At(resolution.ID))
		return Unusable
	}
	outcome := NotFound
	for _, link := range resolution.Descriptions[:min(len(resolution.Descriptions), maxDescriptions)] {
		address, err := catalog.NormalizeURL(protocol.RedactURLs(link))
		if err != nil {
			v.findings.Append(badLink.Saw("a service cannot be followed: %v", err).At(resolution.ID))
			outcome = best(outcome, Unusable)
			continue
		}
		_, a := v.readDescriptor(ctx, place{address, allowPrivate})
		outcome = best(outcome, v.report(a))
	}
	return outcome
}
