package main

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	rt "github.com/vouchdex/vouchdex/internal/registrytest"
)

// asProgram makes the test binary act as the program, so that tests can run it
// as its users do, and kill it.
const asProgram = "VOUCHDEX_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	os.Exit(m.Run())
}

// A user has a home folder to work in, and environment variables.
type user struct {
	*testing.T
	home string
	env  []string
}

func newUser(t *testing.T) *user {
	t.Parallel()
	home := t.TempDir()
	return &user{T: t, home: home, env: []string{asProgram + "=1", "HOME=" + home, "TMPDIR=" + home, "GORACE=atexit_sleep_ms=0"}}
}

func (u *user) path(elem ...string) string { return filepath.Join(u.home, filepath.Join(elem...)) }

func (u *user) write(name, content string) {
	rt.Check(u, os.MkdirAll(filepath.Dir(u.path(name)), 0o700))
	rt.Check(u, os.WriteFile(u.path(name), []byte(content), 0o600))
}

func (u *user) command(args ...string) *exec.Cmd {
	command := exec.Command(rt.Must(os.Executable())(u), args...)
	command.Dir, command.Env = u.home, u.env
	return command
}

// expect runs a command, and checks its exit status and that what it prints
// matches each pattern. It returns its standard output.
func (u *user) expect(status int, line string, patterns ...string) string {
	u.Helper()
	var stdout, stderr bytes.Buffer
	command := u.command(strings.Fields(line)...)
	command.Stdout, command.Stderr = &stdout, &stderr
	_ = command.Run() // the status tells
	printed := stdout.String() + stderr.String()
	if command.ProcessState.ExitCode() != status {
		u.Fatalf("registry %s: status %d, want %d\n%s", line, command.ProcessState.ExitCode(), status, printed)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(printed) {
			u.Errorf("registry %s does not print %s:\n%s", line, pattern, printed)
		}
	}
	return stdout.String()
}

// A server is a running "registry serve".
type server struct {
	url string
	// end sends a signal, and returns how the process then ended.
	end func(os.Signal) error
}

// serve starts a registry on a free port, points the user's commands at it, and
// waits until it prints a line that matches until.
func (u *user) serve(flags, until string) *server {
	u.Helper()
	command := u.command(append([]string{"serve", "--listen", "127.0.0.1:0"}, strings.Fields(flags)...)...)
	output := rt.Must(command.StdoutPipe())(u)
	command.Stderr = command.Stdout
	rt.Check(u, command.Start())
	lines, wait := bufio.NewScanner(output), sync.OnceValue(command.Wait)
	s := &server{end: func(signal os.Signal) error {
		_ = command.Process.Signal(signal) // it may have ended already
		for lines.Scan() {
			u.Log(lines.Text())
		}
		return wait()
	}}
	u.Cleanup(func() { _ = s.end(syscall.SIGKILL) })
	for printed := ""; !regexp.MustCompile(until).MatchString(printed); printed += lines.Text() + "\n" {
		if !lines.Scan() {
			u.Fatalf("the registry ended at once:\n%s", printed)
		}
		if match := regexp.MustCompile(`msg=listening url=(\S+)`).FindStringSubmatch(lines.Text()); match != nil {
			s.url = match[1]
		}
	}
	u.env = append(u.env, "REGISTRY_URL="+s.url)
	return s
}

const listening = "msg=listening"

var agentID = regexp.MustCompile(`\b[a-z2-7]{24}\b`)
