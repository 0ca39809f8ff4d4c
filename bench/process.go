package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A process is a server under test, on a loopback port.
type process struct {
	*exec.Cmd
	address string
	exited  chan error
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// start runs a command until ready passes.
func start(ctx context.Context, command *exec.Cmd, address string, ready func() error) (*process, error) {
	if err := command.Start(); err != nil {
		return nil, err
	}
	p := &process{Cmd: command, address: address, exited: make(chan error, 1)}
	go func() { p.exited <- command.Wait() }()
	for ready() != nil {
		select {
		case err := <-p.exited:
			return nil, errors.Join(fmt.Errorf("%s ended before it was ready", command.Path), err)
		case <-ctx.Done():
			p.stop()
			return nil, ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
	return p, nil
}

func (p *process) stop() {
	if p.Process.Signal(syscall.SIGTERM) == nil {
		<-p.exited
	}
}

// settle waits until a process is all but idle, so that its merging or compiling
// does not run into another engine's turn.
func settle(ctx context.Context, pid int) {
	const glance, idle, patience = 200 * time.Millisecond, 20 * time.Millisecond, time.Minute
	for began := time.Now(); time.Since(began) < patience && ctx.Err() == nil; {
		before := cpuTime(pid)
		if time.Sleep(glance); cpuTime(pid)-before <= idle {
			return
		}
	}
}

// cpuTime returns the processor time that a process has used, or 0 on a system other than Linux.
func cpuTime(pid int) time.Duration {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	var ticks int
	if fields := strings.Fields(string(stat)); len(fields) > 14 {
		user, _ := strconv.Atoi(fields[13])
		system, _ := strconv.Atoi(fields[14])
		ticks = user + system
	}
	return time.Duration(ticks) * 10 * time.Millisecond
}

// megabytes returns a figure from the process's status, such as RssAnon, or 0
// on a system other than Linux.
func (p *process) megabytes(field string) int {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
	match := regexp.MustCompile(field + `:\s*(\d+) kB`).FindSubmatch(status)
	if match == nil {
		return 0
	}
	kilobytes, _ := strconv.Atoi(string(match[1]))
	return kilobytes >> 10
}
