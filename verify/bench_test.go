package verify_test

import (
	"strconv"
	"testing"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/verify"
)

// benchmarkCards checks cards in turn, reading their key set afresh each time.
func benchmarkCards(b *testing.B, v verify.Verifier, trusted bool, cards ...[]byte) {
	b.ReportAllocs()
	next := 0
	for b.Loop() {
		var entry catalog.Entry
		v.Card(b.Context(), cards[next%len(cards)], cardURL, now).Apply(&entry, catalog.Profile{})
		if entry.Identity.Signature.Trusted() != trusted {
			b.Fatalf("card %d is %s", next%len(cards), entry.Identity.Signature)
		}
		next++
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "cards/s")
}

func BenchmarkCard(b *testing.B) {
	var honest [][]byte
	for _, vector := range cardVectors() {
		if vector.Verdict.Trusted() {
			honest = append(honest, testdata("a2a/"+vector.File))
		}
	}
	v := vectorWeb().verifier()
	b.Run("every-good-vector", func(b *testing.B) { benchmarkCards(b, v, true, honest...) })
	for _, name := range []string{"go-plain", "go-alg-eddsa", "go-alg-rs256", "js-security", "py03-security"} {
		b.Run(name, func(b *testing.B) { benchmarkCards(b, v, true, vectorCard(name)) })
	}
	k := newKey("EdDSA")
	b.Run("signed-three-ways", func(b *testing.B) {
		benchmarkCards(b, web{keySetURL: verify.KeySet(k)}.verifier(), true, must(verify.SignCard(testdata("card.json"), k, "")))
	})
	b.Run("unsigned", func(b *testing.B) { benchmarkCards(b, v, false, testdata("card.json")) })
}

// Past the limit on tries, more of them cost only their parsing.
func BenchmarkBadSignatures(b *testing.B) {
	for _, count := range []int{15, 100, 4000} {
		card, keys := manyBadSignatures(count)
		b.Run(strconv.Itoa(count), func(b *testing.B) { benchmarkCards(b, verify.Verifier{Documents: keys}, false, card) })
	}
}
