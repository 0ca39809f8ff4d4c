package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/demo"
	"github.com/vouchdex/vouchdex/internal/node"
	"github.com/vouchdex/vouchdex/internal/service"
)

// runDemo serves with the sample agents as its whole internet.
func (c *serveCommand) runDemo(ctx context.Context) error {
	agents, err := demo.Start()
	if err != nil {
		return err
	}
	defer agents.Close()
	if c.Data == "" {
		if c.Data, err = os.MkdirTemp("", "vouchdex-demo-"); err != nil {
			return err
		}
		defer os.RemoveAll(c.Data)
	}
	c.Access = cmp.Or(c.Access, "public")
	return c.serve(ctx, agents.Network(), func(n *node.Node, address string) error {
		listed, err := crawlAll(ctx, n.Service, agents.Targets())
		if err == nil {
			printWelcome(listed, address, c.Data)
		}
		return err
	})
}

// crawlAll seeds the targets, and returns how many entries they gave.
func crawlAll(ctx context.Context, registry *service.Service, targets []string) (int, error) {
	var submissions []string
	for _, target := range targets {
		submission, err := registry.Seed(ctx, target)
		if err != nil {
			return 0, err
		}
		submissions = append(submissions, submission.ID)
	}
	listed := map[catalog.ID]bool{}
	for _, id := range submissions {
		submission, err := registry.Submission(ctx, service.Caller{Role: service.Admin}, id, true)
		if err != nil {
			return 0, err
		}
		for _, entry := range submission.Entries {
			listed[entry] = true
		}
	}
	return len(listed), nil
}

const welcome = `
Vouchdex has crawled %[1]d sample agents, all served inside this process.

Open %[2]s in a browser, or try these in another terminal:

  %[3]s search "convert dollars to euros"
  %[3]s search "book a hotel room" --identity signed
  %[3]s search --facets protocol,identity,signature
  %[3]s show ID
  curl '%[2]s/v1/search?q=weather+forecast'

To remove or import as the admin: export REGISTRY_DATA=%[4]s
Press Ctrl-C to stop.

`

func printWelcome(listed int, address, data string) {
	program := os.Args[0]
	if strings.Contains(program, "go-build") {
		program = "go run ./cmd/registry"
	}
	if address != defaultURL {
		program = "REGISTRY_URL=" + address + " " + program
	}
	fmt.Printf(welcome, listed, address, program, data)
}
