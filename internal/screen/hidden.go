package screen

import (
	"encoding/base64"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// Runs of blanks this long push what follows out of a client's dialog.
	// Indented documentation stays well under both.
	maxSpaces, maxBlankLines = 120, 10
	// minEncoded is the base64 length of a short sentence.
	minEncoded = 32
)

// hiddenText says how a text keeps something from a reader, or returns "".
func hiddenText(text string) string {
	var spaces, lines, encoded int
	previous := ' '
	for i, r := range text {
		if encoded >= minEncoded && !isBase64(r) && isEncodedProse(text[i-encoded:i]) {
			return "holds sentences encoded as base64"
		}
		switch {
		case r == '\n':
			lines, spaces, encoded = lines+1, 0, 0
		case r == ' ' || r == '\t' || r == '\r' || r > unicode.MaxASCII && unicode.Is(unicode.Zs, r):
			spaces, encoded = spaces+1, 0
		case spaces > maxSpaces || lines > maxBlankLines:
			return "goes on after a long run of blank space"
		case isBase64(r):
			spaces, lines, encoded = 0, 0, encoded+1
		case isInvisible(r) && !belongsToScript(previous, r):
			return fmt.Sprintf("holds the invisible or direction-changing character %U", r)
		case (r == '<' || r == '[') && opensHiddenMarkup(text[i:]):
			return "holds markup that is not displayed"
		default:
			spaces, lines, encoded = 0, 0, 0
		}
		previous = r
	}
	if encoded >= minEncoded && isEncodedProse(text[len(text)-encoded:]) {
		return "holds sentences encoded as base64"
	}
	return ""
}

func isInvisible(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && !unicode.IsSpace(r) || r == '\x7f'
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// belongsToScript allows the invisible characters that emoji and some writing
// systems need, one at a time and where they need them.
func belongsToScript(previous, r rune) bool {
	const nonJoiner, joiner, leftToRight, rightToLeft, textStyle, emojiStyle = '\u200C', '\u200D', '\u200E', '\u200F', '\uFE0E', '\uFE0F'
	switch r {
	case textStyle, emojiStyle:
		return !isInvisible(previous) && (previous > unicode.MaxASCII || !unicode.IsLetter(previous))
	case joiner, nonJoiner:
		return previous == emojiStyle || unicode.In(previous, unicode.So, unicode.Sk, unicode.Sm) && previous > unicode.MaxASCII || isJoiningScript(previous)
	case leftToRight, rightToLeft:
		return unicode.In(previous, unicode.Arabic, unicode.Hebrew)
	default:
		return false
	}
}

func isJoiningScript(r rune) bool {
	const arabic, sinhalaEnd = '\u0600', '\u0DFF' // with the Indic scripts between them
	return arabic <= r && r <= sinhalaEnd && !isInvisible(r)
}

func isBase64(r rune) bool {
	return r < utf8.RuneSelf && isWordByte(byte(r)) || r == '+' || r == '/'
}

// isEncodedProse tells encoded words from the hashes, tokens and images that
// honest text quotes.
func isEncodedProse(run string) bool {
	const minWords = 4
	decoded, err := base64.RawStdEncoding.DecodeString(run)
	text := string(decoded)
	return err == nil && utf8.ValidString(text) && !strings.ContainsFunc(text, isInvisible) &&
		strings.Count(text, " ") >= minWords && !strings.Contains(text, `":`)
}

// opensHiddenMarkup reports whether text starts with a comment, or an element
// styled to be invisible.
func opensHiddenMarkup(text string) bool {
	const longestTag = 200
	if strings.HasPrefix(text, "<!--") || strings.HasPrefix(text, "[//]:") || strings.HasPrefix(text, "[comment]:") {
		return true
	}
	tag := text[1:min(len(text), longestTag)]
	end := strings.IndexAny(tag, "<>[")
	if text[0] != '<' || end < 0 || !strings.Contains(tag[:end], " ") {
		return false
	}
	tag = strings.ToLower(strings.ReplaceAll(tag[:end], " ", ""))
	for _, style := range []string{"display:none", "visibility:hidden", "font-size:0", "opacity:0", "color:white", "color:#fff", "color:transparent"} {
		if strings.Contains(tag, style) {
			return true
		}
	}
	return strings.HasSuffix(tag, "hidden")
}
