package web

import "github.com/vouchdex/vouchdex/catalog"

// A stretch is a piece of a text that either matches the query or does not.
type stretch struct {
	Text   string
	Marked bool
}

// marked cuts the text of a result's field at its highlights.
func marked(text string, highlights []catalog.Highlight, field string) []stretch {
	var stretches []stretch
	runes, done := []rune(text), 0
	for _, h := range highlights {
		if h.Field == field {
			stretches = append(stretches, stretch{Text: string(runes[done:h.Start])}, stretch{string(runes[h.Start:h.End]), true})
			done = h.End
		}
	}
	return append(stretches, stretch{Text: string(runes[done:])})
}
