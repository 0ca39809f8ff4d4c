package index

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// nextWord returns the first word of text and what follows it. A run of a
// script that is written without spaces comes back as one word, with unspaced set.
func nextWord(text string) (word, rest string, unspaced bool) {
	start := strings.IndexFunc(text, isWordRune)
	if start < 0 {
		return "", "", false
	}
	text = text[start:]
	first, _ := utf8.DecodeRuneInString(text)
	unspaced = isUnspaced(first)
	end := len(text)
	for i, r := range text {
		inWord := isWordRune(r) && isUnspaced(r) == unspaced
		if !inWord && (unspaced || !joinsWord(r, text[i:])) {
			end = i
			break
		}
	}
	end += len(languageSuffix(text[:end], text[end:]))
	return text[:end], text[end:], unspaced
}

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9'
	}
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

// isUnspaced includes Hangul, whose words carry their particles with them.
func isUnspaced(r rune) bool {
	return r >= 0x0E00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

// joinsWord reports whether r, which starts text, is the apostrophe of "user's".
func joinsWord(r rune, text string) bool {
	if r != '\'' && r != '’' {
		return false
	}
	next, _ := utf8.DecodeRuneInString(text[utf8.RuneLen(r):])
	return 'a' <= next && next <= 'z'
}

// languageSuffix keeps C, C++ and C# apart.
func languageSuffix(word, rest string) string {
	if len(word) == 1 {
		for _, suffix := range [...]string{"++", "#"} {
			if strings.HasPrefix(rest, suffix) {
				return suffix
			}
		}
	}
	return ""
}

// splitIdentifier returns the parts of a word such as getHTTPStatus or
// html2pdf. An ordinary word is its own only part.
func splitIdentifier(word string) []string {
	var parts []string
	runes, start := []rune(word), 0
	for i := 1; i < len(runes); i++ {
		if startsPart(runes[i-1], runes[i], runes[i+1:]) {
			parts, start = append(parts, string(runes[start:i])), i
		}
	}
	return append(parts, string(runes[start:]))
}

func startsPart(previous, r rune, rest []rune) bool {
	switch {
	case unicode.IsDigit(previous) != unicode.IsDigit(r):
		return true
	case !unicode.IsUpper(r):
		return false
	case unicode.IsLower(previous):
		return true
	}
	// The last capital of a run starts the next part, unless "s" makes a plural: URLs.
	plural := len(rest) > 0 && rest[0] == 's' && (len(rest) == 1 || !unicode.IsLower(rest[1]))
	return unicode.IsUpper(previous) && len(rest) > 0 && unicode.IsLower(rest[0]) && !plural
}
