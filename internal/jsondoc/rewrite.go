package jsondoc

import "slices"

// Rewrite offers edit every value in the tree, parents first, with its member
// name; the root and an array's items have none. Where edit returns true, its
// value takes the place of the old one. Rewrite reports whether any did, and
// shares the unchanged parts with v.
func (v Value) Rewrite(edit func(name string, v Value) (Value, bool)) (Value, bool) {
	return v.rewrite("", edit)
}

func (v Value) rewrite(name string, edit func(string, Value) (Value, bool)) (Value, bool) {
	replacement, replaced := edit(name, v)
	if replaced {
		v = replacement
	}
	copied := false
	for i, child := range v.children {
		if value, changed := child.Value.rewrite(child.Name, edit); changed {
			if !copied {
				v.children, copied = slices.Clone(v.children), true
			}
			v.children[i].Value = value
		}
	}
	return v, replaced || copied
}
