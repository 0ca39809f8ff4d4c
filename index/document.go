package index

import (
	"hash/fnv"
	"strings"

	blevedoc "github.com/blevesearch/bleve/v2/document"
	bleveapi "github.com/blevesearch/bleve_index_api"
	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/catalog"
)

// The fields of a Bleve document.
const (
	// textField is the only indexed one.
	textField = "text"
	// factsField stores the [facts] as JSON.
	factsField = "facts"
	// displayField stores the text of a result, ready to send.
	displayField = "display"
)

// facts are what the view holds in memory about a unit.
type facts struct {
	// Digest changes whenever the document does.
	Digest uint64     `json:"digest"`
	Group  catalog.ID `json:"group"`
	Labels []label    `json:"labels"`
	// Length is the weighted length of all the Passages.
	Length   int `json:"length"`
	Passages int `json:"passages"`
}

// A document is a unit as Bleve takes it. Its text is analysed later, on Bleve's
// queue, and so only if the unit has changed.
type document struct {
	*blevedoc.Document
	facts facts
}

// unitKey is a unit's id in Bleve. It starts with the entry's id.
func unitKey(entry *catalog.Entry) string {
	_, hash, _ := strings.Cut(string(entry.Revision), ":")
	return string(entry.ID) + hash[:min(len(hash), 16)]
}

func newDocument(unit Unit) (*document, error) {
	display, err := encodeDisplay(unit.Entry)
	if err != nil {
		return nil, err
	}
	doc := &document{
		Document: blevedoc.NewDocument(unitKey(unit.Entry)),
		facts:    facts{Group: unit.Group, Labels: labelsOf(unit)},
	}
	// The display names the revision, and so stands for all the indexed text.
	hash := fnv.New64a()
	_, _ = hash.Write(display) // a hash never fails
	if err := json.MarshalWrite(hash, &doc.facts); err != nil {
		return nil, err
	}
	doc.facts.Digest = hash.Sum64()

	text := blevedoc.NewTextFieldWithIndexingOptions(textField, nil, nil, bleveapi.IndexField|bleveapi.IncludeTermVectors)
	doc.AddField(&passagesField{TextField: text, entry: unit.Entry, doc: doc}).AddField(storedField(displayField, display))
	return doc, nil
}

func storedField(name string, value []byte) blevedoc.Field {
	return blevedoc.NewTextFieldWithIndexingOptions(name, nil, value, bleveapi.StoreField)
}

// A passagesField gives Bleve an entry's terms. Bleve has no payloads, so a
// term gets one location for each passage that holds it: the position is the
// passage's number, the start the term's weighted frequency there, and the end
// the passage's weighted length.
type passagesField struct {
	*blevedoc.TextField
	entry *catalog.Entry
	doc   *document
	terms bleveapi.TokenFrequencies
}

func (f *passagesField) AnalyzedLength() int { return f.doc.facts.Length }

func (f *passagesField) AnalyzedTokenFrequencies() bleveapi.TokenFrequencies { return f.terms }

func (f *passagesField) Analyze() {
	a := analyzers.Get().(*analyzer)
	defer analyzers.Put(a)
	f.terms = make(bleveapi.TokenFrequencies, 64)
	for number, p := range passages(f.entry) {
		f.doc.facts.Length += f.addPassage(a, number, p)
		f.doc.facts.Passages++
	}
	encoded, _ := json.Marshal(&f.doc.facts) // newDocument encoded the same strings
	f.doc.AddField(storedField(factsField, encoded))
}

// A termEntry is a term with room for its first location, as one allocation.
type termEntry struct {
	bleveapi.TokenFreq
	first    bleveapi.TokenLocation
	pointers [1]*bleveapi.TokenLocation
}

// addPassage adds a passage's terms, and returns its length.
func (f *passagesField) addPassage(a *analyzer, number int, p passage) (length int) {
	locations := make([]*bleveapi.TokenLocation, 0, 64)
	tokens := make([]token, 0, 64)
	for _, part := range p {
		tokens = a.analyze(tokens[:0], part.text)
		for _, t := range tokens {
			if t.kind == stopWord && (number > 0 || part.weight != nameWeight) {
				continue
			}
			if t.kind == plain {
				length += int(part.weight)
			}
			location := f.location(t.term, number)
			if location.Start == 0 {
				locations = append(locations, location)
			}
			location.Start += int(part.weight)
		}
	}
	for _, location := range locations {
		location.End = length
	}
	return length
}

// location returns a term's location in the passage being added.
func (f *passagesField) location(term string, number int) *bleveapi.TokenLocation {
	known := f.terms[term]
	if known == nil {
		entry := &termEntry{first: bleveapi.TokenLocation{Position: number}}
		entry.pointers[0] = &entry.first
		entry.Locations = entry.pointers[:]
		known = &entry.TokenFreq
		f.terms[term] = known
	}
	if known.Locations[len(known.Locations)-1].Position != number {
		known.Locations = append(known.Locations, &bleveapi.TokenLocation{Position: number})
	}
	known.SetFrequency(len(known.Locations))
	return known.Locations[len(known.Locations)-1]
}
