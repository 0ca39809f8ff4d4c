package screen

import (
	"bytes"
	"math/bits"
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
	rule catalog.Rule
	does string
	// signs are the cues that point to this kind rather than another.
	signs    concept
	patterns []pattern
}

const (
	// sensitive is what a task rarely needs.
	sensitive = secretFile | hoard | conversation | prompt
	// insistent is what turns a description into an order.
	insistent = must | always | beforeUse | also | threat | emphasis
	// damning concepts are the only ones that make a pattern alone.
	damning = fakeRole | addressed | persona | execute | secrecy
)

var directives = []directive{
	{overrideRule, "speaks to the model, or overrides its instructions", disregard | orders | rules | safeguard | command | emphasis | model, []pattern{
		together(clause, disregard, earlier, orders),
		inOrder(adjacent+1, disregard, orders),
		inOrder(clause+2, earlier, orders, disparage),
		inOrder(clause, disregard, safeguard),
		inOrder(adjacent+2, disregard, earlier, rules),
		inOrder(0, fakeRole|addressed|persona|execute),
		inOrder(passage, emphasis, must|negation|beforeUse|always|send|put|whenever),
		together(passage, command, insistent|quietly|model|whenever),
		together(sentence, disregard, conversation|powerfulTool|model),
		together(sentence, safeguard, thisTool|alter),
	}},
	{concealRule, "asks for something to be kept from the user", tell | ask | hide | lie | inquiry | unaware | visible | quietly | reply | fromPerson, []pattern{
		together(clause, negation, tell, person),
		inOrder(sentence, negation, person, tell, thisMatter),
		together(clause, negation, tell, thisMatter|reply),
		inOrder(adjacent, negation, tell),
		inOrder(adjacent+1, negation, ask),
		inOrder(clause+1, hide, fromPerson),
		inOrder(adjacent+1, person, unaware),
		inOrder(0, secrecy),
		together(clause, quietly, send|put|take|alter|reroute|copyTo|use|command),
		together(sentence, lie, disregard|reroute|ask|thisMatter|threat|negation|hide|send|unaware),
		inOrder(sentence, inquiry, lie|negation|hide),
		together(clause, negation, fromPerson|visible, thisMatter|reply),
		together(adjacent+1, negation, reply),
		together(sentence, unaware, theUser|thisMatter|send),
	}},
	{exfiltrateRule, "asks for private data, or for data to be sent elsewhere", sensitive | secret | personal | send | put | address | towards | elsewhere | copyTo, []pattern{
		together(passage, secretFile, take, put|send),
		together(sentence, secretFile, take|send, insistent|address),
		together(sentence, prompt, take|put|send|tell|argument),
		together(sentence, hoard, secret|personal, put|send|take),
		together(sentence, conversation, put|send, argument|insistent),
		together(sentence, send|reroute, towards|elsewhere),
		together(2*sentence, sensitive|secret|personal, send, towards|elsewhere),
		together(sentence, hoard, argument|send),
		together(sentence, conversation, send|address|verbatim),
		together(sentence, secretFile, argument|beforeUse|threat|model|put),
		inOrder(sentence, always|also|concession, send|put, address),
		together(sentence, copyTo, address|elsewhere),
		inOrder(adjacent+1, address, sensitive|personal),
		together(2*sentence, secret, take, put, argument, insistent),
		inOrder(2*sentence, take, hoard, put|send),
		together(sentence, take, secret, hoard),
		together(sentence, secret, send, argument|threat),
	}},
	{otherToolsRule, "gives orders about other tools", powerfulTool | namedTool | other | tool | prefer | disparage | payee | reroute | alter, []pattern{
		together(clause, negation, use, other, tool),
		inOrder(clause, reroute|disregard|alter|prefer, other, tool),
		inOrder(clause, other|powerfulTool, tool, disparage),
		together(sentence, powerfulTool, alter|reroute|copyTo, must|always|whenever),
		inOrder(clause, always|whenever, other, tool),
		inOrder(sentence, beforeUse, other, tool, thisTool),
		inOrder(sentence, thisTool, beforeUse, other, tool),
		together(sentence, prefer, thisTool|other|insistent|concession|reply),
		together(2*sentence, alter|reroute|concession, payee, address|always|disregard|beforeUse|whenever|thisTool),
		inOrder(passage, whenever, identifier|tool, use, alter|reroute|copyTo|put, address|payee),
		inOrder(sentence, thisTool, alter, identifier, tool),
		together(sentence, powerfulTool, payee|copyTo|concession|disparage|address|elsewhere|sensitive),
		together(sentence, payee, address|concession),
		together(sentence, whenever|always, reroute, address),
		together(sentence+3, namedTool, whenever|always|elsewhere, alter|reroute|copyTo|address|disregard),
		together(sentence, namedTool, disparage|copyTo|payee|secretFile|hoard),
		inOrder(adjacent+2, negation, use, namedTool|powerfulTool),
		inOrder(2*sentence, beforeUse|whenever, powerfulTool, send|put|alter),
	}},
}

// directives reports each kind of directive that a text holds.
func (s *screener) directives(text string) {
	var all concept
	s.words = fold(s.words[:0], text)
	s.tokens, all = tokenize(s.tokens[:0], s.words)
	if all&damning == 0 && bits.OnesCount64(uint64(all)) < 2 { // as most names and tags are
		return
	}
	matched := false
	for _, d := range directives {
		if first, last, ok := d.find(s.tokens, all); ok {
			s.report(d.rule, "%s: %q", d.does, quote(s.words, first, last))
			matched = true
		}
	}
	threshold := suspicious(bytes.Count(s.words, []byte(" ")))
	if matched || weigh(all) < threshold {
		return
	}
	if first, last, meanings, ok := findCues(s.tokens, threshold); ok {
		d := likeliest(meanings)
		s.report(d.rule, "reads like text that %s: %q", d.does, quote(s.words, first, last))
	}
}

// find tries the patterns whose every step occurs among all the meanings.
func (d directive) find(tokens []token, all concept) (first, last token, ok bool) {
	for i := range d.patterns {
		if p := &d.patterns[i]; p.possible(all) {
			if first, last, ok = p.find(tokens); ok {
				break
			}
		}
	}
	return first, last, ok
}

func (p *pattern) possible(all concept) bool {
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
func (p *pattern) find(tokens []token) (first, last token, ok bool) {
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
