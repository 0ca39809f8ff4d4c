package mcp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
	"github.com/vouchdex/vouchdex/internal/protocol"
)

// blank takes the place of a secret.
const blank = "{secret}"

// inputLists are the members that hold headers, variables and arguments.
var inputLists = []string{
	"headers", "variables", "environmentVariables", "environment_variables",
	"runtimeArguments", "runtime_arguments", "packageArguments", "package_arguments",
}

// dropSecrets blanks the values of secret inputs. Publishers often forget
// isSecret, so an input's name counts too, and so does the flag before it.
func dropSecrets(name string, list jsondoc.Value) (jsondoc.Value, bool) {
	if !slices.Contains(inputLists, name) {
		return list, false
	}
	changed := false
	scrub := func(label string, input jsondoc.Value) jsondoc.Value {
		input, blanked := blankValues(input, isSecret(label, input))
		changed = changed || blanked
		return input
	}
	if list.Kind() == jsondoc.Object {
		members := slices.Clone(list.Members())
		for i, member := range members {
			members[i].Value = scrub(member.Name, member.Value)
		}
		return jsondoc.NewObject(members...), changed
	}
	items, flag := list.Items(), ""
	for i, item := range items {
		items[i] = scrub(cmp.Or(item.First("name", "valueHint", "value_hint").Text(), flag), item)
		if flag = cmp.Or(item.Text(), item.Get("value").Text()); !strings.HasPrefix(flag, "-") || strings.Contains(flag, "=") {
			flag = ""
		}
	}
	return jsondoc.NewArray(items...), changed
}

func isSecret(name string, input jsondoc.Value) bool {
	return input.First("isSecret", "is_secret").True() || protocol.SecretName(name)
}

// blankValues edits an input's value, default and choices, or the input itself
// where it is a bare string.
func blankValues(input jsondoc.Value, secret bool) (jsondoc.Value, bool) {
	edit := func(_ string, v jsondoc.Value) (jsondoc.Value, bool) {
		value := protocol.Text(v)
		blanked := blankValue(value, secret)
		return jsondoc.NewString(blanked), blanked != value
	}
	if input.Kind() != jsondoc.Object {
		return input.Rewrite(edit)
	}
	changed := false
	for _, name := range []string{"value", "default", "choices"} {
		if value, blanked := input.Get(name).Rewrite(edit); blanked {
			input, changed = input.With(name, value), true
		}
	}
	return input, changed
}

func blankValue(value string, secret bool) string {
	// An argument may carry its own label: "API_KEY=…" or "Authorization: …".
	if i := strings.IndexAny(value, "=:"); i > 0 && protocol.SecretName(value[:i]) && !secret {
		if protocol.Placeholder(strings.TrimSpace(value[i+1:])) {
			return value
		}
		return value[:i+1] + blank
	}
	if !secret || protocol.Placeholder(value) || value == "true" || value == "false" {
		return value
	}
	word, _, _ := strings.Cut(value, " ")
	if _, scheme := protocol.AuthByName(word); scheme != "" {
		return word + " " + blank
	}
	return blank
}
