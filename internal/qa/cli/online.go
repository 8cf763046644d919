package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"token-optimizer/internal/qa/judge"
)

// newURLChecker checks that URLs answer, and asks about each once. It sends only HEAD requests,
// with no credentials, and only to the listed hosts, redirects included.
func newURLChecker(ctx context.Context, hosts allowList) (judge.URLChecker, error) {
	for _, h := range hosts {
		if h == "" || strings.ContainsAny(h, "/*@ ") {
			return nil, fmt.Errorf("--allow-domain %q: give a host such as example.com or localhost:8080, with no scheme, path or wildcard", h)
		}
	}
	answers := map[string]judge.Ruling{}
	return func(address string) judge.Ruling {
		if _, known := answers[address]; !known {
			answers[address] = hosts.ask(ctx, address)
		}
		return answers[address]
	}, nil
}

// allowList holds names and addresses. One with no port allows every port.
type allowList []string

// admit refuses a request to a host that is not listed, and strips credentials from the others.
func (hosts allowList) admit(req *http.Request, via []*http.Request) error {
	const maxRedirects = 5
	u := req.URL
	withPort := net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]))
	matches := func(h string) bool {
		return strings.EqualFold(strings.Trim(h, "[]"), u.Hostname()) || strings.EqualFold(h, withPort)
	}
	switch u.User = nil; {
	case len(via) > maxRedirects:
		return errors.New("too many redirects")
	case !slices.ContainsFunc(hosts, matches):
		return errors.New(u.Host + " is not listed with --allow-domain")
	}
	return nil
}

// ask judges the claim that something is served at address.
func (hosts allowList) ask(ctx context.Context, address string) judge.Ruling {
	unsettled := func(why string) judge.Ruling { return judge.Ruling{Status: judge.Unverifiable, Evidence: why} }
	req, err := http.NewRequestWithContext(ctx, http.MethodHead, address, nil)
	if err == nil {
		err = hosts.admit(req, nil)
	}
	if err != nil {
		return unsettled("not requested: " + err.Error())
	}
	resp, err := (&http.Client{Timeout: 10 * time.Second, CheckRedirect: hosts.admit}).Do(req)
	if err != nil {
		return unsettled("no answer from here: " + err.Error())
	}
	resp.Body.Close()
	evidence := fmt.Sprintf("HEAD %s answered %d", resp.Request.URL, resp.StatusCode)
	// A private page answers 404 or 503, or leads to a login, so no answer disputes a claim.
	switch {
	case resp.StatusCode >= http.StatusMultipleChoices:
		return unsettled(evidence + ", as a private or sleeping site does too")
	case page(req.URL) != page(resp.Request.URL):
		return unsettled(evidence + ", but that is another page, and may be a login")
	}
	return judge.Ruling{Status: judge.Verified, Evidence: evidence}
}

// page returns a URL without what a redirect to the same page may change: the scheme, a "www." or a final slash.
func page(u *url.URL) string {
	return strings.TrimPrefix(strings.ToLower(u.Hostname()), "www.") + strings.TrimSuffix(u.Path, "/") + "?" + u.RawQuery
}
