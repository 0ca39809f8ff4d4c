package jsondoc

import "github.com/go-json-experiment/json/jsontext"

// TextMember returns a member whose value is a string.
func TextMember(name, text string) Member { return Member{name, NewString(text)} }

// Indented returns the value as the text of a file that people may read: like
// [Value.JSON], but one member a line and with a final newline.
func (v Value) Indented() []byte {
	encoded := v.JSON()
	_ = encoded.Indent(jsontext.WithIndent("  ")) // it only reports bad syntax, which JSON never writes
	return append(encoded, '\n')
}
