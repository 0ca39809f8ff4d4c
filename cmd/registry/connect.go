package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/client"
)

const defaultURL = "http://127.0.0.1:8080"

// connection holds the flags of every command that talks to a registry.
type connection struct {
	URL   string `env:"REGISTRY_URL" help:"The registry's address (default: ${default_url})."`
	Token string `env:"REGISTRY_TOKEN" hidden:""`
	Data  string `env:"REGISTRY_DATA" default:"${default_data}" type:"path" placeholder:"DIR" help:"Where to find a local registry's admin token, unless REGISTRY_TOKEN gives a token."`

	audience string
}

// call runs fn with a client, and says what to do about the usual failures.
func call[T any](c connection, fn func(*client.Client) (T, error)) (result T, err error) {
	address, token := cmp.Or(strings.TrimSpace(c.URL), defaultURL), strings.TrimSpace(c.Token)
	if !strings.Contains(address, "://") {
		return result, errors.New("the registry's address must start with http:// or https://")
	}
	if local, recorded, ok := localToken(c.Data, address); ok && token == "" {
		token, address = local, recorded
	}
	// A redirect could take the token to another port of the same host.
	noRedirects := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	registry, err := client.New(address, client.Options{Token: token, Audience: c.audience, HTTPClient: noRedirects})
	if err != nil {
		return result, err
	}
	result, err = fn(registry)
	if dial, ok := errors.AsType[*net.OpError](err); ok && dial.Op == "dial" {
		return result, fmt.Errorf(`no registry answers at %s (%w): start one with "registry serve", or set REGISTRY_URL`, address, dial.Err)
	}
	if problem, ok := errors.AsType[*catalog.Problem](err); ok && problem.Code == "unauthenticated" {
		return result, fmt.Errorf("%s needs a credential: set REGISTRY_TOKEN, or set REGISTRY_DATA to the folder that holds its %s", address, tokenFile)
	}
	return result, err
}

// listingFlags say which listing a command makes.
type listingFlags struct {
	Team       string             `help:"The team that owns the listing."`
	Visibility catalog.Visibility `placeholder:"all|team" help:"Who sees the listing (default: all)."`
}
