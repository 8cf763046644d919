// Package rest calls JSON APIs over HTTP. A call is repeated only where that
// cannot make it happen twice, and a token never leaves its host.
package rest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// The failures that callers tell apart. After ErrTimeout, the server may still carry the call out.
var (
	ErrToken     = errors.New("the token was refused")
	ErrForbidden = errors.New("the token lacks a permission")
	ErrNotFound  = errors.New("not found, or hidden from the token")
	ErrInvalid   = errors.New("the server will not take it as it is")
	ErrRateLimit = errors.New("rate limit reached")
	ErrTimeout   = errors.New("no answer in time")
)

// Final reports whether a call was turned down for what it asks, so that making it again would not help.
func Final(err error) bool { return errors.Is(err, ErrForbidden) || errors.Is(err, ErrInvalid) }

const (
	attempts      = 4
	firstPause    = 250 * time.Millisecond
	maxPause      = time.Minute // a longer rate limit is left to a later step
	maxReplyBytes = 64 << 20
)

// API is one service.
type API struct {
	Name      string // for messages, such as "Gitea"
	Base      string
	Token     string
	TokenName string        // the variable that holds the token
	Timeout   time.Duration // of one attempt, its reply included
}

type request struct {
	method, path, contentType string
	body                      []byte
	repeatable                bool
	limit                     int64 // of the reply
}

// Call sends in, unless it is nil, and decodes the reply into out, unless that is nil.
func (a API) Call(ctx context.Context, method, path string, in, out any) (header http.Header, err error) {
	r := request{method, path, "application/json", nil, method != http.MethodPost, maxReplyBytes}
	if in != nil {
		r.body, _ = json.Marshal(in) // plain data
	}
	header, _, err = a.send(ctx, r, out)
	return header, err
}

// Upload posts a form with one file. It may be repeated, since a spare copy does no harm.
func (a API) Upload(ctx context.Context, path, name, content string, out any) error {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, _ := form.CreateFormFile("file", name) // into memory
	_, _ = io.WriteString(file, content)
	form.Close()
	_, _, err := a.send(ctx, request{http.MethodPost, path, form.FormDataContentType(), body.Bytes(), true, maxReplyBytes}, out)
	return err
}

// Download returns at most limit bytes of a file.
func (a API) Download(ctx context.Context, path string, limit int64) (http.Header, []byte, error) {
	return a.send(ctx, request{method: http.MethodGet, path: path, repeatable: true, limit: limit}, nil)
}

func (a API) send(ctx context.Context, r request, out any) (http.Header, []byte, error) {
	req, err := retryablehttp.NewRequestWithContext(ctx, r.method, strings.TrimSuffix(a.Base, "/")+r.path, r.body)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", a.Name, err)
	}
	req.Header = http.Header{"Authorization": {"Bearer " + a.Token}, "Content-Type": {r.contentType}}
	pause := func(_, _ time.Duration, attempt int, resp *http.Response) time.Duration {
		wait, _ := rateLimit(resp)
		return max(wait, firstPause<<attempt)
	}
	client := retryablehttp.Client{
		HTTPClient: &http.Client{Timeout: a.Timeout, CheckRedirect: redirect},
		RetryMax:   attempts - 1, CheckRetry: r.retry, Backoff: pause, ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	var reply []byte
	resp, err := client.Do(req)
	if err == nil {
		defer resp.Body.Close()
		reply, err = io.ReadAll(io.LimitReader(resp.Body, r.limit))
	}
	switch {
	case os.IsTimeout(err):
		err = fmt.Errorf("%w (%s)", ErrTimeout, a.Timeout)
	case err == nil && resp.StatusCode >= http.StatusMultipleChoices:
		err = fmt.Errorf("%d %s: %w", resp.StatusCode, cmp.Or(serverMessage(reply), http.StatusText(resp.StatusCode)), a.statusError(resp))
	case err == nil && out != nil && json.Unmarshal(reply, out) != nil:
		err = errors.New("it did not answer as this API does; check its address")
	case err == nil:
		return resp.Header, reply, nil
	}
	return nil, nil, fmt.Errorf("%s: %s %s: %w", a.Name, r.method, req.URL.Path, err)
}

// gitHubStorage matches the hosts to which github.com hands the download of an attachment.
var gitHubStorage = regexp.MustCompile(`\.githubusercontent\.com$|^github-production-[\w-]+\.s3\.amazonaws\.com$`)

// redirect keeps a call on its host, and a write from turning into a read.
func redirect(req *http.Request, via []*http.Request) error {
	from, to := via[0].URL, req.URL
	if from.Host == "github.com" && gitHubStorage.MatchString(to.Host) {
		from = to // net/http leaves the token behind
	}
	if to.Host != from.Host || req.Method != via[0].Method || len(via) > attempts {
		return http.ErrUseLastResponse
	}
	return nil
}

// retry waits out a short rate limit, and repeats what may be repeated after a server's failure.
func (r request) retry(ctx context.Context, resp *http.Response, err error) (bool, error) {
	if wait, limited := rateLimit(resp); limited {
		return wait <= maxPause, nil
	}
	return ctx.Err() == nil && r.repeatable && (err != nil || resp.StatusCode >= http.StatusInternalServerError), nil
}

// rateLimit reports whether the server refused a call as one too many, and how long it asks us to wait.
func rateLimit(resp *http.Response) (time.Duration, bool) {
	if resp == nil || resp.StatusCode != http.StatusTooManyRequests && resp.StatusCode != http.StatusForbidden {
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

// serverMessage returns the server's own words for a refusal.
func serverMessage(reply []byte) string {
	var problem struct {
		Message, Detail, Title string
		Errors                 []struct{ Message, Field, Code string }
	}
	_ = json.Unmarshal(reply, &problem) // a proxy's error page has no such fields
	said := cmp.Or(problem.Message, problem.Detail, problem.Title)
	for _, e := range problem.Errors {
		said += ": " + cmp.Or(e.Message, strings.TrimSpace(e.Field+" "+e.Code))
	}
	return said
}

// statusError names the kind of a failure, and what to do about it.
func (a API) statusError(resp *http.Response) error {
	switch wait, limited := rateLimit(resp); {
	case limited:
		return fmt.Errorf("%w; try again in %s", ErrRateLimit, max(wait, time.Second).Round(time.Second))
	case resp.StatusCode == http.StatusUnauthorized:
		return fmt.Errorf("%w; put a valid one in %s", ErrToken, a.TokenName)
	case resp.StatusCode == http.StatusForbidden:
		return fmt.Errorf("%w; give %s write access", ErrForbidden, a.TokenName)
	case resp.StatusCode == http.StatusNotFound:
		return fmt.Errorf("%w; check the settings, and what %s may see", ErrNotFound, a.TokenName)
	case resp.StatusCode < http.StatusBadRequest:
		address, _, _ := strings.Cut(resp.Header.Get("Location"), "?")
		return fmt.Errorf("redirected to %s; put the new address in the settings", address)
	case resp.StatusCode < http.StatusInternalServerError:
		return ErrInvalid
	}
	return errors.New("the server failed")
}
