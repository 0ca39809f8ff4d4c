// Package robots reads robots.txt as RFC 9309 defines it, with the Agentmap
// lines that Agentic Resource Discovery adds.
package robots

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
)

const (
	// MaxSize is how much of a file the RFC asks a crawler to read.
	MaxSize = 500 << 10
	// maxAgentmaps is generous: a site has one catalog, and nests the rest.
	maxAgentmaps = 10
	// maxWildcards bounds the searches that one path can cost. Large sites
	// have a few hundred.
	maxWildcards = 5000
)

// A File is what a robots.txt says to one crawler. The zero File allows all.
type File struct {
	Allow     []string `json:"allow,omitempty"`
	Disallow  []string `json:"disallow,omitempty"`
	Agentmaps []string `json:"agentmaps,omitempty"`
}

// Parse returns the rules of the groups that name a product token or, if none
// does, of those for every crawler. It passes over lines that it cannot read.
func Parse(text, token string) File {
	var (
		named, general       group
		agentmaps            []string
		previousLineWasAgent bool
	)
	for line := range strings.FieldsFuncSeq(strings.TrimPrefix(text, "\uFEFF"), func(r rune) bool { return r == '\n' || r == '\r' }) {
		line, _, _ = strings.Cut(line, "#")
		key, value, _ := strings.Cut(line, ":")
		switch key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value); key {
		case "user-agent":
			named.name(strings.EqualFold(productToken(value), token), previousLineWasAgent)
			general.name(value == "*", previousLineWasAgent)
			previousLineWasAgent = true
		case "allow", "disallow":
			named.add(key == "allow", value)
			general.add(key == "allow", value)
			previousLineWasAgent = false
		case "agentmap":
			if value != "" && len(agentmaps) < maxAgentmaps {
				agentmaps = append(agentmaps, strings.ToValidUTF8(value, ""))
			}
		}
	}
	if !named.exists {
		named = general
	}
	named.Agentmaps = agentmaps
	return named.File
}

// A group gathers the rules for one user agent, from wherever they are in a file.
type group struct {
	File
	exists, open bool
	wildcards    int
}

func (g *group) name(matches, continues bool) {
	g.open = matches || continues && g.open
	g.exists = g.exists || matches
}

func (g *group) add(allow bool, pattern string) {
	wildcards := strings.Count(pattern, "*")
	if !g.open || pattern == "" || g.wildcards+wildcards > maxWildcards {
		return
	}
	g.wildcards += wildcards
	if allow {
		g.Allow = append(g.Allow, canonical(pattern))
	} else {
		g.Disallow = append(g.Disallow, canonical(pattern))
	}
}

// productToken drops a version or comment, as in "Vouchdex/1.0".
func productToken(agent string) string {
	if end := strings.IndexAny(agent, "/ \t("); end >= 0 {
		return agent[:end]
	}
	return agent
}

// Allows reports whether a URL may be fetched. The longest pattern that matches
// decides, and Allow wins a tie.
func (f File) Allows(address string) bool {
	if len(f.Disallow) == 0 {
		return true
	}
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	path := literals.Replace(canonical(u.RequestURI()))
	return longestMatch(f.Allow, path) >= longestMatch(f.Disallow, path)
}

// literals escapes what a pattern can name only in its escaped form.
var literals = strings.NewReplacer("*", "%2A", "$", "%24")

func longestMatch(patterns []string, path string) (length int) {
	for _, pattern := range patterns {
		if len(pattern) > length && matches(pattern, path) {
			length = len(pattern)
		}
	}
	return length
}

// matches takes each literal part at its first occurrence, so it never backtracks.
func matches(pattern, path string) bool {
	pattern, anchored := strings.CutSuffix(pattern, "$")
	part, pattern, more := strings.Cut(pattern, "*")
	path, ok := strings.CutPrefix(path, part)
	for ok && more {
		if part, pattern, more = strings.Cut(pattern, "*"); !more && anchored {
			return strings.HasSuffix(path, part)
		}
		_, path, ok = strings.Cut(path, part)
	}
	return ok && (!anchored || path == "")
}

// canonical gives paths and patterns one spelling: unreserved characters bare,
// bytes outside printable ASCII escaped, and escapes in upper case.
func canonical(path string) string {
	var out strings.Builder
	for i := 0; i < len(path); i++ {
		c, escaped := path[i], false
		if c == '%' && i+2 < len(path) {
			if n, err := strconv.ParseUint(path[i+1:i+3], 16, 8); err == nil {
				c, escaped, i = byte(n), true, i+2
			}
		}
		if c <= ' ' || c > '~' || escaped && !unreserved(c) {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

func unreserved(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("-._~", c) >= 0
}
