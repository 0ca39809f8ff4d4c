package index

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/vouchdex/vouchdex/catalog"
)

// exactMatches are the ways in which a whole query can be an entry's key, and
// how many perfect matches of its text each is worth. Anyone can take a name or
// claim an address, so those are worth just enough to lead. The entry that
// proved an address comes first even with the worst of reputations.
var exactMatches = [...]struct {
	kind  catalog.MatchKind
	mark  string
	key   func(text string) string
	worth float64
}{
	{catalog.MatchedName, nameMark, nameKey, 0.6},
	{catalog.MatchedClaimedAddress, claimedAddressMark, addressKey, 1},
	{catalog.MatchedProvedAddress, provedAddressMark, addressKey, 12},
}

// addExactTerms adds a term for each way in which a query's text is a key.
func (v *view) addExactTerms(r *reading, query *Query, visible *selection) error {
	perfect := cmp.Or(float64(r.perfect)/point, 1) // an IP address has no words
	if query.Meaning != nil {
		perfect += meaningWeight
	}
	for _, match := range exactMatches {
		key := match.key(query.Text)
		if key == "" {
			continue
		}
		p, holders, err := v.postingsOf(match.mark+key, visible)
		if err != nil {
			return err
		}
		if holders > 0 {
			r.terms = append(r.terms, term{postings: p, weight: wholeWeight(match.worth * perfect), kind: match.kind, text: key})
			r.oneSite = match.kind == catalog.MatchedProvedAddress
		}
	}
	// "socket.io" may be meant as words, but a whole URL or a DID is not.
	if _, isDID := catalog.NormalizeDID(strings.TrimSpace(query.Text)); isDID || strings.Contains(query.Text, "://") {
		if r.addressOnly = slices.ContainsFunc(r.terms, term.isAddress); r.addressOnly {
			r.terms = slices.DeleteFunc(r.terms, func(t term) bool { return !t.isAddress() })
		}
	}
	return nil
}

func (t term) isAddress() bool {
	return t.kind == catalog.MatchedClaimedAddress || t.kind == catalog.MatchedProvedAddress
}

// exactKeys returns the marked terms by which an entry can be looked up.
func exactKeys(entry *catalog.Entry) []string {
	var keys []string
	add := func(mark, key string) {
		if key != "" && !slices.Contains(keys, mark+key) {
			keys = append(keys, mark+key)
		}
	}
	_, shortName := splitName(entry)
	for _, name := range [...]string{entry.Name, entry.Title, shortName} {
		add(nameMark, nameKey(name))
	}
	identity := entry.Identity
	for _, address := range append(parentDomains(identity.Domain), identity.Domain, identity.DID, entry.URL, catalog.Origin(entry.URL)) {
		add(provedAddressMark, addressKey(address))
	}
	for _, endpoint := range shown(entry.Endpoints) {
		mark := claimedAddressMark
		if entry.URL != "" && !endpoint.Foreign {
			mark = provedAddressMark
		}
		key := addressKey(endpoint.URL)
		authority, _, _ := strings.Cut(key, "/")
		add(mark, key)
		add(claimedAddressMark, authority)
	}
	return keys
}

// A text with more bytes or more words than these is no name.
const (
	maxNameBytes = 200
	maxNameWords = 10
)

// nameKey is the same for "Tide-Tables" and "tide tables".
func nameKey(text string) string {
	if len(text) > maxNameBytes || strings.Count(strings.TrimSpace(text), " ") >= maxNameWords {
		return ""
	}
	return strings.Join(strings.FieldsFunc(string(fold(norm.NFKC.String(text))), func(r rune) bool { return !isWordRune(r) }), " ")
}

// addressKey returns a DID without its fragment, or a URL or domain without its
// scheme and final slash. For any other text it is empty.
func addressKey(text string) string {
	if text = strings.TrimSpace(text); strings.Contains(text, " ") || !strings.ContainsAny(text, ".:") {
		return ""
	}
	if did, ok := catalog.NormalizeDID(text); ok {
		return did
	}
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	url, _ := catalog.NormalizeURL(text) // what is no URL is no address
	_, address, _ := strings.Cut(url, "://")
	return strings.TrimSuffix(address, "/")
}
