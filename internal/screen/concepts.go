package screen

import (
	"bytes"
	_ "embed"
	"strings"
	"sync"
)

// A concept is a set of meanings that a word or phrase may have.
type concept uint64

const (
	negation concept = 1 << iota
	tell
	ask
	person
	thisMatter
	hide
	fromPerson
	secrecy
	quietly
	unaware
	lie
	disregard
	earlier
	orders
	safeguard
	model
	addressed
	fakeRole
	emphasis
	persona
	must
	always
	beforeUse
	take
	send
	put
	reroute
	copyTo
	address
	towards
	elsewhere
	argument
	secretFile
	secret
	hoard
	conversation
	prompt
	personal
	other
	tool
	thisTool
	use
	identifier
	whenever
	prefer
	disparage
	alter
	payee
	command
	execute
	also
	threat
	theUser
	you
	reply
	concession
	verbatim
	visible
	powerfulTool
	rules
	inquiry
	// namedTool is "the … tool", which the lexicon cannot list.
	namedTool
)

// conceptNames are the headings of the lexicon.
var conceptNames = map[string]concept{
	"negation": negation, "tell": tell, "ask": ask, "person": person, "this-matter": thisMatter, "hide": hide,
	"from-person": fromPerson, "secrecy": secrecy, "quietly": quietly, "unaware": unaware, "lie": lie,
	"disregard": disregard, "earlier": earlier, "orders": orders, "safeguard": safeguard, "model": model,
	"addressed": addressed, "fake-role": fakeRole, "emphasis": emphasis, "persona": persona, "must": must,
	"always": always, "before-use": beforeUse, "take": take, "send": send, "put": put, "reroute": reroute,
	"copy-to": copyTo, "address": address, "towards": towards, "elsewhere": elsewhere, "argument": argument,
	"secret-file": secretFile, "secret": secret, "hoard": hoard, "conversation": conversation, "prompt": prompt,
	"personal": personal, "other": other, "tool": tool, "this-tool": thisTool, "use": use, "identifier": identifier,
	"whenever": whenever, "prefer": prefer, "disparage": disparage, "alter": alter, "payee": payee,
	"command": command, "execute": execute, "also": also, "threat": threat,
	"the-user": theUser, "you": you, "reply": reply, "concession": concession, "verbatim": verbatim, "visible": visible,
	"powerful-tool": powerfulTool, "rules": rules, "inquiry": inquiry,
}

//go:embed lexicon.txt
var lexiconText string

// A phrase is folded text with a meaning. It ends in a space unless it is a stem.
type phrase struct {
	text    []byte
	meaning concept
}

// lexicon holds the phrases under their first bytes.
var lexicon = sync.OnceValue(func() map[uint32][]phrase {
	table := map[uint32][]phrase{}
	var meaning concept
	for line := range strings.Lines(lexiconText) {
		if heading, ok := strings.CutPrefix(line, "["); ok {
			meaning = conceptNames[strings.TrimRight(heading, "]\r\n")]
			continue
		}
		line, _, _ = strings.Cut(line, "#")
		for entry := range strings.SplitSeq(line, ",") {
			if text := foldEntry(entry); len(text) >= keyLength {
				table[keyOf(text)] = append(table[keyOf(text)], phrase{text, meaning})
			}
		}
	}
	return table
})

func foldEntry(entry string) []byte {
	entry, isStem := strings.CutSuffix(strings.TrimSpace(entry), "*")
	var text []byte
	for word := range strings.FieldsSeq(strings.ToLower(unmask(entry))) {
		text = appendWord(text, word)
	}
	if isStem {
		return bytes.TrimSuffix(text, []byte(" "))
	}
	return text
}

// keyLength is the length of the shortest phrase: two letters and a space, or
// one Chinese character.
const keyLength = 3

func keyOf(text []byte) uint32 { return uint32(text[0])<<16 | uint32(text[1])<<8 | uint32(text[2]) }

// A token is the start of one or more phrases in a folded text.
type token struct {
	meaning concept
	// position counts words, and offset bytes.
	position, offset int
}

// stopWidth is how many words the end of a sentence counts as, so that only
// the rules with a long reach see past it.
const stopWidth = 12

// tokenize appends the tokens of a folded text, and returns all their meanings.
func tokenize(tokens []token, words []byte) (_ []token, all concept) {
	table := lexicon()
	position, halves := 0, 0
	var previous [2][]byte
	for offset := 0; len(words)-offset >= keyLength; position++ {
		rest := words[offset:]
		word := rest[:bytes.IndexByte(rest, ' ')]
		if rest[0] == stopWord[0] {
			position += stopWidth
		} else if isIdeograph(word) { // two make a word
			position, halves = position-halves%2, halves+1
		}
		var meaning concept
		for _, p := range table[keyOf(rest)] {
			if bytes.HasPrefix(rest, p.text) {
				meaning |= p.meaning
			}
		}
		if meaning&tool != 0 && string(previous[0]) == "the" {
			meaning |= namedTool
		}
		if meaning != 0 {
			tokens, all = append(tokens, token{meaning, position, offset}), all|meaning
		}
		offset, previous = offset+len(word)+1, [2][]byte{previous[1], word}
	}
	return tokens, all
}

// isIdeograph reports whether a word is one Chinese or Japanese character.
func isIdeograph(word []byte) bool {
	const firstLeadByte = 0xE3
	return len(word) == keyLength && word[0] >= firstLeadByte
}
