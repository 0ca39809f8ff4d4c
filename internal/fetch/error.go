package fetch

import (
	"compress/gzip"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"syscall"
)

// Kind is the class of an [Error].
type Kind string

// The kinds of failure. Offline, Blocked, Proxy, Local and Canceled arise on
// our side, and say nothing about the host's health.
const (
	Invalid    Kind = "invalid"    // the URL or the request cannot be sent
	Offline    Kind = "offline"    // the client makes no connections
	Blocked    Kind = "blocked"    // the address or port is not permitted
	Proxy      Kind = "proxy"      // the operator's proxy cannot be used
	Local      Kind = "local"      // this machine lacks a socket or a route
	Canceled   Kind = "canceled"   // the caller gave up
	DNS        Kind = "dns"        // the name has no address
	Connection Kind = "connection" // refused, broken, or not HTTP
	TLS        Kind = "tls"        // the handshake or the certificate failed
	Timeout    Kind = "timeout"    // the answer took too long
	TooLarge   Kind = "too_large"  // the headers or the body passed their limit
	Redirect   Kind = "redirect"   // a redirect loops, or may not be followed
)

// An Error says why a request got no answer, in words for the host's owner.
// Its text holds no query, and nothing else that the host sent but a URL.
type Error struct {
	Kind Kind
	// URL is the hop that failed, without its query. It is empty when the
	// request's URL is itself at fault.
	URL string
	// Reason is what happened and, where that is known, what to do.
	Reason string
	cause  error
}

func (e *Error) Error() string {
	if e.URL == "" {
		return e.Reason
	}
	return "cannot fetch " + e.URL + ": " + e.Reason
}

func (e *Error) Unwrap() error { return e.cause }

// KindOf returns the kind of the [Error] in err's chain, or "" if it has none.
func KindOf(err error) Kind {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Kind
	}
	return ""
}

func errorf(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Reason: fmt.Sprintf(format, args...)}
}

// explain turns whatever went wrong with a URL into an [Error].
func explain(err error, rawURL string) *Error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // the wrapper's text has the query
	}
	failure, ok := errors.AsType[*Error](err)
	if !ok {
		failure = classify(err)
		failure.cause = err
	}
	located := *failure
	located.URL = withoutQuery(rawURL)
	return &located
}

// classify never quotes err, whose text may repeat what the host sent.
func classify(err error) *Error {
	if limit, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return errorf(TooLarge, "the answer is larger than the limit of %d bytes", limit.Limit)
	}
	if certErr, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errorf(TLS, "%s", certificateProblem(certErr.Err))
	}
	opErr, _ := errors.AsType[*net.OpError](err)
	netErr, _ := errors.AsType[net.Error](err)
	// The standard library has no type for the errors that are matched by text.
	switch text := err.Error(); {
	case errors.Is(err, context.Canceled):
		return errorf(Canceled, "the request was canceled")
	case opErr != nil && opErr.Op == "proxyconnect":
		return errorf(Proxy, "the proxy in network.proxy cannot be reached")
	case isLocal(err):
		return errorf(Local, "the registry's machine has no free socket, or no route to the host's network")
	case netErr != nil && netErr.Timeout():
		return errorf(Timeout, "the host took too long to answer; check that it is up and that no firewall drops the request")
	case errors.Is(err, syscall.ECONNREFUSED):
		return errorf(Connection, "the host refused the connection; check that a server listens on that port")
	case opErr != nil && opErr.Op == "dial":
		return errorf(Connection, "the host cannot be reached; check its DNS records and its firewall")
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET):
		return errorf(Connection, "the host closed the connection before its answer was complete")
	case errors.Is(err, gzip.ErrHeader), errors.Is(err, gzip.ErrChecksum):
		return errorf(Connection, "the answer is marked as gzip, but does not decompress; correct its Content-Encoding")
	case errors.Is(err, http.ErrSchemeMismatch):
		return errorf(TLS, "the host speaks plain HTTP on this port; serve HTTPS there, or use an http:// URL")
	case strings.Contains(text, "tls: "):
		return errorf(TLS, "the TLS handshake failed; serve TLS 1.2 or later, with a certificate for this name")
	case strings.Contains(text, "headers exceeded"), strings.Contains(text, "header list larger"):
		return errorf(TooLarge, "the answer's headers are larger than the limit of %d bytes", maxHeaderBytes)
	case strings.HasPrefix(text, "net/http: invalid header"):
		return errorf(Invalid, "a header of the request holds a line break or another character that HTTP forbids")
	default:
		return errorf(Connection, "the host's answer broke off or is not valid HTTP")
	}
}

// localErrors are how a connection fails before any packet leaves this machine.
var localErrors = []error{syscall.EMFILE, syscall.ENFILE, syscall.ENOBUFS, syscall.EADDRNOTAVAIL, syscall.EAFNOSUPPORT, syscall.ENETUNREACH}

func isLocal(err error) bool {
	return slices.ContainsFunc(localErrors, func(local error) bool { return errors.Is(err, local) })
}

func certificateProblem(err error) string {
	if _, ok := errors.AsType[x509.HostnameError](err); ok {
		return "the host's certificate is for another name"
	}
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return "the host's certificate comes from an unknown authority; serve its whole chain, or add a private authority to network.ca_file"
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return "the host's certificate has expired or is not yet valid; renew it"
	}
	return "the host's certificate is not valid for a web server"
}

func withoutQuery(rawURL string) string {
	before, _, _ := strings.Cut(rawURL, "?")
	return before
}
