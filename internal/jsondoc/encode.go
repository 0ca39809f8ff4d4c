package jsondoc

import "github.com/go-json-experiment/json/jsontext"

// JSON returns the value as compact JSON, with members in their order and
// numbers as they were written. An absent value gives nil.
func (v Value) JSON() jsontext.Value {
	if v.kind == Absent {
		return nil
	}
	return v.append(nil)
}

// Canonical returns the value in the canonical form of RFC 8785. An absent
// value gives nil.
func (v Value) Canonical() jsontext.Value {
	encoded := v.JSON()
	// Only an absent value, or one from ParseAmbiguous, has no canonical form.
	if encoded.Canonicalize() != nil {
		return nil
	}
	return encoded
}

func (v Value) append(out []byte) []byte {
	switch v.kind {
	case String:
		return appendString(out, v.text)
	case Number, Bool:
		return append(out, v.text...)
	case Array:
		return append(v.appendChildren(append(out, '[')), ']')
	case Object:
		return append(v.appendChildren(append(out, '{')), '}')
	default:
		return append(out, "null"...)
	}
}

func (v Value) appendChildren(out []byte) []byte {
	for i, child := range v.children {
		if i > 0 {
			out = append(out, ',')
		}
		if v.kind == Object {
			out = append(appendString(out, child.Name), ':')
		}
		out = child.Value.append(out)
	}
	return out
}

func appendString(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // it only reports invalid UTF-8, which it has replaced
	return out
}
