package mcpclient

import (
	"cmp"
	"context"
	"errors"

	"github.com/vouchdex/vouchdex/internal/fetch"
)

// maxGreeting is for all the answers to a greeting. Instructions and inline
// icons make the largest a few hundred kilobytes.
const maxGreeting = 1 << 20

// A greeting opens a session in one era of the protocol.
type greeting func(context.Context, *remote) (*session, error)

// Greet checks that an endpoint speaks MCP, with as few requests as it can, and
// lists nothing. version is the one that the server is thought to speak, if any.
// After a success the caller must call hangUp, which ends any session.
//
// An error is a [*DeniedError], or one of those that [Inspect] returns.
func Greet(ctx context.Context, client *fetch.Client, endpoint Endpoint, version string) (hangUp func(), err error) {
	r := &remote{client: client, Endpoint: endpoint, limit: maxGreeting}
	var first error
	for _, greet := range greetings(endpoint.SSE, version) {
		s, err := greet(ctx, r)
		if err == nil {
			return func() { s.close(ctx) }, nil
		}
		if _, denied := errors.AsType[*DeniedError](err); denied {
			return nil, err
		}
		first = cmp.Or(first, err)
		if !mayBeOtherEra(err) {
			break
		}
	}
	return nil, first
}

// greetings returns every era's greeting, the likeliest first.
func greetings(sse bool, version string) []greeting {
	switch {
	case sse:
		return []greeting{greetSSE, greetStreamable, greetStateless}
	case version >= statelessVersion:
		return []greeting{greetStateless, greetStreamable, greetSSE}
	default:
		return []greeting{greetStreamable, greetStateless, greetSSE}
	}
}

// mayBeOtherEra is stricter than [mayBeOlder], so that a dead host costs one
// attempt and not three.
func mayBeOtherEra(err error) bool {
	return errors.Is(err, errSilent) || fetch.KindOf(err) == "" && mayBeOlder(err)
}

func greetStateless(ctx context.Context, r *remote) (*session, error) {
	s, _, err := discoverNewest(ctx, r)
	return s, err
}

func greetStreamable(ctx context.Context, r *remote) (*session, error) {
	s, _, err := handshake(ctx, &streamable{remote: r})
	return s, err
}

func greetSSE(ctx context.Context, r *remote) (*session, error) {
	t, err := openSSE(ctx, r)
	if err != nil {
		return nil, err
	}
	s, _, err := handshake(ctx, t)
	return s, err
}
