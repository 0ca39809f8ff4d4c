package service

import (
	"cmp"
	"math"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/index"
)

// A Page is a [catalog.Page] whose results are still the JSON that the index
// holds. Most pages go straight to a socket, and decoding them only to encode
// them again would cost more than the search.
type Page struct {
	results index.Results
}

// AppendJSON appends the page as a [catalog.Page].
func (p *Page) AppendJSON(out []byte) ([]byte, error) {
	w := pageWriter{out: append(out, `{"results":[`...)}
	for i := range p.results.Hits {
		w.out = separate(w.out, i)
		w.hit(&p.results.Hits[i])
	}
	w.out = strconv.AppendInt(append(w.out, `],"total":`...), int64(p.results.Total), 10)
	if p.results.Facets != nil {
		writeMember(&w, "facets", p.results.Facets)
	}
	if p.results.Guesses != nil {
		writeMember(&w, "guesses", p.results.Guesses)
	}
	mode := catalog.KeywordMode
	if p.results.Blended {
		mode = catalog.BlendedMode
	}
	w.out = append(append(w.out, `,"mode":"`...), mode...)
	return append(append(append(w.out, `","next_cursor":"`...), p.results.Next...), `"}`...), w.err
}

type pageWriter struct {
	out []byte
	err error
}

func (w *pageWriter) hit(hit *index.Hit) {
	w.out = append(w.out, hit.Summary[:len(hit.Summary)-len("}")]...)
	w.out = appendReputation(w.out, hit.Reputation)
	w.out = appendNumber(w.out, `,"relevance":`, shownRelevance(hit.Relevance))
	w.out = append(w.out, `,"skills":[`...)
	for i, skill := range hit.Skills {
		w.out = append(separate(w.out, i), skill...)
	}
	if w.out = append(w.out, ']'); hit.Routes != nil {
		writeMember(w, "routes", hit.Routes)
	}
	if hit.Highlights != nil {
		writeMember(w, "highlights", hit.Highlights)
	}
	if hit.Explanation != nil {
		writeMember(w, "explanation", hit.Explanation)
	}
	w.out = append(w.out, '}')
}

// shownRelevance rounds up, so that nothing that matches shows as 0.
func shownRelevance(relevance float64) float64 { return math.Ceil(relevance*1e4) / 1e4 }

func appendReputation(out []byte, r *catalog.Reputation) []byte {
	out = appendNumber(out, `,"reputation":{"score":`, r.Score)
	out = append(append(out, `,"rating":"`...), r.Rating...)
	out = appendNumber(out, `","outcomes":{"score":`, r.Outcomes.Score)
	out = appendNumber(out, `},"availability":{"value":`, r.Availability.Value)
	return append(append(append(out, `,"state":"`...), r.Availability.State...), `"}}`...)
}

func appendNumber(out []byte, before string, number float64) []byte {
	return strconv.AppendFloat(append(out, before...), number, 'f', -1, 64)
}

func writeMember[T any](w *pageWriter, name string, value T) {
	encoded, err := json.Marshal(value, json.Deterministic(true))
	w.out, w.err = append(append(w.out, `,"`+name+`":`...), encoded...), cmp.Or(w.err, err)
}

func separate(out []byte, position int) []byte {
	if position > 0 {
		return append(out, ',')
	}
	return out
}

// Decode returns the page as values.
func (p *Page) Decode() (page catalog.Page, err error) {
	encoded, err := p.AppendJSON(nil)
	if err == nil {
		err = json.Unmarshal(encoded, &page)
	}
	return page, err
}
