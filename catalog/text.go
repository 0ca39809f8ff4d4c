package catalog

import "strings"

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
