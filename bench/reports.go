package main

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/verify"
)

type reportsBenchmark struct {
	Agents  int `default:"2000" help:"How many agents are in the catalog."`
	Reports int `default:"60000" help:"How many reports to send in each run."`
	Clients int `default:"64" help:"How many connections send at once."`
}

const reporters = 500

func (b *reportsBenchmark) Run(ctx context.Context) error {
	return withProgram(ctx, func(program, dir string) error {
		texts := &corpus{texts: []string{"Reads invoices"}}
		if err := fill(ctx, program, dir, b.Agents, texts.agent); err != nil {
			return err
		}
		server, err := startRegistry(ctx, program, filepath.Join(dir, "data"), "--offline")
		if err != nil {
			return err
		}
		defer server.stop()
		for _, agents := range []int{b.Agents, 1} {
			reports := load{address: server.address, clients: b.Clients, once: true}
			if reports.requests, err = b.sign(server, texts, agents); err != nil {
				return err
			}
			result, err := reports.run(ctx, time.Hour)
			if err != nil {
				return err
			}
			fmt.Printf("reports on %4d agents %v\n", agents, result)
		}
		return nil
	})
}

// sign returns requests that each carry a new report.
func (b *reportsBenchmark) sign(server *registry, texts *corpus, agents int) ([][]byte, error) {
	issuers, err := newIssuers(reporters)
	requests := make([][]byte, b.Reports)
	for n := 0; n < b.Reports && err == nil; n++ {
		requests[n], err = reportRequest(server, issuers[n%reporters], texts.agent(n*7919%agents), n, catalog.OutcomeSuccess)
	}
	return requests, err
}

func newIssuers(count int) ([]*verify.Issuer, error) {
	issuers := make([]*verify.Issuer, count)
	for i := range issuers {
		key, err := verify.GenerateKey("EdDSA")
		if err == nil {
			issuers[i], err = verify.NewIssuer(key, "")
		}
		if err != nil {
			return nil, err
		}
	}
	return issuers, nil
}

// reportRequest comes from the admin, since one address would otherwise be rate-limited.
func reportRequest(server *registry, issuer *verify.Issuer, subject agent, task int, outcome catalog.Outcome) ([]byte, error) {
	compact, err := issuer.SignReport(&catalog.Report{
		Claims: catalog.Claims{Audience: "http://" + server.address},
		Agent:  subject.id(), Outcome: outcome, Task: catalog.TaskDigest(fmt.Sprint(task), ""),
	}, time.Now())
	return fmt.Appendf(nil, "POST /v1/reports HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer %s\r\n"+
		"Content-Type: application/jose\r\nContent-Length: %d\r\n\r\n%s", adminToken, len(compact), compact), err
}
