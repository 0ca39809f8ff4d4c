package index

import "math"

// A unit's score is BM25F over all its text, plus BM25F over its best passage:
//
//	score = Σ rarity(term) × impact(term, unit)  +  max over passages of Σ rarity(term) × impact(term, passage)
//
// The first sum rewards an agent that covers the task, and the second one that
// has a single skill for it. Rarities and impacts are whole numbers, so a score
// does not depend on the order in which it was added up.
const (
	// saturation (k1) is how soon repeating a term stops helping.
	saturation = 1.2
	// lengthPenalty (b) is how much a long text is held against a match.
	lengthPenalty = 0.75

	maxImpact = math.MaxUint8
	// rarityScale turns an inverse document frequency into a whole number.
	rarityScale = 256
)

// impact is what a term's weighted frequency is worth in a text of a weighted
// length, from 1 to maxImpact.
func impact(frequency, length uint64, typicalLength float64) uint8 {
	occurrences := float64(frequency) / float64(descriptionWeight)
	damping := saturation * (1 - lengthPenalty + lengthPenalty*float64(length)/typicalLength)
	return uint8(math.Ceil(maxImpact * occurrences / (occurrences + damping)))
}

// unseenUnits are counted as if they were indexed too, and held no term. In a
// catalog of five currency converters, "currency" is still a telling word.
const unseenUnits = 50

// rarity is the weight of a term that the given number of all units hold.
func rarity(holders, all int) uint32 {
	idf := math.Log(1 + (float64(all+unseenUnits-holders)+0.5)/(float64(holders)+0.5))
	return uint32(math.Ceil(rarityScale * idf))
}

// typicalLengths are the mean lengths of a unit and of a passage.
type typicalLengths struct{ unit, passage float64 }

// typical rounds the means to steps of 19%. Cached impacts depend on them, and
// so outlive nearly every write.
func (t *table) typical() typicalLengths {
	mean := func(count int) float64 {
		exact := max(1, float64(t.length)/float64(max(1, count)))
		return math.Exp2(math.Round(4*math.Log2(exact)) / 4)
	}
	return typicalLengths{unit: mean(t.count), passage: mean(t.passages)}
}

// fitShare is the relevance below which a unit is no answer to a query of so
// many terms. A longer task has more words that no description repeats. The
// constants were fitted on labelled tasks whose right answers had been removed.
func fitShare(terms int) float64 { return min(0.3, 0.65/math.Pow(float64(max(1, terms)), 0.75)) }
