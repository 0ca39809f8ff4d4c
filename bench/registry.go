package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/client"
)

const adminToken = "benchmark"

// A registry is the real program, serving a data folder.
type registry struct {
	*process
	*client.Client
}

// withProgram compiles the registry, and calls fn with it and a temporary folder.
func withProgram(ctx context.Context, fn func(program, dir string) error) error {
	dir, err := os.MkdirTemp("", "vouchdex-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "registry")
	if output, err := exec.CommandContext(ctx, "go", "build", "-o", program, "github.com/vouchdex/vouchdex/cmd/registry").CombinedOutput(); err != nil {
		return fmt.Errorf("building the registry: %w\n%s", err, output)
	}
	return fn(program, dir)
}

// startRegistry serves a public catalog. flags must keep it off the internet.
func startRegistry(ctx context.Context, program, data string, flags ...string) (*registry, error) {
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	r := new(registry)
	if r.Client, err = client.New("http://"+address, client.Options{Token: adminToken}); err != nil {
		return nil, err
	}
	command := exec.Command(program, append([]string{"serve", "--access", "public", "--data", data, "--listen", address}, flags...)...)
	command.Env = append(os.Environ(), "REGISTRY_ADMIN_TOKEN="+adminToken)
	r.process, err = start(ctx, command, address, func() error { return r.Ready(ctx) })
	return r, err
}

// importFile returns once the file's agents are searchable.
func (r *registry) importFile(ctx context.Context, path string) (*catalog.ImportReport, error) {
	file := client.File{Name: path, Open: func() (io.ReadCloser, error) { return os.Open(path) }}
	report, err := r.Import(ctx, client.Import{Files: []client.File{file}})
	if err == nil && report.Refused > 0 {
		err = fmt.Errorf("%d agents were refused: %v", report.Refused, report.Findings[0])
	}
	return report, err
}
