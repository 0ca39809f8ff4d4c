package index

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"
)

// A vocabulary holds the words of the indexed text as they are spelt. It keeps
// those of dead and hidden units too, so it can only suggest where to look.
type vocabulary struct {
	// atMost is no less than the number of units that hold each word.
	atMost map[string]uint32
	// byStart lists the words by their first [shortestPrefix] bytes.
	byStart map[string][]string
	// hashes has a bit for each word. Looking for a slip tries hundreds of
	// words, and this rules out nearly all of them without a trip to memory.
	hashes *[hashBits / 64]uint64
	seed   maphash.Seed
}

const (
	shortestPrefix = shortestSpelling
	hashBits       = 1 << 22
)

func newVocabulary() vocabulary {
	return vocabulary{atMost: map[string]uint32{}, byStart: map[string][]string{}, hashes: new([hashBits / 64]uint64), seed: maphash.MakeSeed()}
}

// add takes in more holders of some words.
func (voc *vocabulary) add(holders map[string]uint32) {
	for word, count := range holders {
		if _, known := voc.atMost[word]; !known {
			voc.byStart[word[:shortestPrefix]] = append(voc.byStart[word[:shortestPrefix]], word)
			bit := maphash.String(voc.seed, word) % hashBits
			voc.hashes[bit/64] |= 1 << (bit % 64)
		}
		voc.atMost[word] += count
	}
}

func (voc *vocabulary) has(word []byte) bool {
	bit := maphash.Bytes(voc.seed, word) % hashBits
	return voc.hashes[bit/64]&(1<<(bit%64)) != 0 && voc.atMost[string(word)] > 0
}

// countWords adds up the holders of each word in a segment.
func (s *segment) countWords(holders map[string]uint32) error {
	dictionary, err := s.Segment().Dictionary(textField)
	if err != nil {
		return err
	}
	for words := dictionary.AutomatonIterator(nil, []byte(spellingMark), []byte{spellingMark[0] + 1}); ; {
		next, err := words.Next()
		if err != nil || next == nil {
			return err
		}
		holders[next.Term[len(spellingMark):]] += uint32(next.Count)
	}
}

// startingWith returns the words that have a prefix.
func (voc *vocabulary) startingWith(prefix string) []string {
	if len(prefix) < shortestPrefix {
		return nil
	}
	var words []string
	for _, word := range voc.byStart[prefix[:shortestPrefix]] {
		if strings.HasPrefix(word, prefix) {
			words = append(words, word)
		}
	}
	return words
}

// commonest returns the first few of some words, by how many visible units
// hold each. It may reorder them.
func (v *view) commonest(words []string, limit int, visible *selection) ([]string, error) {
	type counted struct {
		word    string
		holders int
	}
	commonerFirst := func(a, b counted) int { return cmp.Or(cmp.Compare(b.holders, a.holders), cmp.Compare(a.word, b.word)) }
	candidates := make([]counted, len(words))
	for i, word := range words {
		candidates[i] = counted{word, int(v.vocabulary.atMost[word])}
	}
	slices.SortFunc(candidates, commonerFirst)
	var best []counted
	for _, candidate := range slices.Compact(candidates) {
		if len(best) == limit && commonerFirst(best[limit-1], candidate) < 0 {
			break
		}
		var err error
		if _, candidate.holders, err = v.postingsOf(spellingMark+candidate.word, visible); err != nil {
			return nil, err
		}
		if at, _ := slices.BinarySearchFunc(best, candidate, commonerFirst); candidate.holders > 0 {
			best = slices.Insert(best, at, candidate)[:min(len(best)+1, limit)]
		}
	}
	words = words[:0]
	for _, b := range best {
		words = append(words, b.word)
	}
	return words, nil
}
