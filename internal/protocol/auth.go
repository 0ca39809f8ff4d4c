package protocol

import (
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
)

// AuthByName returns the family that one word for a way of signing in means,
// and its HTTP scheme if it is one. Descriptors spell these words many ways.
func AuthByName(word string) (family catalog.AuthType, httpScheme string) {
	switch word = Squash(word); word {
	case "apikey":
		return catalog.AuthAPIKey, ""
	case "bearer", "basic", "digest", "negotiate":
		return catalog.AuthHTTP, word
	case "http", "httpauth":
		return catalog.AuthHTTP, ""
	case "oauth", "oauth2", "oauth20":
		return catalog.AuthOAuth2, ""
	case "openidconnect", "oidc":
		return catalog.AuthOIDC, ""
	case "mutualtls", "mtls":
		return catalog.AuthMTLS, ""
	case "didwba":
		return catalog.AuthDID, ""
	default:
		return catalog.AuthOther, ""
	}
}

// Squash returns a word's ASCII letters and digits in lower case, so that
// "JSON-RPC" and "json_rpc" compare equal.
func Squash(word string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, strings.ToLower(word))
}
