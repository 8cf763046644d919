package cli

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"token-optimizer/internal/qa/judge"
)

func TestAsksOnlyListedHosts(t *testing.T) {
	var strayed atomic.Int32
	unlisted := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strayed.Add(1) }))
	defer unlisted.Close()
	listed := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodHead || r.Header.Get("Authorization") != "" {
			t.Errorf("got %s with headers %v", r.Method, r.Header)
		}
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/", http.StatusFound)
		case "/away":
			http.Redirect(w, r, unlisted.URL, http.StatusFound)
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case "/docs":
			http.Redirect(w, r, "/docs/", http.StatusFound)
		case "/asleep":
			w.WriteHeader(http.StatusServiceUnavailable)
		case "/gone":
			w.WriteHeader(http.StatusNotFound)
		case "/get-only":
			w.WriteHeader(http.StatusMethodNotAllowed)
		}
	}))
	defer listed.Close()
	host := strings.TrimPrefix(listed.URL, "http://")
	check, err := newURLChecker(t.Context(), []string{host})
	if err != nil {
		t.Fatal(err)
	}
	for url, want := range map[string]judge.Status{
		listed.URL:               judge.Verified,
		"http://ana:pw@" + host:  judge.Verified,
		listed.URL + "/moved":    judge.Unverifiable,
		listed.URL + "/docs":     judge.Verified,
		listed.URL + "/asleep":   judge.Unverifiable,
		listed.URL + "/gone":     judge.Unverifiable,
		listed.URL + "/get-only": judge.Unverifiable,
		listed.URL + "/loop":     judge.Unverifiable,
		listed.URL + "/away":     judge.Unverifiable,
		unlisted.URL:             judge.Unverifiable,
	} {
		if got := check(url); got.Status != want {
			t.Errorf("%s: %s (%s), want %s", url, got.Status, got.Evidence, want)
		}
	}
	if n := strayed.Load(); n != 0 {
		t.Errorf("the unlisted server got %d requests", n)
	}
}

func TestRefusesWhatIsNoHost(t *testing.T) {
	for _, host := range []string{"", "https://example.com", "*.example.com"} {
		if _, err := newURLChecker(t.Context(), []string{host}); err == nil {
			t.Errorf("accepted %q", host)
		}
	}
}
