package crawler

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"

	"github.com/vouchdex/vouchdex/internal/protocol"
)

// eachLine calls use with each line's number and its own copy of the line.
// Of a line longer than limit it keeps only enough to show that, which
// [bufio.Scanner] cannot do without ending the file.
func (s *splitter) eachLine(name string, r *bufio.Reader, limit int, use func(number int, line []byte)) {
	var line []byte
	for number := 1; !s.stopped; {
		part, err := r.ReadSlice('\n')
		if len(line) <= limit {
			line = append(line, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err != nil && !errors.Is(err, io.EOF) {
			s.fail(atLine(name, number), err)
			return
		}
		use(number, line)
		if err != nil {
			return
		}
		number, line = number+1, nil
	}
}

func atLine(name string, number int) string { return name + ":" + strconv.Itoa(number) }

func (s *splitter) lines(name string, r *bufio.Reader) {
	s.eachLine(name, r, maxPage, func(number int, line []byte) {
		if len(line) > maxPage {
			s.fail(atLine(name, number), errTooLarge)
		} else if line = bytes.TrimSpace(line); len(line) > 0 {
			s.value(atLine(name, number), line)
		}
	})
}

// yaml cuts at document markers before parsing, so that one bad document does
// not end the stream. YAML allows a marker nowhere else, even inside a string.
func (s *splitter) yaml(name string, r *bufio.Reader) {
	var pending []byte
	source := name
	s.eachLine(name, r, protocol.MaxYAML, func(number int, line []byte) {
		if isMarker(line) {
			s.yamlDocument(source, pending)
			pending, source = nil, atLine(name, number)
		}
		if len(pending) <= protocol.MaxYAML && !bytes.HasPrefix(line, []byte("%")) { // a directive belongs to no document
			pending = append(pending, line...)
		}
	})
	s.yamlDocument(source, pending)
}

func isMarker(line []byte) bool {
	rest, ok := bytes.CutPrefix(line, []byte("---"))
	return ok && (len(rest) == 0 || bytes.ContainsAny(rest[:1], " \t\r\n"))
}

func (s *splitter) yamlDocument(source string, text []byte) {
	if data, err := protocol.YAMLToJSON(text); err != nil {
		s.fail(source, err)
	} else if string(data) != "null" {
		s.value(source, data)
	}
}
