package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/client"
)

type identityCommand struct {
	Subject string `arg:"" help:"A URL, domain, DID, key thumbprint or agent id."`
	Signed  bool   `help:"Print the answer as a JWS, which can be checked offline for an hour."`
	Limit   int    `default:"10" help:"The size of the page, at most 100."`
	Cursor  string `help:"Go on from an earlier page."`
	output
	connection
}

func (c *identityCommand) Run(ctx context.Context) error {
	query := client.IdentityQuery{Subject: c.Subject, Limit: c.Limit, Cursor: c.Cursor}
	if c.Signed {
		statement, err := call(c.connection, func(registry *client.Client) (string, error) { return registry.IdentityStatement(ctx, query) })
		if err != nil {
			return err
		}
		return printResult(c.output, statement, func(s *screen, statement string) { s.line("%s", statement) })
	}
	page, err := call(c.connection, func(registry *client.Client) (*catalog.IdentityPage, error) { return registry.Identity(ctx, query) })
	if err != nil {
		return err
	}
	if err := printResult(c.output, page, printIdentities); err != nil || len(page.Results) > 0 {
		return err
	}
	return fmt.Errorf(`the registry has proved nothing about %s: "registry submit" has it look`, c.Subject)
}

func printIdentities(s *screen, page *catalog.IdentityPage) {
	for i, result := range page.Results {
		if i > 0 {
			s.line("")
		}
		s.line("%s (%s)", result.Name, result.Protocol)
		s.fields("  ", "ID", string(result.ID), "Read from", result.URL)
		printIdentity(s, "  ", result.Identity.Identity)
		for _, endpoint := range result.Endpoints {
			s.fields("  ", "Endpoint", endpointLine(endpoint))
		}
		for _, change := range result.Identity.KeyHistory {
			s.fields("  ", "Key history", joined(" ", formatTime(change.ObservedAt), string(change.Kind), strings.Join(change.Keys, " ")))
		}
	}
	if page.NextCursor != "" {
		s.line("")
		s.line("%d of %d. For the next page, add --cursor %s", len(page.Results), page.Total, page.NextCursor)
	}
}

var levelMeanings = map[catalog.Level]string{
	catalog.LevelNone:     "nothing was proved about its publisher",
	catalog.LevelAttested: "an upstream registry vouches for its name",
	catalog.LevelDomain:   "read over HTTPS from %s",
	catalog.LevelSigned:   "signed by a key that %s publishes",
	catalog.LevelPinned:   "signed by a key that the operator pinned, and read from %s",
}

func printIdentity(s *screen, indent string, identity catalog.Identity) {
	s.fields(indent,
		"Identity", string(identity.Level)+": "+strings.Replace(levelMeanings[identity.Level], "%s", identity.Domain, 1),
		"DID", identity.DID,
		"Signature", string(identity.Signature),
		"Not signed", strings.Join(identity.Uncovered, ", "),
	)
	for _, e := range identity.Evidence {
		s.fields(indent, "Evidence", joined(" ", string(e.Result)+":", e.Algorithm, when(e.Thumbprint != "", "key "+e.Thumbprint), when(e.KeyURL != "", "from "+e.KeyURL))+
			notes(string(e.KeySource), when(e.Form != "", "form "+e.Form)))
	}
	s.fields(indent, "Checked", formatTime(identity.CheckedAt))
}
