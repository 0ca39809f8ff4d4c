package fetch

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

const (
	// Retries ride out a hiccup. An outage is for the work queue to wait out.
	maxRetries = 2
	firstWait  = 100 * time.Millisecond
	maxWait    = 2 * time.Second
	// maxRetryAfter keeps one mistaken header from silencing a host for good.
	maxRetryAfter = 7 * 24 * time.Hour
)

func withRetries(t transport) *retryablehttp.Client {
	return &retryablehttp.Client{
		HTTPClient: &http.Client{
			Transport:     t,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		Logger:       nil, // the default prints URLs with their queries
		RetryMax:     maxRetries,
		RetryWaitMin: firstWait,
		RetryWaitMax: maxWait,
		CheckRetry:   shouldRetry,
		Backoff:      backoff,
		ErrorHandler: retryablehttp.PassthroughErrorHandler, // the default discards the last answer
	}
}

// shouldRetry repeats only a request that changes nothing, and only after a
// failure that a moment's wait may cure.
func shouldRetry(_ context.Context, response *http.Response, err error) (bool, error) {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		dropped := errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET)
		return dropped && isSafe(strings.ToUpper(failure.Op)), nil
	}
	wait := retryAfter(response.Header)
	if !isSafe(response.Request.Method) || wait > maxWait {
		return false, nil
	}
	switch response.StatusCode {
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true, nil
	case http.StatusTooManyRequests:
		return wait > 0, nil
	default:
		return false, nil
	}
}

func isSafe(method string) bool { return method == http.MethodGet || method == http.MethodHead }

func backoff(first, limit time.Duration, attempt int, response *http.Response) time.Duration {
	wait := first << attempt
	if response != nil {
		wait = max(wait, retryAfter(response.Header))
	}
	return min(wait, limit)
}

// retryAfter reads the Retry-After header, as seconds or as a date.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	if date, err := http.ParseTime(value); err == nil {
		return min(max(time.Until(date), 0), maxRetryAfter)
	}
	return 0
}
