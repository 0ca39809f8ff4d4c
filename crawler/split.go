package crawler

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/vouchdex/vouchdex/internal/fetch"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

const (
	// MaxDocument limits one descriptor in a file, as it is limited on the network.
	MaxDocument = fetch.DefaultMaxBytes
	// maxPage limits what is held in memory at once: a line, an array's item or
	// an API page. A registry's real pages are under 1 MiB.
	maxPage = 64 << 20
)

var (
	errTooLarge     = fmt.Errorf("the document is larger than %d MiB", MaxDocument>>20)
	errPageTooLarge = fmt.Errorf("the document is larger than %d MiB: write a long list as an array or as JSON Lines", maxPage>>20)
)

// A Document is one would-be descriptor from a file.
type Document struct {
	// Source is "file", "file:line", or either with "#n" for the nth of a list.
	Source string
	JSON   []byte
}

// layouts maps a file's extension to the way that it holds documents.
var layouts = map[string]func(*splitter, string, *bufio.Reader){
	".json":  (*splitter).json,
	".jsonl": (*splitter).lines, ".ndjson": (*splitter).lines,
	".yaml": (*splitter).yaml, ".yml": (*splitter).yaml,
}

// IsDescriptorFile reports whether the import of a folder takes this file.
// Hidden ones are editors' and file systems' leavings.
func IsDescriptorFile(name string) bool {
	return layouts[extension(name)] != nil && !strings.HasPrefix(filepath.Base(name), ".")
}

func extension(name string) string { return strings.ToLower(filepath.Ext(name)) }

// Split streams the documents of a file: JSON (one descriptor, an array, a
// catalog, or a registry's API page), JSON Lines or YAML, by the extension of its name, and
// JSON by default. Each is well-formed JSON that the caller may keep.
//
// An error comes with the Source at fault, and the rest of the file follows if
// it can still be told apart. [Unreadable] makes a finding of the error.
func Split(name string, r io.Reader) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		layout := layouts[extension(name)]
		if layout == nil {
			layout = (*splitter).json
		}
		layout(&splitter{yield: yield}, name, bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop))))
	}
}

type splitter struct {
	yield   func(Document, error) bool
	stopped bool
	checker jsontext.Decoder
}

func (s *splitter) emit(doc Document, err error) {
	s.stopped = s.stopped || !s.yield(doc, err)
}

func (s *splitter) fail(source string, err error) { s.emit(Document{Source: source}, err) }

// unchecked makes a decoder frame values only: what is wrong inside one is its
// own error, and not the file's.
var unchecked = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

func (s *splitter) json(name string, r *bufio.Reader) {
	if ahead, _ := r.Peek(r.Size()); startsWith(ahead, '[') {
		s.array(name, r)
		return
	}
	head, err := io.ReadAll(io.LimitReader(r, maxPage+1))
	first, rest, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	switch {
	case err != nil:
		s.fail(name, err)
	case startsWith(first, '{') && startsWith(rest, '{') && jsontext.Value(first).IsValid(unchecked):
		s.lines(name, bufio.NewReader(io.MultiReader(bytes.NewReader(head), r))) // as standard input often is
	case len(head) > maxPage:
		s.fail(name, errPageTooLarge)
	default:
		s.value(name, head)
	}
}

func startsWith(data []byte, opener byte) bool {
	data = bytes.TrimLeft(data, " \t\r\n")
	return len(data) > 0 && data[0] == opener
}

// value emits a descriptor, or those in a list of them.
func (s *splitter) value(source string, data []byte) {
	if startsWith(data, '[') {
		s.array(source, bytes.NewReader(data))
	} else if list := pageItems(data); list != nil {
		s.array(source, bytes.NewReader(list))
	} else if !s.parts(source, data) {
		s.descriptor(source, data)
	}
}

// pageItems returns the list in a registry's API page. Descriptors and
// interface definitions may have "servers" too, but have a name or an "info".
func pageItems(data []byte) jsontext.Value {
	if !bytes.Contains(data, []byte(`"servers"`)) {
		return nil
	}
	var page struct {
		Servers jsontext.Value `json:"servers"`
		Name    jsontext.Value `json:"name"`
		Info    jsontext.Value `json:"info"`
	}
	if json.Unmarshal(data, &page, unchecked) != nil || page.Servers.Kind() != '[' || page.Name != nil || page.Info != nil {
		return nil
	}
	return page.Servers
}

func (s *splitter) array(source string, r io.Reader) {
	limited := &io.LimitedReader{R: r, N: maxPage}
	decoder := jsontext.NewDecoder(limited, unchecked)
	_, err := decoder.ReadToken()
	at := source
	for n := 1; err == nil && !s.stopped && decoder.PeekKind() != ']'; n++ {
		at, limited.N = fmt.Sprint(source, "#", n), maxPage
		var item jsontext.Value
		if item, err = decoder.ReadValue(); err == nil {
			s.descriptor(at, item.Clone())
		}
	}
	switch {
	case s.stopped:
	case err == nil:
		_, _ = decoder.ReadToken() // the bracket that was peeked at
		if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
			s.fail(source, errors.New("not JSON: more text follows the array"))
		}
	case limited.N == 0:
		s.fail(at, errTooLarge)
	case errors.Is(err, io.ErrUnexpectedEOF):
		s.fail(at, jsondoc.ErrTruncated)
	default:
		s.fail(at, brokenArray(err))
	}
}

func brokenArray(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("not JSON: %w at byte %d, so the rest of the array cannot be read", syntax.Err, syntax.ByteOffset)
	}
	return err
}

func (s *splitter) descriptor(source string, data []byte) {
	if len(data) > MaxDocument {
		s.fail(source, errTooLarge)
		return
	}
	if !s.wellFormed(data) {
		if _, err := jsondoc.ParseAmbiguous(data); err != nil { // for its explanation
			s.fail(source, err)
			return
		}
	}
	s.emit(Document{Source: source, JSON: data}, nil)
}

// wellFormed checks syntax and depth without building a tree.
func (s *splitter) wellFormed(data []byte) bool {
	s.checker.Reset(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true))
	for {
		if _, err := s.checker.ReadToken(); err != nil || s.checker.StackDepth() > jsondoc.MaxDepth {
			return false
		}
		if s.checker.StackDepth() == 0 {
			return len(bytes.TrimLeft(data[s.checker.InputOffset():], " \t\r\n")) == 0
		}
	}
}
