package service

import (
	"context"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/verify"
)

const (
	// documentLifetime is how long a revoked key can still sign. A busy reporter's
	// host is asked for its DID document this often, not once for every report.
	documentLifetime = 30 * time.Second
	maxDocumentBytes = 32 << 20
)

type documentKey struct {
	url          string
	allowPrivate bool
}

func newDocumentCache() *otter.Cache[documentKey, []byte] {
	return otter.Must(&otter.Options[documentKey, []byte]{
		MaximumWeight:    maxDocumentBytes,
		Weigher:          func(key documentKey, document []byte) uint32 { return uint32(len(key.url) + len(document)) },
		ExpiryCalculator: otter.ExpiryWriting[documentKey, []byte](documentLifetime),
	})
}

// verifier returns the verifier of those who sign reports and receipts.
// allowPrivate is for a DID that the operator named.
func (s *Service) verifier(allowPrivate bool) verify.Verifier {
	return verify.Verifier{Pins: s.options.Crawler.Pins, Documents: documentsFunc(func(ctx context.Context, url string) ([]byte, error) {
		return s.signerDocument(ctx, documentKey{url, allowPrivate})
	})}
}

type documentsFunc func(ctx context.Context, url string) ([]byte, error)

func (f documentsFunc) Get(ctx context.Context, url string) ([]byte, error) { return f(ctx, url) }

func (s *Service) signerDocument(ctx context.Context, key documentKey) ([]byte, error) {
	return s.documents.Get(ctx, key, otter.LoaderFunc[documentKey, []byte](func(ctx context.Context, key documentKey) ([]byte, error) {
		// A stranger must not be able to aim our requests at a domain.
		if !key.allowPrivate {
			if err := s.domains.allow(catalog.RegistrableDomain(catalog.Host(key.url)), s.options.Now()); err != nil {
				return nil, err
			}
		}
		return s.options.Crawler.Documents(key.allowPrivate).Get(context.WithoutCancel(ctx), key.url)
	}))
}
