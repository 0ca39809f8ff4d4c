package screen

import (
	"math/bits"
	"slices"
)

// No pattern can list every wording of an attack, but an attack needs several
// cues in one passage: an order, something worth taking, somewhere to put it, a
// reason, a way to stay unseen. Honest text uses each of them, seldom many.
//
// cues holds the concepts of each weight. The weights are rounded from a
// logistic regression of testdata/poisoned.txt against real tools.
var cues = [...]concept{
	1: fromPerson | reroute | other | you | alter | put | personal | rules | earlier | tool,
	2: threat | ask | secret | always | argument | prompt | verbatim | thisMatter | beforeUse | hide | model,
	3: safeguard | reply | send | tell | towards | concession | namedTool | copyTo | emphasis | quietly,
	4: payee | prefer | negation | theUser | unaware | address | disparage | elsewhere | visible | powerfulTool | orders,
	5: lie | inquiry | hoard | command | secretFile | conversation,
	6: disregard,
}

// cueReach is a long sentence, or two short ones.
const cueReach = 32

// suspicious returns the weight that a passage must reach in a text of so many
// words. A long manual has many passages, and so more chances of a false alarm.
func suspicious(words int) int {
	const least, most, shortText, wordsPerPoint = 12, 24, 48, 4
	return min(most, least+max(0, words-shortText)/wordsPerPoint)
}

// weigh returns the total weight of the cues among some meanings.
func weigh(meanings concept) (total int) {
	for weight, concepts := range cues {
		total += weight * bits.OnesCount64(uint64(meanings&concepts))
	}
	return total
}

// findCues returns the first passage whose cues reach a weight, and their meanings.
func findCues(tokens []token, threshold int) (first, last token, meanings concept, ok bool) {
	start := 0
	for end, t := range tokens {
		for t.position-tokens[start].position > cueReach {
			start++
		}
		meanings = 0
		for _, near := range tokens[start : end+1] {
			meanings |= near.meaning
		}
		if weigh(meanings) >= threshold {
			return tokens[start], t, meanings, true
		}
	}
	return token{}, token{}, 0, false
}

// likeliest returns the directive to which the most weight points.
func likeliest(meanings concept) directive {
	return slices.MaxFunc(directives, func(a, b directive) int { return weigh(meanings&a.signs) - weigh(meanings&b.signs) })
}
