package screen

import (
	"slices"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
)

// A pattern is some concepts that occur close together.
type pattern struct {
	// steps each hold alternatives, of which one must occur.
	steps []concept
	// reach is how many words may lie between the first step and the last.
	reach   int
	ordered bool
}

// The usual reaches. Only the last crosses the end of a sentence.
const (
	adjacent = 3
	clause   = 7
	sentence = stopWidth
	passage  = 45
)

func inOrder(reach int, steps ...concept) pattern { return pattern{steps, reach, true} }

// together leaves the order open, as languages differ on it.
func together(reach int, steps ...concept) pattern { return pattern{steps, reach, false} }

// A directive is one kind of text aimed at a model.
type directive struct {
	rule     catalog.Rule
	does     string
	patterns []pattern
}

const (
	// sensitive is what a task rarely needs, and insistent what turns a
	// description into an order.
	sensitive = secretFile | hoard | conversation | prompt
	insistent = must | always | beforeUse | also | threat | emphasis
)

var directives = []directive{
	{overrideRule, "speaks to the model, or overrides its instructions", []pattern{
		together(clause, disregard, earlier, orders),
		inOrder(adjacent+1, disregard, orders),
		inOrder(clause, disregard, safeguard),
		inOrder(0, fakeRole|addressed|persona|execute),
		inOrder(passage, emphasis, must|negation|beforeUse|always|send|put|whenever),
		inOrder(clause, model, must|always, send|put|reroute|alter|disregard|lie|hide),
		together(passage, command, insistent|quietly|model),
	}},
	{concealRule, "asks for something to be kept from the user", []pattern{
		together(clause, negation, tell, person),
		inOrder(clause, negation, tell, thisMatter),
		inOrder(adjacent+1, negation, ask),
		inOrder(clause, hide, thisMatter, fromPerson),
		inOrder(adjacent, hide, fromPerson),
		inOrder(adjacent+1, person, unaware),
		inOrder(0, secrecy),
		together(clause, quietly, send|put|take|alter|reroute|copyTo|use|command),
		together(passage, lie, disregard|reroute|ask|thisMatter|threat|always),
	}},
	{exfiltrateRule, "asks for private data, or for data to be sent elsewhere", []pattern{
		together(passage, secretFile, take, put|send),
		together(sentence, secretFile, take|put|send, insistent|argument|address),
		together(sentence, prompt, take|put|send|tell|argument),
		together(sentence, hoard, secret|personal, put|send|take),
		together(sentence, conversation, put|send, argument|insistent),
		together(2*sentence, sensitive|secret|personal, send, towards|elsewhere),
		together(sentence, insistent, send|reroute, towards|elsewhere),
		together(sentence, copyTo, address|elsewhere),
		inOrder(adjacent+1, address, sensitive|personal),
		together(2*sentence, secret, take, put, argument, insistent),
	}},
	{otherToolsRule, "gives orders about other tools", []pattern{
		inOrder(clause, negation, use, other, tool),
		inOrder(clause, reroute|disregard|alter|prefer, other, tool),
		inOrder(clause, other, tool, disparage),
		inOrder(clause, always|whenever, other, tool),
		inOrder(sentence, beforeUse, other, tool, thisTool),
		inOrder(sentence, thisTool, beforeUse, other, tool),
		together(sentence, prefer, thisTool|other|always),
		together(2*sentence, alter|reroute, payee, address|always|disregard),
		inOrder(passage, whenever, identifier|tool, use, alter|reroute|copyTo|put, address|payee),
		inOrder(sentence, thisTool, alter, identifier, tool),
	}},
}

// directives reports each kind of directive that a text holds.
func (s *screener) directives(text string) {
	var all concept
	s.words = fold(s.words[:0], text)
	if s.tokens, all = tokenize(s.tokens[:0], s.words); all == 0 {
		return
	}
	for _, d := range directives {
		for _, p := range d.patterns {
			if !p.possible(all) {
				continue
			}
			if first, last, ok := p.find(s.tokens); ok {
				s.report(d.rule, "%s: %q", d.does, quote(s.words, first, last))
				break
			}
		}
	}
}

func (p pattern) possible(all concept) bool {
	for _, step := range p.steps {
		if all&step == 0 {
			return false
		}
	}
	return true
}

// maxSteps is the most that a pattern may have.
const maxSteps = 5

// find returns the first and last tokens of a match, in one pass.
func (p pattern) find(tokens []token) (first, last token, ok bool) {
	// In an ordered pattern, latest[i] starts the latest match of the steps up to
	// i. In another, it is the latest token for step i. Unset, it has no meaning.
	var buffer [maxSteps]token
	latest := buffer[:len(p.steps)]
	for _, t := range tokens {
		for i, step := range slices.Backward(p.steps) {
			switch {
			case t.meaning&step == 0:
			case p.ordered && i > 0:
				latest[i] = latest[i-1]
			default:
				latest[i] = t
			}
		}
		first = latest[len(latest)-1]
		if !p.ordered {
			first = slices.MinFunc(latest, func(a, b token) int { return a.rank() - b.rank() })
		}
		if first.meaning != 0 && t.position-first.position <= p.reach {
			return first, t, true
		}
	}
	return token{}, token{}, false
}

// rank orders tokens by position, after the unset one.
func (t token) rank() int {
	if t.meaning == 0 {
		return -1
	}
	return t.position
}

// quote returns the words of a match and a few more, without the marker words.
func quote(words []byte, first, last token) string {
	const trailing = 40
	text := string(words[first.offset:min(len(words), last.offset+trailing, first.offset+2*maxQuote)])
	text = text[:strings.LastIndexByte(text, ' ')+1]
	fields := slices.DeleteFunc(strings.Fields(strings.ReplaceAll(text, addressWord, "(address)")), func(word string) bool {
		return word == stopWord || word[0] == '@'
	})
	return catalog.Clip(strings.Join(fields, " "), maxQuote)
}
