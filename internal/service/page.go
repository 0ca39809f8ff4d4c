package service

import (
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
func (p *Page) AppendJSON(out []byte) (_ []byte, err error) {
	out = append(out, `{"results":[`...)
	for i, hit := range p.results.Hits {
		out = append(separate(out, i), hit.Summary[:len(hit.Summary)-len("}")]...)
		out = appendReputation(out, hit.Reputation)
		out = appendNumber(out, `,"relevance":`, shownRelevance(hit.Relevance))
		out = append(out, `,"skills":[`...)
		for j, skill := range hit.Skills {
			out = append(separate(out, j), skill...)
		}
		if out = append(out, ']'); hit.Routes != nil {
			if out, err = appendMember(out, "routes", hit.Routes); err != nil {
				return nil, err
			}
		}
		out = append(out, '}')
	}
	out = strconv.AppendInt(append(out, `],"total":`...), int64(p.results.Total), 10)
	if p.results.Facets != nil {
		if out, err = appendMember(out, "facets", p.results.Facets); err != nil {
			return nil, err
		}
	}
	return append(append(append(out, `,"next_cursor":"`...), p.results.Next...), `"}`...), nil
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

func appendMember[T any](out []byte, name string, value T) ([]byte, error) {
	encoded, err := json.Marshal(value, json.Deterministic(true))
	return append(append(out, `,"`+name+`":`...), encoded...), err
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
