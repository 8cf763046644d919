// Package rest calls HTTP APIs. A call is repeated only where that cannot make
// it happen twice.
package rest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

// ErrTimeout marks a call that got no answer in time. The server may still carry it out.
var ErrTimeout = errors.New("no answer in time")

const (
	attempts     = 4
	longestPause = time.Minute // a longer rate limit is left to a later step
	largestReply = 64 << 20
)

// Patience says how long calls may take.
type Patience struct {
	Timeout time.Duration // of one attempt, its reply included
	Pause   time.Duration // before the second attempt; it doubles from there
}

// Client returns an HTTP client that waits out short rate limits, and repeats
// any call but a POST after a server's failure.
func (p Patience) Client() *http.Client {
	return &http.Client{Transport: p, CheckRedirect: sameHost}
}

// sameHost keeps the token from following a redirect, and a write from turning into a read.
func sameHost(req *http.Request, via []*http.Request) error {
	first := via[0]
	if req.URL.Host != first.URL.Host || req.Method != first.Method || len(via) > attempts {
		return fmt.Errorf("redirected to %s; put the new address in the settings", req.URL.Redacted())
	}
	return nil
}

// RoundTrip implements http.RoundTripper.
func (p Patience) RoundTrip(req *http.Request) (*http.Response, error) {
	for attempt := 1; ; attempt++ {
		resp, err := p.once(req)
		pause, again := p.Pause<<(attempt-1), req.Method != http.MethodPost
		if err == nil {
			again = again && resp.StatusCode >= http.StatusInternalServerError
			if wait, limited := rateLimit(resp); limited {
				pause, again = max(pause, wait), wait <= longestPause
			}
		}
		if !again || attempt == attempts {
			return resp, err
		}
		select {
		case <-req.Context().Done():
			return nil, req.Context().Err()
		case <-time.After(pause):
		}
	}
}

func (p Patience) once(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeoutCause(req.Context(), p.Timeout, ErrTimeout)
	defer cancel()
	try := req.Clone(ctx)
	if req.GetBody != nil {
		var err error
		if try.Body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
	resp, err := http.DefaultTransport.RoundTrip(try)
	if err == nil {
		var body []byte
		body, err = io.ReadAll(io.LimitReader(resp.Body, largestReply))
		resp.Body.Close()
		resp.Body = io.NopCloser(bytes.NewReader(body))
	}
	if err == nil {
		return resp, nil
	}
	if errors.Is(context.Cause(ctx), ErrTimeout) {
		return nil, fmt.Errorf("%w (%s)", ErrTimeout, p.Timeout)
	}
	return nil, err
}

// rateLimit reports whether the server refused a call as one too many, and how long it asks us to wait.
func rateLimit(resp *http.Response) (time.Duration, bool) {
	if resp.StatusCode != http.StatusTooManyRequests && resp.StatusCode != http.StatusForbidden {
		return 0, false
	}
	if seconds, err := strconv.Atoi(resp.Header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if resp.Header.Get("X-RateLimit-Remaining") == "0" {
		reset, _ := strconv.ParseInt(resp.Header.Get("X-RateLimit-Reset"), 10, 64)
		return max(0, time.Until(time.Unix(reset, 0))), true
	}
	return 0, resp.StatusCode == http.StatusTooManyRequests
}
