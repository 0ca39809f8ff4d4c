package main

import (
	"bufio"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

//go:embed drivers/*.java drivers/*.py
var driverSources embed.FS

// A driver is a program that times another language's library from the inside.
//
// "load DIR" indexes each line of its input as a document. "search DIR" prints
// the number of documents, the number of segments and a note. Then, for each line
// of queries with tabs between them, it prints the number of all their hits and
// the nanoseconds that each took.
type driver struct {
	name    string
	program string
	flags   []string
}

func luceneDriver(i installation, sources string) driver {
	return driver{"Lucene", filepath.Join(i.javaHome(), "bin", "java"), []string{
		// The module lets Lucene use vector instructions, and this collector runs nothing beside the searches.
		"--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED", "-XX:+UseParallelGC", "-Xms" + javaHeap, "-Xmx" + javaHeap,
		"--class-path", filepath.Join(i.home(), "lib", "*"), filepath.Join(sources, "Lucene.java"),
	}}
}

func tantivyDriver(python, sources string) driver {
	return driver{"Tantivy", python, []string{"-X", "utf8", filepath.Join(sources, "tantivy_driver.py")}}
}

// A session is a running driver.
type session struct {
	*exec.Cmd
	input  io.WriteCloser
	output *bufio.Reader
}

func (d driver) start(ctx context.Context, command, dir string) (*session, error) {
	s := &session{Cmd: exec.CommandContext(ctx, d.program, slices.Concat(d.flags, []string{command, dir})...)}
	s.Stderr = os.Stderr
	input, inputErr := s.StdinPipe()
	output, outputErr := s.StdoutPipe()
	s.input, s.output = input, bufio.NewReader(output)
	return s, errors.Join(inputErr, outputErr, s.Start())
}

func (s *session) end() error { return errors.Join(s.input.Close(), s.Wait()) }

// oneLine keeps a text from being taken for several.
var oneLine = strings.NewReplacer("\t", " ", "\r", " ")

func (d driver) load(ctx context.Context, dir string, data dataset) error {
	s, err := d.start(ctx, "load", dir)
	if err != nil {
		return err
	}
	texts := bufio.NewWriter(s.input)
	for n := range data.size {
		a := data.agent(n)
		fmt.Fprintln(texts, oneLine.Replace(combinedText(a.Name, a.Description, a.Skills)))
	}
	return errors.Join(texts.Flush(), s.end())
}

func (d driver) open(ctx context.Context, data dataset) (*library, error) {
	dir := filepath.Join(data.dir, strings.ToLower(d.name))
	if err := loadOnce(dir, func() error { return d.load(ctx, dir, data) }); err != nil {
		return nil, err
	}
	s, err := d.start(ctx, "search", dir)
	if err != nil {
		return nil, err
	}
	greeting, err := s.output.ReadString('\n')
	note, ok := strings.CutPrefix(strings.TrimSpace(greeting), fmt.Sprint(data.size, " 1 "))
	if !ok {
		return nil, errors.Join(fmt.Errorf("want %d documents in 1 segment, and the driver said %q", data.size, greeting), err, s.end())
	}
	printRow("form", d.name, "%s", note)
	return &library{name: d.name, pid: s.Process.Pid, pass: s.pass, close: s.end}, nil
}

func (s *session) pass(queries []string) (latencies []time.Duration, hits int, err error) {
	var cleaned []string
	for _, query := range queries {
		cleaned = append(cleaned, oneLine.Replace(query))
	}
	if _, err := fmt.Fprintln(s.input, strings.Join(cleaned, "\t")); err != nil {
		return nil, 0, err
	}
	line, err := s.output.ReadString('\n')
	fields := strings.Fields(line)
	if len(fields) != 1+len(queries) {
		return nil, 0, errors.Join(fmt.Errorf("the driver answered %d queries with %.100q", len(queries), line), err)
	}
	for _, field := range fields[1:] {
		nanoseconds, err := strconv.Atoi(field)
		if err != nil {
			return nil, 0, err
		}
		latencies = append(latencies, time.Duration(nanoseconds))
	}
	hits, err = strconv.Atoi(fields[0])
	return latencies, hits, err
}
