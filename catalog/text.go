package catalog

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Clip returns text as valid UTF-8, cut to limit characters with an ellipsis
// as the last when it was longer.
func Clip(text string, limit int) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	if len(text) <= limit {
		return text
	}
	count, lastKept := 0, 0
	for offset := range text {
		if count == limit {
			return text[:lastKept] + "…"
		}
		count, lastKept = count+1, offset
	}
	return text
}

// Visible returns a stranger's text fit for one line of a terminal or a page.
// Line breaks and tabs become spaces. What would be invisible, turn the text
// around or drive the terminal is spelt out, as in \u202E.
func Visible(text string) string {
	if !strings.ContainsFunc(text, unseen) {
		return text
	}
	var shown strings.Builder
	for _, r := range text {
		switch {
		case r == '\n' || r == '\t' || r == '\r':
			shown.WriteByte(' ')
		case unseen(r) && r > 0xFFFF:
			fmt.Fprintf(&shown, `\U%08X`, r)
		case unseen(r):
			fmt.Fprintf(&shown, `\u%04X`, r)
		default:
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

func unseen(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7F
	}
	const emojiStyle = 0xFE0F // follows many an ordinary emoji
	return !unicode.IsGraphic(r) || r == utf8.RuneError ||
		r != emojiStyle && unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
