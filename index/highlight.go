package index

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/catalog"
)

// highlights returns where the words of a query are in the text of a hit.
func (r *reading) highlights(hit *Hit) ([]catalog.Highlight, error) {
	var summary catalog.Summary
	if err := json.Unmarshal(hit.Summary, &summary); err != nil {
		return nil, err
	}
	a := analyzers.Get().(*analyzer)
	defer analyzers.Put(a)
	h := highlighter{reading: r, analyzer: a, found: []catalog.Highlight{}}
	h.scan("/name", summary.Name)
	h.scan("/title", summary.Title)
	h.scan("/description", summary.Description)
	for i, encoded := range hit.Skills {
		var skill catalog.SkillSummary
		if err := json.Unmarshal(encoded, &skill); err != nil {
			return nil, err
		}
		h.scan(fmt.Sprintf("/skills/%d/name", i), skill.Name)
		h.scan(fmt.Sprintf("/skills/%d/description", i), skill.Description)
	}
	return h.found, nil
}

type highlighter struct {
	*reading
	*analyzer
	found []catalog.Highlight
}

func (h *highlighter) scan(field, text string) {
	for position := 0; text != ""; {
		word, rest, unspaced := nextWord(text)
		position += utf8.RuneCountInString(text[:len(text)-len(rest)])
		text = rest
		runes := []rune(word)
		start := position - len(runes)
		if !unspaced {
			h.consider(field, start, runes)
			continue
		}
		for i := range runes {
			h.consider(field, start+i, runes[i:i+1])
			h.consider(field, start+i, runes[i:min(i+2, len(runes))])
		}
	}
}

// consider highlights a piece of text if it has one of the query's terms.
func (h *highlighter) consider(field string, start int, piece []rune) {
	if !slices.ContainsFunc(h.tokens(string(piece)), func(t token) bool {
		return t.kind != character && slices.ContainsFunc(h.terms, func(wanted term) bool { return wanted.stem == t.term })
	}) {
		return
	}
	end := start + len(piece)
	if last := len(h.found) - 1; last >= 0 && h.found[last].Field == field && h.found[last].End >= start {
		h.found[last].End = max(h.found[last].End, end)
	} else {
		h.found = append(h.found, catalog.Highlight{Field: field, Start: start, End: end})
	}
}
