package verify

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/verify/did"
)

// handleText is a WNS handle: a local part, then a domain of at least two labels.
var handleText = regexp.MustCompile(`^([a-z0-9](?:-?[a-z0-9]){0,62})\.((?:[a-z0-9-]{1,63}\.)+[a-z][a-z0-9-]{0,62})$`)

// ResolveHandle returns the DID behind a WNS handle, such as alice.example.com
// or wba://alice.example.com. The handle's provider must name an active DID on
// its own domain, and that DID's document must point back to the provider.
func (v Verifier) ResolveHandle(ctx context.Context, handle string) (string, error) {
	handle = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(handle)), "wba://")
	parts := handleText.FindStringSubmatch(handle)
	if parts == nil {
		return "", fmt.Errorf("%q is not a handle, such as alice.example.com", handle)
	}
	domain := parts[2]
	recordURL := "https://" + domain + "/.well-known/handle/" + parts[1]
	id, err := v.handleTarget(ctx, handle, recordURL)
	if err == nil {
		err = v.confirmHandle(ctx, id, handle, recordURL)
	}
	if err != nil {
		return "", fmt.Errorf("handle %s: %w", handle, err)
	}
	return id.String(), nil
}

// handleTarget is the forward direction: the DID that the provider names.
func (v Verifier) handleTarget(ctx context.Context, handle, recordURL string) (did.DID, error) {
	record, err := v.getJSON(ctx, recordURL)
	if err != nil {
		return did.DID{}, err
	}
	if named := record.Get("handle").Text(); !strings.EqualFold(named, handle) {
		return did.DID{}, fmt.Errorf("%s answers for the handle %q", recordURL, named)
	}
	if status := record.Get("status").Text(); status != "active" {
		return did.DID{}, fmt.Errorf("its status is %q, not active", status)
	}
	id, err := did.Parse(record.Get("did").Text())
	if err != nil {
		return did.DID{}, err
	}
	if catalog.Host(id.URL) != catalog.Host(recordURL) {
		return did.DID{}, fmt.Errorf("%s is not on the handle's domain", id)
	}
	return id, nil
}

// confirmHandle is the reverse direction. The DID links to the handle's record
// or, to keep the handle private, to a confirmation by the same provider.
func (v Verifier) confirmHandle(ctx context.Context, id did.DID, handle, recordURL string) error {
	doc, err := v.document(ctx, id)
	if err != nil {
		return err
	}
	if doc.Deactivated {
		return fmt.Errorf("%s: %w", id, ErrDeactivated)
	}
	var confirmationURL string
	for _, link := range doc.Services("ANPHandleService") {
		if link == recordURL {
			return nil
		}
		if strings.HasPrefix(link, catalog.Origin(recordURL)+"/.well-known/handle/by-did?") {
			confirmationURL = link
		}
	}
	if confirmationURL == "" {
		return fmt.Errorf("%s has no ANPHandleService that points back to %s", id, recordURL)
	}
	answer, err := v.getJSON(ctx, confirmationURL)
	if err != nil {
		return err
	}
	named := answer.Get("handle").Text()
	if answer.Get("did").Text() != doc.ID || !strings.EqualFold(named, handle) && (named != "" || !answer.Get("confirmed").True()) {
		return fmt.Errorf("%s does not confirm it for %s", confirmationURL, id)
	}
	return nil
}

func (v Verifier) getJSON(ctx context.Context, url string) (jsondoc.Value, error) {
	data, err := v.get(ctx, url)
	if err != nil {
		return jsondoc.Value{}, err
	}
	doc, err := jsondoc.Parse(data)
	if err != nil {
		return jsondoc.Value{}, fmt.Errorf("%s: %w", url, err)
	}
	return doc, nil
}
