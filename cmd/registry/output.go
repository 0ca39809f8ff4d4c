package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"github.com/vouchdex/vouchdex/catalog"
)

// output holds the flag of every command that prints a result.
type output struct {
	JSON bool `help:"Print the result as JSON."`
}

// printResult writes a result as JSON, or else for people.
func printResult[T any](o output, result T, forPeople func(*screen, T)) error {
	s := &screen{out: bufio.NewWriter(os.Stdout)}
	s.width, _, _ = term.GetSize(int(os.Stdout.Fd())) // 0 in a pipe, where nothing is cut
	if !o.JSON {
		forPeople(s, result)
		return s.out.Flush()
	}
	encoded, err := json.Marshal(result, jsontext.WithIndent("  "), json.Deterministic(true))
	if err != nil {
		return err
	}
	writeJSON(s.out, encoded)
	return s.out.Flush()
}

// writeJSON also escapes the characters that JSON allows and terminals act on.
func writeJSON(out io.Writer, encoded []byte) {
	text := string(encoded) + "\n"
	for {
		at := strings.IndexFunc(text, func(r rune) bool { return r >= 0x7F && catalog.Visible(string(r)) != string(r) })
		if at < 0 {
			_, _ = io.WriteString(out, text) // the caller's flush reports it
			return
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		_, _ = io.WriteString(out, text[:at])
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(out, `\u%04x`, unit)
		}
		text = text[at+size:]
	}
}

// A screen writes for people. All text goes through [catalog.Visible], so no
// publisher can drive the terminal or forge a line.
type screen struct {
	out *bufio.Writer
	// width is the terminal's, or 0.
	width int
}

func (s *screen) line(format string, args ...any) {
	fmt.Fprintln(s.out, catalog.Visible(fmt.Sprintf(format, args...)))
}

// paragraph writes indented text, wrapped at spaces to the terminal's width.
func (s *screen) paragraph(indent, text string) {
	line := indent
	for word := range strings.FieldsSeq(catalog.Visible(text)) {
		if s.width > 0 && line != indent && runewidth.StringWidth(line+word) > s.width {
			fmt.Fprintln(s.out, strings.TrimRight(line, " "))
			line = indent
		}
		line += word + " "
	}
	if line != indent {
		fmt.Fprintln(s.out, strings.TrimRight(line, " "))
	}
}

// The widths within which a table's columns stay. The last takes what is left.
const (
	maxColumn     = 48
	minLastColumn = 20
)

// table writes rows in aligned columns. In a terminal, what does not fit is cut.
func (s *screen) table(indent string, rows [][]string) {
	var widths []int
	for _, row := range rows {
		for i := range row {
			if row[i] = catalog.Visible(row[i]); i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], min(runewidth.StringWidth(row[i]), maxColumn))
		}
	}
	for _, row := range rows {
		line := indent
		for i, cell := range row {
			room := widths[i]
			if i == len(row)-1 {
				room = max(minLastColumn, s.width-runewidth.StringWidth(line))
			}
			if s.width > 0 {
				cell = runewidth.Truncate(cell, room, "…")
			}
			line += runewidth.FillRight(cell, widths[i]) + "  "
		}
		fmt.Fprintln(s.out, strings.TrimRight(line, " "))
	}
}

// fields writes labels and their values, leaving out those with no value. A
// value is never cut: it may be a URL or a key to copy.
func (s *screen) fields(indent string, pairs ...string) {
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			s.line("%s%-13s %s", indent, pairs[i], pairs[i+1])
		}
	}
}

func (s *screen) findings(indent string, findings []catalog.Finding) {
	for _, f := range findings {
		s.line("%s%s: %s", indent, f.Severity, strings.TrimSpace(f.Code+"  "+f.Source))
		s.paragraph(indent+"  ", f.Message)
		s.paragraph(indent+"  ", "Fix: "+f.Fix)
	}
}

func plural(count int, one, many string) string {
	if count == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", count, many)
}

// when returns text if the condition holds.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// joined joins the parts that are not empty.
func joined(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}
