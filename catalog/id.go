package catalog

import (
	"crypto/sha256"
	"encoding/base32"
	"strings"
)

// An ID names an entry. It comes from where the entry is published, never from
// what it says, and is safe in a URL path without escaping.
type ID string

// IDLength is the length of every [ID]. Its 120 bits put a second URL with a
// victim's id out of reach.
const IDLength = 24

var idEncoding = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

// URLID returns the id of the entry published at a URL that [NormalizeURL] gave.
// A trailing slash makes no difference.
func URLID(normalized string) ID {
	base, query, _ := strings.Cut(normalized, "?")
	return hashID("url", strings.TrimRight(base, "/"), query)
}

// ImportID returns the id of an imported entry with the given key. Imports
// have their own namespace, so a file never replaces a crawled entry.
func ImportID(protocol Protocol, key ...string) ID {
	return hashID(append([]string{"import", string(protocol)}, key...)...)
}

// SourceID returns the id that an entry has when a source's credential was
// needed to read it. Those who list the same URL without it get another entry.
func SourceID(source string, id ID) ID { return hashID("source", source, string(id)) }

// GroupID returns what joins the entries that stand for one agent.
func GroupID(protocol Protocol, endpoint ID, tenant, name string) ID {
	return hashID("group", string(protocol), string(endpoint), tenant, name)
}

func hashID(parts ...string) ID {
	var joined []byte
	for _, part := range parts {
		// 0xFF never occurs in UTF-8, so parts cannot run into each other.
		joined = append(append(joined, part...), 0xFF)
	}
	sum := sha256.Sum256(joined)
	return ID(idEncoding.EncodeToString(sum[:IDLength*5/8]))
}
