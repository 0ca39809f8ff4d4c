package jsondoc

// Empty reports whether the value is absent, null, "", [] or {}.
func (v Value) Empty() bool { return len(v.children) == 0 && v.text == "" }

// OneOrMany returns an array's items, or any other value that is not
// [Value.Empty] as the only item.
func (v Value) OneOrMany() []Value {
	if v.kind == Array || v.Empty() {
		return v.Items()
	}
	return []Value{v}
}
