package jsondoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth limits nesting. Tool schemas, the deepest real documents, stay
// under 30 levels.
const MaxDepth = 100

// MaxValues limits the values in a document, each of which takes far more
// memory than its text. A real megabyte of tools has about 50,000.
const MaxValues = 300_000

// The causes for which a document is refused, beside bad syntax.
var (
	ErrTooDeep   = fmt.Errorf("JSON is nested deeper than %d levels", MaxDepth)
	ErrTooMany   = fmt.Errorf("JSON holds more than %d values", MaxValues)
	ErrTruncated = errors.New("JSON ends too early: the document is empty or truncated")
	ErrDuplicate = errors.New("duplicate member")
)

// Parse reads one JSON value, after any UTF-8 byte order mark. A name that
// occurs twice in an object is an [ErrDuplicate].
func Parse(data []byte) (Value, error) { return parse(data, false, MaxValues, MaxDepth) }

// ParseAmbiguous is [Parse] for a document known to repeat a name, which two
// readers may then understand differently. [Value.Get] gives the first.
func ParseAmbiguous(data []byte) (Value, error) { return parse(data, true, MaxValues, MaxDepth) }

// ParseTrusted is [Parse] for what we wrote ourselves, which may gather several
// documents that were each within the limits.
func ParseTrusted(data []byte) (Value, error) { return parse(data, false, math.MaxInt, math.MaxInt) }

type parser struct {
	decoder jsontext.Decoder
	// open holds the children of the unfinished containers, so that each
	// finished one is allocated once, at its exact size.
	open                 []Member
	valuesLeft, maxDepth int
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

func parse(data []byte, allowDuplicates bool, maxValues, maxDepth int) (Value, error) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	p.decoder.Reset(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(allowDuplicates))
	p.open, p.valuesLeft, p.maxDepth = p.open[:0], maxValues, maxDepth

	value, err := p.value()
	if err != nil {
		return Value{}, explain(err, data)
	}
	if rest := bytes.TrimLeft(data[p.decoder.InputOffset():], " \t\r\n"); len(rest) > 0 {
		return Value{}, fmt.Errorf("not JSON: more text follows the document at %s", position(data, len(data)-len(rest)))
	}
	return value, nil
}

func (p *parser) value() (Value, error) {
	if p.valuesLeft--; p.valuesLeft < 0 {
		return Value{}, ErrTooMany
	}
	token, err := p.decoder.ReadToken()
	if err != nil {
		return Value{}, err
	}
	switch token.Kind() {
	case '{':
		return p.container(Object, '}')
	case '[':
		return p.container(Array, ']')
	case '"':
		return NewString(token.String()), nil
	case '0':
		return Value{kind: Number, text: token.String()}, nil
	case 't', 'f':
		return NewBool(token.Bool()), nil
	default:
		return Value{kind: Null}, nil
	}
}

func (p *parser) container(kind Kind, closer jsontext.Kind) (Value, error) {
	if p.decoder.StackDepth() > p.maxDepth {
		return Value{}, ErrTooDeep
	}
	start := len(p.open)
	for p.decoder.PeekKind() != closer {
		var child Member
		if kind == Object {
			name, err := p.decoder.ReadToken()
			if err != nil {
				return Value{}, err
			}
			child.Name = name.String()
		}
		var err error
		if child.Value, err = p.value(); err != nil {
			return Value{}, err
		}
		p.open = append(p.open, child)
	}
	children := slices.Clone(p.open[start:])
	p.open = slices.Delete(p.open, start, len(p.open))
	_, err := p.decoder.ReadToken()
	return Value{kind: kind, children: children}, err
}

// explain turns a decoder's error into a sentence for the document's author.
func explain(err error, data []byte) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return ErrTruncated
	}
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !ok:
		return err
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Errorf("%w %q", ErrDuplicate, syntax.JSONPointer)
	default:
		return fmt.Errorf("not JSON: %w at %s", syntax.Err, position(data, int(syntax.ByteOffset)))
	}
}

func position(data []byte, offset int) string {
	before := data[:min(offset, len(data))]
	column := len(before) - bytes.LastIndexByte(before, '\n')
	if line := 1 + bytes.Count(before, []byte("\n")); line > 1 {
		return fmt.Sprintf("line %d, column %d", line, column)
	}
	return fmt.Sprintf("column %d", column)
}
