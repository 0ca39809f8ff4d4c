package protocol

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

const (
	// MaxYAML limits one YAML document, whose tree takes a hundred times its
	// size in memory. Real interface definitions are under 10 kB.
	MaxYAML = 1 << 20
	// Aliases may make a document this many times larger, plus a little: enough
	// for shared schemas, and no use to an alias bomb.
	yamlGrowth, yamlAllowance = 20, 64 << 10
)

// The causes for which YAML is refused, beside bad syntax.
var (
	ErrYAMLTooLarge = fmt.Errorf("the YAML document is larger than %d MiB", MaxYAML>>20)
	ErrYAMLTooDeep  = fmt.Errorf("YAML is nested deeper than %d levels", jsondoc.MaxDepth)
	errYAMLAliases  = errors.New("YAML aliases expand to too much text")
)

// YAMLToJSON converts one YAML document, keeping the order of its keys and
// its numbers as they were written. One with no content gives null.
func YAMLToJSON(data []byte) ([]byte, error) {
	if len(data) > MaxYAML {
		return nil, ErrYAMLTooLarge
	}
	var root yaml.Node
	if err := yaml.Unmarshal(data, &root); err != nil {
		return nil, fmt.Errorf("not YAML: %w", err)
	}
	c := converter{budget: yamlGrowth*len(data) + yamlAllowance}
	err := c.value(&root, 0)
	return c.out, err
}

type converter struct {
	out    []byte
	budget int
}

// enter charges for one use of a node, and returns what it stands for.
func (c *converter) enter(node *yaml.Node, depth int) (*yaml.Node, error) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if c.budget -= 1 + len(node.Value); c.budget < 0 {
		return nil, errYAMLAliases
	}
	if depth > jsondoc.MaxDepth {
		return nil, ErrYAMLTooDeep
	}
	return node, nil
}

func (c *converter) value(node *yaml.Node, depth int) error {
	node, err := c.enter(node, depth)
	if err != nil {
		return err
	}
	switch {
	case node.Kind == yaml.DocumentNode && len(node.Content) > 0:
		return c.value(node.Content[0], depth)
	case node.Kind == yaml.MappingNode:
		c.out = append(c.out, '{')
		err = c.members(node, map[string]bool{}, depth+1)
		c.out = append(c.out, '}')
	case node.Kind == yaml.SequenceNode:
		c.out = append(c.out, '[')
		err = c.items(node, depth+1)
		c.out = append(c.out, ']')
	default:
		c.scalar(node)
	}
	return err
}

func (c *converter) items(sequence *yaml.Node, depth int) error {
	for i, item := range sequence.Content {
		if i > 0 {
			c.out = append(c.out, ',')
		}
		if err := c.value(item, depth); err != nil {
			return err
		}
	}
	return nil
}

// members writes a mapping's own keys and then those that it merges with
// "<<", leaving out any that an outer mapping has written.
func (c *converter) members(mapping *yaml.Node, written map[string]bool, depth int) error {
	var merged []*yaml.Node
	own := map[string]bool{}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key, err := c.enter(mapping.Content[i], depth)
		switch value := mapping.Content[i+1]; {
		case err != nil:
			return err
		case key.ShortTag() == "!!merge":
			merged = append(merged, value)
		case own[key.Value]:
			return fmt.Errorf("%w %q at line %d", jsondoc.ErrDuplicate, key.Value, key.Line)
		case !written[key.Value]:
			if len(written) > 0 {
				c.out = append(c.out, ',')
			}
			own[key.Value], written[key.Value] = true, true
			c.out = append(appendString(c.out, key.Value), ':')
			if err := c.value(value, depth); err != nil {
				return err
			}
		}
	}
	return c.merge(merged, written, depth+1)
}

func (c *converter) merge(sources []*yaml.Node, written map[string]bool, depth int) error {
	for _, source := range sources {
		source, err := c.enter(source, depth)
		if err != nil {
			return err
		}
		if source.Kind == yaml.SequenceNode {
			err = c.merge(source.Content, written, depth+1)
		} else {
			err = c.members(source, written, depth)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *converter) scalar(node *yaml.Node) {
	literal := jsontext.Value(strings.ToLower(node.Value))
	switch tag := node.ShortTag(); {
	case tag == "!!null" || node.Kind != yaml.ScalarNode:
		c.out = append(c.out, "null"...)
	case (tag == "!!bool" || tag == "!!int" || tag == "!!float") && strings.ContainsRune("0tf", rune(literal.Kind())) && literal.IsValid():
		c.out = append(c.out, literal...)
	default:
		c.out = appendString(c.out, node.Value)
	}
}

func appendString(out []byte, text string) []byte {
	return append(out, jsondoc.NewString(text).JSON()...)
}
