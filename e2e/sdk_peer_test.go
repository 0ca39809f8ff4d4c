package e2e

import (
	"bufio"
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	rt "github.com/vouchdex/vouchdex/internal/registrytest"
	"github.com/vouchdex/vouchdex/internal/sharedtest"
)

// peerLifetime ends a peer that hangs, long before the test binary's own limit.
const peerLifetime = 3 * time.Minute

// A peer is a running server from an official SDK, on loopback.
type peer struct {
	// Seeds are what a publisher would submit.
	Seeds []string `json:"seeds"`
	// Skills are the ids that the SDK's own client lists.
	Skills []string `json:"skills"`
	// runs counts the calls that reached agent or tool code.
	runs func() int
	// gate makes every binding ask for a credential from then on.
	gate func()
}

// script returns a function that starts a file in testdata/peers. The file
// prints a [peer] as one line of JSON. It then answers each line of input with
// its count of runs, and closes its gate when the line is "gate".
func script(sdk, file string) func(*testing.T) peer {
	return func(t *testing.T) peer {
		ctx, stop := context.WithTimeout(t.Context(), peerLifetime)
		t.Cleanup(stop)
		cmd := sharedtest.Peer(ctx, t, sdk, filepath.Join("testdata", "peers", file))
		cmd.Stderr = t.Output()
		input, output := rt.Must(cmd.StdinPipe())(t), bufio.NewReader(rt.Must(cmd.StdoutPipe())(t))
		rt.Check(t, cmd.Start())
		t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test kills it

		var p peer
		rt.Check(t, json.Unmarshal(rt.Must(output.ReadBytes('\n'))(t), &p))
		ask := func(command string) int {
			fmt.Fprintln(input, command)
			line := rt.Must(output.ReadString('\n'))(t)
			return rt.Must(strconv.Atoi(line[:len(line)-1]))(t)
		}
		p.runs, p.gate = func() int { return ask("runs") }, func() { ask("gate") }
		return p
	}
}
