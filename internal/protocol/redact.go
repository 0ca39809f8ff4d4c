package protocol

import (
	"regexp"
	"slices"
	"strings"

	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

// An Edit returns a replacement for the array or object with the given member
// name, and whether it differs. An array's items have no name.
type Edit func(name string, v jsondoc.Value) (jsondoc.Value, bool)

// Redact returns a document without the credentials in its URLs or those that
// scrub removes, and whether there were any. Only what changes is copied.
func Redact(doc jsondoc.Value, scrub Edit) (jsondoc.Value, bool) {
	return doc.Rewrite(func(name string, v jsondoc.Value) (jsondoc.Value, bool) {
		if text := v.Text(); text != "" {
			clean := RedactURLs(text)
			return jsondoc.NewString(clean), clean != text
		}
		if scrub == nil || v.Len() == 0 {
			return v, false
		}
		return scrub(name, v)
	})
}

var (
	// Both patterns match printable ASCII only, so that removing a credential
	// cannot remove hidden text before it is screened.
	userInfo  = regexp.MustCompile(`([A-Za-z][A-Za-z0-9+]*)://([\w.~%!$&*+,;=:@{}<>^-]+)@`)
	parameter = regexp.MustCompile(`([?&#;])([\w.-]+)=([\w.~%!$*+/=:@{}<>-]*[\w~%=}>-])`)
)

// RedactURLs returns text without the credentials in any URLs that it holds.
// A user name and password are dropped. A secret in a query becomes a
// {placeholder}, which tells a client to bring its own.
func RedactURLs(text string) string {
	if strings.Contains(text, "@") && strings.Contains(text, "://") {
		text = userInfo.ReplaceAllStringFunc(text, redactUserInfo)
	}
	if strings.Contains(text, "=") && strings.ContainsAny(text, "?#") {
		text = parameter.ReplaceAllStringFunc(text, redactParameter)
	}
	return text
}

func redactUserInfo(match string) string {
	scheme, info, _ := strings.Cut(strings.TrimSuffix(match, "@"), "://")
	user, secret, hasPassword := strings.Cut(info, ":")
	// Over HTTP a lone user name is a token. Elsewhere, as in ssh://git@, it is not.
	if !hasPassword && strings.Contains(strings.ToLower(scheme), "http") {
		secret = user
	}
	if Placeholder(secret) {
		return match
	}
	return scheme + "://"
}

func redactParameter(match string) string {
	name, value, _ := strings.Cut(match[1:], "=")
	if !SecretName(name) || Placeholder(value) {
		return match
	}
	return match[:1] + name + "={" + name + "}"
}

var secretEndings = []string{
	"key", "token", "secret", "password", "passwd", "pwd", "passphrase", "credential", "credentials",
	"auth", "authorization", "authentication", "cookie", "jwt", "signature", "_pat", "_pass",
}

// SecretName reports whether a parameter, header, variable or flag is named
// like one that holds a credential.
func SecretName(name string) bool {
	name = strings.ToLower(name)
	return name == "sig" || slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// placeholder matches a blank for a secret, after any word such as "Bearer "
// or "api_key=" that introduces it.
var placeholder = regexp.MustCompile(`^([A-Za-z_-]+[ =])?(\$?\{+[^{}]*\}+|<[^<>]*>|\$[A-Z_]+|(?i:your[_-][a-z_-]+|password|x{3,}|\*{3,}))?$`)

// Placeholder reports whether a value only marks where a secret goes.
func Placeholder(value string) bool {
	return value == "" || !strings.HasSuffix(value, "=") && placeholder.MatchString(value)
}
