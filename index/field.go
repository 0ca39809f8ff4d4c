package index

import (
	"iter"

	blevedoc "github.com/blevesearch/bleve/v2/document"
	bleveapi "github.com/blevesearch/bleve_index_api"
	segmentapi "github.com/blevesearch/scorch_segment_api/v2"
	"github.com/go-json-experiment/json"

	"github.com/vouchdex/vouchdex/catalog"
)

// Terms that are not stems of the text begin with a mark, which no word can.
const (
	nameMark           = "\x01"
	claimedAddressMark = "\x02"
	provedAddressMark  = "\x03"
	spellingMark       = "\x04"
)

func isMarked(term string) bool { return term[0] < ' ' }

// An occurrence is a term's weighted frequency in a passage of a weighted length.
type occurrence struct{ passage, frequency, length uint64 }

// Bleve has no payloads. A term in one passage, as most are, has its occurrence
// packed into Bleve's frequency, which is the quickest thing to decode. A term
// in several has a location for each.
const (
	frequencyBits = 5
	passageBits   = 11
)

func (o occurrence) packed() int {
	return int((o.length<<passageBits|o.passage)<<frequencyBits | o.frequency)
}

func (o occurrence) location() *bleveapi.TokenLocation {
	return &bleveapi.TokenLocation{Position: int(o.passage), Start: int(o.frequency), End: int(o.length)}
}

func occurrencesIn(stored segmentapi.Posting) iter.Seq[occurrence] {
	return func(yield func(occurrence) bool) {
		locations := stored.Locations()
		if packed := stored.Frequency(); len(locations) == 0 {
			yield(occurrence{packed >> frequencyBits % (1 << passageBits), packed % (1 << frequencyBits), packed >> (frequencyBits + passageBits)})
		}
		for _, l := range locations {
			if !yield(occurrence{l.Pos(), l.Start(), l.End()}) {
				return
			}
		}
	}
}

// A passagesField gives Bleve an entry's terms.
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
	f.terms = make(bleveapi.TokenFrequencies, 128)
	for _, key := range f.doc.exactKeys {
		f.terms[key] = held
	}
	first := make(map[string]occurrence, 64)
	for number, p := range passages(f.entry) {
		frequencies, length := a.count(p, number == 0, func(spelling string) { f.terms[spelling] = held })
		for term, frequency := range frequencies {
			f.add(term, occurrence{uint64(number), uint64(frequency), uint64(length)}, first)
		}
		f.doc.facts.Length += int(length)
		f.doc.facts.Passages++
	}
	encoded, _ := json.Marshal(&f.doc.facts) // newDocument encoded the same strings
	f.doc.AddField(storedField(factsField, encoded))
}

// held stands for every marked term, of which only the presence matters.
var held = func() *bleveapi.TokenFreq {
	once := new(bleveapi.TokenFreq)
	once.SetFrequency(1)
	return once
}()

// add records an occurrence. first has each term's first one.
func (f *passagesField) add(term string, o occurrence, first map[string]occurrence) {
	known := f.terms[term]
	if known == nil {
		known = new(bleveapi.TokenFreq)
		known.SetFrequency(o.packed())
		f.terms[term], first[term] = known, o
		return
	}
	if known.Locations == nil {
		known.Locations = append(known.Locations, first[term].location())
	}
	known.Locations = append(known.Locations, o.location())
	known.SetFrequency(len(known.Locations))
}
