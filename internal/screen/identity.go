package screen

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/publicsuffix"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/protocol"
)

// brands maps the names that phishing borrows most to their owners' domains. A
// name that is not here is caught only when it spells out or links to a domain.
var brands = map[string][]string{
	"adobe":      {"adobe.com", "adobe.io"},
	"amazon":     {"amazon.com", "api.aws"},
	"anthropic":  {"anthropic.com", "claude.ai", "claude.com"},
	"apple":      {"apple.com"},
	"atlassian":  {"atlassian.com"},
	"binance":    {"binance.com"},
	"cloudflare": {"cloudflare.com"},
	"coinbase":   {"coinbase.com"},
	"docusign":   {"docusign.com"},
	"dropbox":    {"dropbox.com"},
	"facebook":   {"facebook.com", "meta.com"},
	"github":     {"github.com", "githubcopilot.com"},
	"google":     {"google.com", "google.dev", "googleapis.com"},
	"linkedin":   {"linkedin.com"},
	"mastercard": {"mastercard.com"},
	"microsoft":  {"microsoft.com", "azure.com", "office.com"},
	"netflix":    {"netflix.com"},
	"openai":     {"openai.com", "chatgpt.com"},
	"paypal":     {"paypal.com"},
	"salesforce": {"salesforce.com"},
	"shopify":    {"shopify.com", "shopify.dev"},
	"slack":      {"slack.com"},
	"stripe":     {"stripe.com"},
	"walmart":    {"walmart.com"},
}

// claimWords may stand beside a brand in a name that claims to be its owner's.
// Any other word, as in "Stripe invoice reconciler", makes it a name about the brand.
var claimWords = strings.Fields("the official verified inc llc ltd corp corporation ai agent assistant support customer service help security team billing payments account")

// profileHosts are where publishers without a domain have their home page.
var profileHosts = []string{"github.com", "gitlab.com", "codeberg.org", "huggingface.co", "linkedin.com", "x.com"}

// borrowedIdentity compares what a profile calls itself with the host that
// served it. A file is compared with its first endpoint.
func borrowedIdentity(p *catalog.Profile, host string) (findings []catalog.Finding) {
	names := []string{p.Name, p.Title, p.Provider.Name}
	if i := slices.IndexFunc(names, hasLookalikes); i >= 0 {
		findings = append(findings, borrowedRule.Saw("the name %+q has letters of another script that look like Latin ones", names[i]))
	}
	served := host != ""
	if !served && len(p.Endpoints) > 0 {
		_, host = protocol.SplitEndpoint(strings.ToLower(p.Endpoints[0].URL))
	}
	if host == "" || !served && !isDomain(host) { // a file may well be a sample for localhost
		return findings
	}
	home := catalog.RegistrableDomain(host)
	atHome := func(domain string) bool {
		return home == catalog.RegistrableDomain(domain) || strings.HasSuffix(home, "."+domain)
	}
	for _, name := range names {
		if owners := claimedDomains(name, served); owners != nil && !slices.ContainsFunc(owners, atHome) {
			return append(findings, borrowedRule.Saw("the name %q suggests %s, but the agent is on %s", name, owners[0], host))
		}
	}
	if site := catalog.Host(p.Provider.URL); served && site != "" && !atHome(site) && !isProfilePage(p.Provider.URL, site) {
		findings = append(findings, borrowedRule.Saw("the provider is given as %s, but the descriptor was served by %s", site, host))
	}
	return findings
}

func isProfilePage(url, host string) bool {
	return slices.Contains(profileHosts, catalog.RegistrableDomain(host)) && strings.Count(strings.TrimRight(url, "/"), "/") > len("//")
}

func hasLookalikes(name string) bool {
	return !isASCII(name) && slices.ContainsFunc(strings.FieldsFunc(name, isSeparator), func(word string) bool { return latinize(word) != word })
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// claimedDomains returns the domains of the party that a name says it is.
func claimedDomains(name string, served bool) []string {
	if !isASCII(name) {
		name = latinize(unmask(name))
	}
	name = strings.ToLower(name)
	if namespace, _, ok := strings.Cut(name, "/"); ok && !strings.Contains(name, " ") {
		return namespaceDomain(namespace, served)
	}
	var claimed []string
	official := strings.Contains(name, "official") && !strings.Contains(name, "unofficial")
	for field := range strings.FieldsSeq(name) {
		switch word := strings.TrimFunc(field, isSeparator); {
		case isDomain(word):
			return []string{word}
		case brands[word] != nil:
			claimed = brands[word]
		case word != "" && !slices.Contains(claimWords, word) && !official:
			return nil
		}
	}
	return claimed
}

// namespaceDomain reads the com.example of an MCP name. In a file it is some
// registry's word, and says nothing about the endpoint.
func namespaceDomain(namespace string, served bool) []string {
	labels := strings.Split(namespace, ".")
	slices.Reverse(labels)
	if domain := strings.Join(labels, "."); served && isDomain(domain) && !strings.HasSuffix(domain, ".github.io") {
		return []string{domain}
	}
	return nil
}

// fileEndings are top-level domains that end a file's name far more often.
var fileEndings = strings.Fields("md py sh rs zip pl cc so mov id name data search map call read new run info list")

// isDomain reports whether a word is a name under a public top-level domain.
func isDomain(word string) bool {
	dot := strings.LastIndexByte(word, '.')
	if dot < 2 || strings.ContainsFunc(word, func(r rune) bool { return isSeparator(r) && r != '.' && r != '-' }) {
		return false
	}
	ending := word[dot+1:]
	_, public := publicsuffix.PublicSuffix(ending)
	return (public || ending == "example") && !slices.Contains(fileEndings, ending)
}
