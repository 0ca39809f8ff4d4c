package crawler

import "github.com/vouchdex/vouchdex/verify"

// Documents returns a source of keys and DID documents for one check that is
// no part of a visit, such as that of a signed request.
func (c *Crawler) Documents(allowPrivate bool) verify.Documents {
	return &documents{visit: c.newVisit(), allowPrivate: allowPrivate}
}
