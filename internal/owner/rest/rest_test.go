package rest

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"
)

func TestOnlyWhatCannotHappenTwiceIsRepeated(t *testing.T) {
	for _, tt := range []struct {
		method     string
		status     int
		retryAfter string
		calls      int32
		err        error
	}{
		{http.MethodGet, 500, "", attempts, nil},
		{http.MethodPatch, 502, "", attempts, nil},
		{http.MethodPost, 502, "", 1, nil},
		{http.MethodPost, 429, "", attempts, ErrRateLimit},
		{http.MethodPost, 403, "0", attempts, ErrRateLimit},
		{http.MethodGet, 403, "3600", 1, ErrRateLimit},
		{http.MethodGet, 403, "", 1, ErrForbidden},
		{http.MethodGet, 401, "", 1, ErrToken},
		{http.MethodPost, 301, "", 1, nil},
	} {
		var calls atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); string(body) != "7" {
				t.Errorf("call %d has the body %q", calls.Load(), body)
			}
			calls.Add(1)
			w.Header().Set("Retry-After", tt.retryAfter)
			w.Header().Set("Location", "/moved")
			w.WriteHeader(tt.status)
		}))
		api := API{Base: server.URL, Timeout: time.Minute}
		_, err := api.Call(t.Context(), tt.method, "/", 7, nil)
		server.Close()
		if err == nil || tt.err != nil && !errors.Is(err, tt.err) || calls.Load() != tt.calls {
			t.Errorf("%+v: %d calls, and %v", tt, calls.Load(), err)
		}
	}
}

func TestADownloadIsNotRedirectedToAnotherHost(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was followed") }))
	defer other.Close()
	server := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusFound))
	defer server.Close()
	if _, _, err := (API{Base: server.URL}).Download(t.Context(), "/file", 10); err == nil {
		t.Error("no error")
	}
}
