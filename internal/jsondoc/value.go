// Package jsondoc reads strangers' JSON as a tree.
//
// Descriptors are too irregular for structs, and signatures need what a struct
// loses: exact-case names, unknown members and numbers as they were written.
// Every accessor is total: asking a value for something that it is not gives
// the zero result, so a reader takes what is there and reports the rest.
package jsondoc

import (
	"slices"
	"strconv"
)

// Kind is the JSON type of a [Value].
type Kind uint8

// The kinds of value. Absent is what a missing member reads as.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

func (k Kind) String() string {
	return [...]string{"missing", "null", "a boolean", "a number", "a string", "an array", "an object"}[k]
}

// A Value is an immutable JSON value. The zero Value is [Absent].
type Value struct {
	kind Kind
	// text is a string's content, or the token of a number or boolean.
	text string
	// children are an object's members, or an array's items with no names.
	children []Member
}

// A Member is a name and its value in an object.
type Member struct {
	Name  string
	Value Value
}

// NewString returns a string.
func NewString(text string) Value { return Value{kind: String, text: text} }

// NewBool returns a boolean.
func NewBool(b bool) Value { return Value{kind: Bool, text: strconv.FormatBool(b)} }

// NewObject returns an object of the members, whose names must differ.
func NewObject(members ...Member) Value { return Value{kind: Object, children: members} }

// NewArray returns an array of the items.
func NewArray(items ...Value) Value {
	children := make([]Member, len(items))
	for i, item := range items {
		children[i].Value = item
	}
	return Value{kind: Array, children: children}
}

// Kind returns the value's JSON type.
func (v Value) Kind() Kind { return v.kind }

// Exists reports whether the value is neither absent nor null.
func (v Value) Exists() bool { return v.kind > Null }

// Text returns a string's content, and "" for any other kind.
func (v Value) Text() string {
	if v.kind != String {
		return ""
	}
	return v.text
}

// Literal returns a string's content, or a number or boolean as it was written.
func (v Value) Literal() string { return v.text }

// True reports whether the value is the boolean true.
func (v Value) True() bool { return v.kind == Bool && v.text == "true" }

// Len returns the number of an array's items or an object's members.
func (v Value) Len() int { return len(v.children) }

// Get returns the member with exactly this name.
func (v Value) Get(name string) Value {
	for _, m := range v.Members() {
		if m.Name == name {
			return m.Value
		}
	}
	return Value{}
}

// First returns the first of the named members that [Value.Exists].
func (v Value) First(names ...string) Value {
	for _, name := range names {
		if member := v.Get(name); member.Exists() {
			return member
		}
	}
	return Value{}
}

// Members returns an object's members in their written order. The caller must
// not change them.
func (v Value) Members() []Member {
	if v.kind != Object {
		return nil
	}
	return v.children
}

// Items returns an array's items.
func (v Value) Items() []Value {
	if v.kind != Array {
		return nil
	}
	items := make([]Value, len(v.children))
	for i, child := range v.children {
		items[i] = child.Value
	}
	return items
}

// With returns a copy of an object in which name has the given value.
func (v Value) With(name string, value Value) Value {
	members := slices.Clone(v.Members())
	if i := slices.IndexFunc(members, func(m Member) bool { return m.Name == name }); i >= 0 {
		members[i].Value = value
		return NewObject(members...)
	}
	return NewObject(append(members, Member{name, value})...)
}

// Without returns a copy of an object that lacks the named members.
func (v Value) Without(names ...string) Value {
	named := func(m Member) bool { return slices.Contains(names, m.Name) }
	return NewObject(slices.DeleteFunc(slices.Clone(v.Members()), named)...)
}
