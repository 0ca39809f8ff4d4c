package main

import (
	"context"

	"github.com/vouchdex/vouchdex/client"
)

// healthCommand stands in for curl in an image that has nothing but this program.
type healthCommand struct {
	Listen string `env:"REGISTRY_LISTEN" default:"127.0.0.1:8080" help:"The address that the registry listens on."`
}

func (c *healthCommand) Run(ctx context.Context) error {
	_, err := call(connection{URL: localURL(c.Listen)}, func(registry *client.Client) (struct{}, error) {
		return struct{}{}, registry.Ready(ctx)
	})
	return err
}
