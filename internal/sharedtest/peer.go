package sharedtest

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Peer returns the command that runs a Python or JavaScript file with an SDK
// that .ci/peers installed. A JavaScript file gets the SDK's folder as its
// argument. If the SDK is absent, Peer calls [Missing].
func Peer(ctx context.Context, t testing.TB, name, script string) *exec.Cmd {
	t.Helper()
	dir := installed(t, name, "this test needs an SDK: run .ci/peers "+name)
	cmd := exec.CommandContext(ctx, filepath.Join(dir, "bin", "python"), script)
	if filepath.Ext(script) == ".mjs" {
		cmd = exec.CommandContext(ctx, "node", script, dir)
	}
	// A peer inherits no credential, proxy or telemetry setting. Python keeps its
	// bytecode beside the SDK, and so out of the repository.
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "PYTHONPYCACHEPREFIX=" + filepath.Join(dir, "bytecode"),
		"OTEL_SDK_DISABLED=true", "OTEL_INSTRUMENTATION_A2A_SDK_ENABLED=false",
	}
	return cmd
}

// installed returns a folder that a script in .ci has finished filling.
func installed(t testing.TB, name, howToInstall string) string {
	t.Helper()
	home, _ := os.UserHomeDir()
	dir := filepath.Join(cmp.Or(os.Getenv("VOUCHDEX_PEERS"), filepath.Join(home, ".cache", "vouchdex", "peers")), name)
	if _, err := os.Stat(filepath.Join(dir, ".installed")); err != nil {
		Missing(t, howToInstall)
	}
	return dir
}
