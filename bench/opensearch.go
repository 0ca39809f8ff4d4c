package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json"
)

// An installation is the prefix that conda-forge's opensearch package went into.
// It has Java and Lucene too.
type installation string

func (i installation) home() string     { return filepath.Join(string(i), "libexec", "opensearch") }
func (i installation) javaHome() string { return filepath.Join(string(i), "lib", "jvm") }

// Validate is called once the flags are parsed.
func (i installation) Validate() error {
	if _, err := os.Stat(i.home()); i != "" && err != nil {
		return fmt.Errorf("%s has no OpenSearch: run micromamba create --prefix DIR --channel conda-forge opensearch", i)
	}
	return nil
}

// An openSearch is one node, with the stock settings but for its heap.
type openSearch struct{ *process }

const (
	// javaHeap is ample for a million agents, whose index is mapped outside it.
	javaHeap = "2g"
	// nobody is the user and group that a node runs as in place of root, which it refuses.
	nobody = 65534
)

// start runs a node that listens on loopback alone, and writes only under dir.
func (i installation) start(ctx context.Context, dir string) (*openSearch, error) {
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	if err := i.makeHome(dir); err != nil {
		return nil, err
	}
	_, port, _ := strings.Cut(address, ":")
	command := exec.Command(filepath.Join(i.home(), "bin", "opensearch"), "-Enetwork.host=127.0.0.1", "-Ehttp.port="+port, "-Etransport.port=0",
		"-Ediscovery.type=single-node", "-Ecluster.routing.allocation.disk.threshold_enabled=false")
	command.Env = []string{
		"PATH=" + os.Getenv("PATH"), "OPENSEARCH_JAVA_HOME=" + i.javaHome(), "OPENSEARCH_HOME=" + dir,
		"OPENSEARCH_TMPDIR=" + filepath.Join(dir, "tmp"), "OPENSEARCH_JAVA_OPTS=-Xms" + javaHeap + " -Xmx" + javaHeap,
	}
	var complaints bytes.Buffer
	command.Dir, command.Stderr = dir, &complaints
	if os.Geteuid() == 0 {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		if err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			return errors.Join(err, os.Lchown(path, nobody, nobody))
		}); err != nil {
			return nil, err
		}
	}
	node := &openSearch{&process{address: address}}
	running, err := start(ctx, command, address, func() error { return node.call(ctx, "GET /_cluster/health?wait_for_status=green", "", nil) })
	if err != nil {
		return nil, fmt.Errorf("starting OpenSearch, whose user must be able to reach %s and %s: %w\n%s", i, dir, err, &complaints)
	}
	return &openSearch{running}, nil
}

// makeHome links a node's folder to the installation, which stays as it is.
func (i installation) makeHome(dir string) (err error) {
	for _, name := range []string{"plugins", "logs", "tmp"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(dir, name), 0o700))
	}
	for _, name := range []string{"bin", "lib", "modules", "agent"} {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)), os.Symlink(filepath.Join(i.home(), name), filepath.Join(dir, name)))
	}
	config := filepath.Join(dir, "config")
	return errors.Join(err, os.RemoveAll(config), os.CopyFS(config, os.DirFS(filepath.Join(i.home(), "config"))))
}

// call sends a request such as "GET /path", and decodes the answer into result unless that is nil.
func (o *openSearch) call(ctx context.Context, line, body string, result any) error {
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(ctx, method, "http://"+o.address+path, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	switch {
	case err == nil && response.StatusCode >= http.StatusMultipleChoices:
		return fmt.Errorf("OpenSearch answered %s to %s: %.500s", response.Status, line, answer)
	case err == nil && result != nil:
		return json.Unmarshal(answer, result)
	default:
		return err
	}
}
