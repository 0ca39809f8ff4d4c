package client

import (
	"context"

	"github.com/vouchdex/vouchdex/catalog"
)

// Sources returns the status of the registry's sources. It needs an admin's token.
func (c *Client) Sources(ctx context.Context) (*catalog.SourceList, error) {
	return decode[catalog.SourceList](c.wire.ListSources(ctx))
}

// SyncSource has a source synced now. It does not wait.
func (c *Client) SyncSource(ctx context.Context, name string) error {
	_, err := read(c.wire.SyncSource(ctx, name))
	return err
}
