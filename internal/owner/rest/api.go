package rest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// The refusals that callers tell apart.
var (
	ErrToken     = errors.New("the token was refused")
	ErrForbidden = errors.New("the token lacks a permission")
	ErrNotFound  = errors.New("not found, or hidden from the token")
	ErrInvalid   = errors.New("the server will not take it as it is")
	ErrRateLimit = errors.New("rate limit reached")
)

// Final reports whether a call was turned down for what it asks, so that making it again would not help.
func Final(err error) bool { return errors.Is(err, ErrForbidden) || errors.Is(err, ErrInvalid) }

// API is one JSON service.
type API struct {
	Name          string // for messages, such as "Gitea"
	Base          string
	TokenName     string // the variable that holds the token
	Authorization string
	Client        *http.Client
}

// Call sends in, unless it is nil, and decodes the reply into out, unless that is nil.
func (a API) Call(ctx context.Context, method, path string, in, out any) (http.Header, error) {
	var body bytes.Buffer
	if in != nil {
		if err := json.NewEncoder(&body).Encode(in); err != nil {
			return nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(a.Base, "/")+path, &body)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a.Name, err)
	}
	req.Header.Set("Authorization", a.Authorization)
	req.Header.Set("Content-Type", "application/json")
	resp, err := a.Client.Do(req)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a.Name, err)
	}
	defer resp.Body.Close()
	reply, _ := io.ReadAll(resp.Body) // the transport has it in memory
	if resp.StatusCode >= http.StatusMultipleChoices {
		var problem struct{ Message, Detail, Title string }
		_ = json.Unmarshal(reply, &problem) // a proxy's error page has no such fields
		return nil, a.Refusal(resp, cmp.Or(problem.Message, problem.Detail, problem.Title))
	}
	if out == nil {
		return resp.Header, nil
	}
	if err := json.Unmarshal(reply, out); err != nil {
		return nil, fmt.Errorf("%s: %s %s did not answer as this API does; check its address: %w",
			a.Name, method, req.URL.Path, err)
	}
	return resp.Header, nil
}

// Refusal explains a failed call, given the server's own words.
func (a API) Refusal(resp *http.Response, said string) error {
	call := fmt.Sprintf("%s: %s %s: %d %s", a.Name, resp.Request.Method, resp.Request.URL.Path, resp.StatusCode,
		cmp.Or(said, http.StatusText(resp.StatusCode)))
	if wait, limited := rateLimit(resp); limited {
		return fmt.Errorf("%s: %w; try again in %s", call, ErrRateLimit, max(wait, time.Second).Round(time.Second))
	}
	switch resp.StatusCode {
	case http.StatusUnauthorized:
		return fmt.Errorf("%s: %w; put a valid one in %s", call, ErrToken, a.TokenName)
	case http.StatusForbidden:
		return fmt.Errorf("%s: %w; give %s write access", call, ErrForbidden, a.TokenName)
	case http.StatusNotFound:
		return fmt.Errorf("%s: %w; check the settings, and what %s may see", call, ErrNotFound, a.TokenName)
	case http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusConflict, http.StatusRequestEntityTooLarge,
		http.StatusUnprocessableEntity:
		return fmt.Errorf("%s: %w", call, ErrInvalid)
	}
	return errors.New(call)
}
