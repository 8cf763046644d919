package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"token-optimizer/internal/qa/judge"
)

const (
	timeout      = 10 * time.Second
	maxRedirects = 5
)

// urlChecker checks that URLs answer, and asks about each once. It sends only HEAD requests,
// with no credentials, and only to the hosts on its list, redirects included.
type urlChecker struct {
	allowed []allowedHost
	client  *http.Client
	answers map[string]answer
}

// allowedHost is an allowed name. With no port, every port is allowed.
type allowedHost struct{ name, port string }

type answer struct {
	status   judge.Status
	evidence string
}

// refusal is a request that the list does not allow.
type refusal struct{ host string }

func (r refusal) Error() string { return r.host + " is not listed with --allow-domain" }

// newURLChecker returns a urlChecker for the hosts, each a name or address with an optional port.
func newURLChecker(hosts []string) (*urlChecker, error) {
	c := &urlChecker{answers: map[string]answer{}}
	for _, h := range hosts {
		name, port, err := net.SplitHostPort(h)
		if err != nil {
			name, port = strings.Trim(h, "[]"), ""
		}
		if name == "" || strings.ContainsAny(h, "/*@ ") {
			return nil, fmt.Errorf("--allow-domain %q: give a host such as example.com or localhost:8080, with no scheme, path or wildcard", h)
		}
		c.allowed = append(c.allowed, allowedHost{name, port})
	}
	c.client = &http.Client{Timeout: timeout, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects {
			return errors.New("too many redirects")
		}
		return c.admit(next.URL)
	}}
	return c, nil
}

// admit refuses a host that is not listed, and strips credentials from one that is.
func (c *urlChecker) admit(u *url.URL) error {
	u.User = nil
	port := u.Port()
	if port == "" {
		port = map[string]string{"http": "80", "https": "443"}[u.Scheme]
	}
	for _, h := range c.allowed {
		if strings.EqualFold(h.name, u.Hostname()) && (h.port == "" || h.port == port) {
			return nil
		}
	}
	return refusal{u.Host}
}

// Check judges the claim that something is served at address.
func (c *urlChecker) Check(ctx context.Context, address string) (judge.Status, string) {
	a, known := c.answers[address]
	if !known {
		a = c.ask(ctx, address)
		c.answers[address] = a
	}
	return a.status, a.evidence
}

func (c *urlChecker) ask(ctx context.Context, address string) answer {
	req, err := http.NewRequestWithContext(ctx, http.MethodHead, address, nil)
	if err == nil {
		err = c.admit(req.URL)
	}
	if err != nil {
		return answer{judge.Unverifiable, "not requested: " + err.Error()}
	}
	resp, err := c.client.Do(req)
	if refused, ok := errors.AsType[refusal](err); ok {
		return answer{judge.Unverifiable, "its redirect was not followed: " + refused.Error()}
	} else if err != nil {
		return answer{judge.Unverifiable, "no answer from here: " + err.Error()}
	}
	resp.Body.Close()
	evidence := fmt.Sprintf("HEAD %s answered %d", resp.Request.URL, resp.StatusCode)
	// A private page answers 404 or 503, or leads to a login, so no answer disputes a claim.
	switch {
	case resp.StatusCode >= http.StatusMultipleChoices:
		return answer{judge.Unverifiable, evidence + ", as a private or resting site does too"}
	case !samePage(req.URL, resp.Request.URL):
		return answer{judge.Unverifiable, evidence + ", but that is another page, and may be a login"}
	}
	return answer{judge.Verified, evidence}
}

// samePage reports whether a redirect changed no more than the scheme, a "www." or a final slash.
func samePage(asked, got *url.URL) bool {
	page := func(u *url.URL) string {
		site := strings.TrimPrefix(strings.ToLower(u.Hostname()), "www.")
		return site + strings.TrimSuffix(u.Path, "/") + "?" + u.RawQuery
	}
	return page(asked) == page(got)
}
