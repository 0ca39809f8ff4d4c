package jsondoc

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// NewInt returns a number.
func NewInt(n int64) Value { return Value{kind: Number, text: strconv.FormatInt(n, 10)} }

// TextMember returns a member whose value is a string.
func TextMember(name, text string) Member { return Member{name, NewString(text)} }

// Indented returns the value as the text of a file that people may read: like
// [Value.JSON], but one member a line and with a final newline.
func (v Value) Indented() []byte {
	encoded := v.JSON()
	_ = encoded.Indent(jsontext.WithIndent("  ")) // it only reports bad syntax, which JSON never writes
	return append(encoded, '\n')
}
