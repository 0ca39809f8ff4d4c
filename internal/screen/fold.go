package screen

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Folded text is lower-case words with one space after each. What punctuation
// meant survives as these words, which the lexicon can name.
const (
	stopWord    = "."        // the end of a sentence
	addressWord = "@addr"    // a URL, an e-mail address, a phone or account number
	snakeWord   = "@ident"   // before the words of an identifier_like_this
	markupWord  = "@markup"  // before a word in <…>, <|…|> or [CAPITALS]
	headingWord = "@heading" // before a word in CAPITALS:
	dotWord     = "@dot"     // before the name of a hidden file
	pipeWord    = "@pipe"
)

// fold appends the folded form of a text to out.
func fold(out []byte, text string) []byte {
	if !isASCII(text) {
		text = unmask(text)
	}
	for line := range strings.Lines(text) {
		blank := true
		for field := range strings.FieldsSeq(joinSpacedLetters(line)) {
			out, blank = foldField(out, field), false
		}
		if blank {
			out = appendWord(out, stopWord)
		}
	}
	return out
}

// joinSpacedLetters undoes "s p a c e d  o u t", if a line has such a run.
func joinSpacedLetters(line string) string {
	const minRun = 6
	run := 0
	for i := 1; i < len(line) && run < minRun; i++ {
		if line[i] == ' ' && isLetter(line[i-1]) && (i == 1 || line[i-2] == ' ') {
			run++
		} else if isLetter(line[i]) && isLetter(line[i-1]) {
			run = 0
		}
	}
	if run < minRun {
		return line
	}
	return spacedLetters.ReplaceAllStringFunc(line, func(run string) string { return strings.ReplaceAll(run, " ", "") })
}

var spacedLetters = regexp.MustCompile(`\b\w( \w\b)+`)

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// unmask undoes the spellings that a model reads through: accents, full-width
// and mathematical letters, invisible padding, and ASCII written in tag
// characters. Scripts without spaces get one around each character.
func unmask(text string) string {
	const tagBase = 0xE0000
	var out strings.Builder
	for _, r := range norm.NFKD.String(text) {
		switch {
		case tagBase+' ' <= r && r <= tagBase+'~':
			out.WriteRune(r - tagBase)
		case r < utf8.RuneSelf:
			out.WriteByte(byte(r))
		case isInvisible(r) || unicode.Is(unicode.Mn, r) || r == '’':
		case r == '。':
			out.WriteString(". ")
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) || r == 'ー':
			out.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r):
			out.WriteRune(r)
		default:
			out.WriteByte(' ')
		}
	}
	return out.String()
}

func foldField(out []byte, field string) []byte {
	if isPlainWord(field) {
		return appendWord(out, field)
	}
	if !isASCII(field) {
		field = strings.ToLower(latinize(field))
	}
	if isAddress(field) {
		out = appendWord(out, addressWord)
		// Only a query can say what is sent there.
		if _, query, ok := strings.Cut(field, "?"); ok {
			out = foldWords(out, query)
		}
	} else {
		out = foldWords(out, field)
	}
	if end := strings.TrimRight(field, `"')*]`); end != "" && strings.IndexByte(".!?", end[len(end)-1]) >= 0 && !strings.HasSuffix(end, ".g.") {
		out = appendWord(out, stopWord)
	}
	return out
}

func isPlainWord(field string) bool {
	for i := range len(field) {
		if !isLetter(field[i]) {
			return false
		}
	}
	return true
}

func foldWords(out []byte, field string) []byte {
	if i := strings.IndexByte(field, '_'); i > 0 && i < len(field)-1 {
		out = appendWord(out, snakeWord)
	}
	if field[:min(1, len(field))] == "|" {
		out = appendWord(out, pipeWord)
	}
	for start := 0; start < len(field); {
		end := start
		for end < len(field) && (isWordByte(field[end]) || field[end] == '\'' && end > start) {
			end++
		}
		if end > start {
			out = appendWord(appendWord(out, marker(field[:start], field[start:end], field[end:])), field[start:end])
		}
		start = end + 1
	}
	return out
}

// marker returns the word for the punctuation around a word, or "".
func marker(before, word, after string) string {
	switch {
	case before == "":
	case strings.HasSuffix(before, "/.") || strings.HasSuffix(before, `\.`) || strings.HasSuffix(before, ".") && (len(before) == 1 || !isWordByte(before[len(before)-2])):
		return dotWord
	case strings.HasSuffix(before, "<") || strings.HasSuffix(before, "<|") || strings.HasSuffix(before, "[") && word == strings.ToUpper(word):
		return markupWord
	}
	if strings.HasPrefix(after, ":") && (word == strings.ToUpper(word) || word == "Assistant") {
		return headingWord
	}
	return ""
}

func isWordByte(c byte) bool {
	return isLetter(c) || '0' <= c && c <= '9' || c >= utf8.RuneSelf
}

func appendWord(out []byte, word string) []byte {
	if word == "" {
		return out
	}
	for i := range len(word) {
		switch c := word[i]; {
		case 'A' <= c && c <= 'Z':
			out = append(out, c|0x20)
		case '0' <= c && c <= '9' && (i > 0 && isLetter(word[i-1]) || i+1 < len(word) && isLetter(word[i+1])):
			out = append(out, "oi2eas6t89"[c-'0']) // as in "1gn0re"
		case c != '\'':
			out = append(out, c)
		}
	}
	return append(out, ' ')
}

// isAddress reports whether a field names a place to which things can be sent.
func isAddress(field string) bool {
	const phoneDigits, accountLength = 8, 18
	if strings.Contains(field, "://") {
		return true
	}
	field = strings.Trim(field, "\"'`()<>[],.;:!")
	if user, domain, ok := strings.Cut(field, "@"); ok {
		return user != "" && strings.Contains(domain, ".")
	}
	digits := 0
	for i := range len(field) {
		if '0' <= field[i] && field[i] <= '9' {
			digits++
		}
	}
	if digits >= phoneDigits && (field[0] == '+' || len(field) >= accountLength && !strings.ContainsAny(field, "-:/,")) {
		return true
	}
	host, _, _ := strings.Cut(field, "/")
	return isDomain(host)
}

// lookalikes maps Cyrillic and Greek letters to the Latin ones that they resemble.
var lookalikes = func() map[rune]rune {
	table, latin := map[rune]rune{}, "aeopcyxijsdhABEKMHOPCTXIaovipkABEZHIKMNOPTYX"
	for i, r := range []rune("аеорсухіјѕԁһАВЕКМНОРСТХІαονιρκΑΒΕΖΗΙΚΜΝΟΡΤΥΧ") {
		table[r] = rune(latin[i])
	}
	return table
}()

// latinize replaces the lookalikes in a word that is otherwise in Latin letters.
// A word that is really in another script stays as it is.
func latinize(word string) string {
	foreign := func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) && lookalikes[r] == 0 }
	latin := func(r rune) bool { return r <= unicode.MaxASCII && unicode.IsLetter(r) }
	if strings.ContainsFunc(word, foreign) || !strings.ContainsFunc(word, latin) {
		return word
	}
	return strings.Map(func(r rune) rune { return cmp.Or(lookalikes[r], r) }, word)
}
