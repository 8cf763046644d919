package forge

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"token-optimizer/internal/owner/rest"
	"token-optimizer/internal/owner/settings"
)

// answering is a GitHub that gives one reply to every call. The channel gets each request.
func answering(t *testing.T, status int, reply string) (Forge, <-chan string) {
	requests := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Method, r.URL, body))
		w.WriteHeader(status)
		fmt.Fprint(w, reply)
	}))
	t.Cleanup(server.Close)
	f := New(settings.Forge{Kind: settings.GitHub, URL: server.URL, Repository: "ana/shop"}, "TOKEN", "made-up")
	return f, requests
}

// To GitHub, a null title, body or list of labels is an order to clear it.
func TestGitHubEditsNameOnlyWhatChanges(t *testing.T) {
	f, requests := answering(t, http.StatusOK, "{}")
	want := func(err error, request string) {
		t.Helper()
		if got := <-requests; err != nil || got != request {
			t.Errorf("got %s (%v), want %s", got, err, request)
		}
	}
	want(f.SetClosed(t.Context(), 7, true), `PATCH /repos/ana/shop/issues/7 {"state":"closed"}`)
	want(f.Edit(t.Context(), 3, "b"), `PATCH /repos/ana/shop/issues/comments/3 {"body":"b"}`)
	_, err := f.SavePull(t.Context(), 8, Draft{"t", "b", "fix", "main"})
	want(err, `PATCH /repos/ana/shop/pulls/8 {"title":"t","body":"b"}`)
}

func TestGitHubIssueOfADeletedUserWithNoText(t *testing.T) {
	f, _ := answering(t, http.StatusOK, `{"number": 7, "state": "open", "user": null, "body": null, "labels": []}`)
	if got, err := f.Issue(t.Context(), 7); err != nil || got.Number != 7 || got.Author != (User{}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestGitHubSaysWhichFieldItRejects(t *testing.T) {
	f, _ := answering(t, http.StatusUnprocessableEntity,
		`{"message": "Validation Failed", "errors": [{"field": "base", "code": "invalid"}]}`)
	_, err := f.SavePull(t.Context(), 0, Draft{})
	if !errors.Is(err, rest.ErrInvalid) || !strings.Contains(err.Error(), "base invalid") {
		t.Errorf("got %v", err)
	}
}

func TestGitHubDeniesAPushOnlyWhereItSpeaksOfTheToken(t *testing.T) {
	for reply, want := range map[string]bool{
		`{"permissions": {"push": true, "pull": true}}`:   true,
		`{"permissions": {"push": false, "pull": true}}`:  false,
		`{"permissions": {"push": false, "pull": false}}`: true,
		`{}`: true,
	} {
		f, _ := answering(t, http.StatusOK, reply)
		if got, err := f.CanPush(t.Context()); err != nil || got != want {
			t.Errorf("%s: got %v, %v", reply, got, err)
		}
	}
}

func TestAttachmentPathsLeaveTheHostOut(t *testing.T) {
	const id = "0f1e2d3c-4b5a-6978-8796-a5b4c3d2e1f0"
	for text, want := range map[string]string{
		`<img src="https://github.com/user-attachments/assets/` + id + `" />`:   "user-attachments/assets/" + id,
		"See https://github.com/user-attachments/files/12/my%20log.txt.":        "user-attachments/files/12/my%20log.txt",
		"![old](https://github.com/ana/shop/assets/345/" + id + ")":             "ana/shop/assets/345/" + id,
		"![cart](https://elsewhere.example/ana/shop/attachments/" + id + ")":    "attachments/" + id,
		"![logo](https://elsewhere.example/logo.png) and src/attachments/a.png": "",
	} {
		if got := strings.Join(AttachmentPaths(text), " "); got != want {
			t.Errorf("%s: got %q", text, got)
		}
	}
}
