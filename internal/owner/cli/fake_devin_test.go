package cli_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"token-optimizer/internal/owner/agent"
)

// session is one session of the fake cloud, with the request that made it.
type session struct {
	agent.Session
	request agent.NewSession
	raw     string
	packet  string // the prompt, and each attachment under its name
	deleted bool
}

func (s *session) reviews() bool { return strings.HasPrefix(s.request.Title, "Review") }

func (s *session) finish(answer string) {
	s.Status, s.Detail, s.Output, s.ACUs = "running", "finished", []byte(answer), 2
}

// cloud is the fake of Devin's API. The world's lock guards it.
type cloud struct {
	sessions []*session
	playbook agent.Playbook
	files    map[string]string // by address
	// play is called for each new session, which works on until it is finished.
	play func(*session)
}

// fault returns why the API, as it is documented, would not start a session.
func (c *cloud) fault(r agent.NewSession) string {
	switch {
	case r.Prompt == "" || utf8.RuneCountInString(r.Prompt) > 30_000:
		return "prompt must have 1 to 30000 characters"
	case !regexp.MustCompile(`^(|normal|fast|lite|ultra|fusion|swe-.*)$`).MatchString(r.Mode):
		return "unknown devin_mode"
	case len(r.Schema) > 64<<10:
		return "structured_output_schema is over 64 KB"
	case r.Playbook != "" && r.Playbook != "book-1":
		return "unknown playbook_id"
	case slices.ContainsFunc(r.Files, func(url string) bool { return c.files[url] == "" }):
		return "unknown attachment"
	}
	return ""
}

func (c *cloud) serve(mux *http.ServeMux) {
	c.files = map[string]string{}
	route := func(pattern string, handle func(http.ResponseWriter, *http.Request, *session)) {
		mux.HandleFunc(strings.Replace(pattern, "~", "/v3/organizations/org-1", 1), func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer "+devinToken {
				refuse(w, http.StatusUnauthorized, "Unauthorized")
				return
			}
			var found *session
			if at := slices.IndexFunc(c.sessions, func(s *session) bool { return s.ID == r.PathValue("id") }); at >= 0 {
				found = c.sessions[at]
			}
			if first, _ := strconv.Atoi(r.URL.Query().Get("first")); first > 200 {
				refuse(w, http.StatusUnprocessableEntity, "first must be at most 200")
			} else if found == nil && r.PathValue("id") != "" {
				refuse(w, http.StatusNotFound, "Not Found")
			} else {
				handle(w, r, found)
			}
		})
	}
	type (
		out = http.ResponseWriter
		in  = *http.Request
	)
	route("GET /v3/self", func(w out, _ in, _ *session) { fmt.Fprint(w, "{}") })
	route("POST ~/attachments", func(w out, r in, _ *session) {
		file, header, err := r.FormFile("file")
		check(err)
		url := fmt.Sprint("https://devin.example/attachments/", len(c.files))
		c.files[url] = fmt.Sprintf("\n## %s\n\n%s", header.Filename, must(io.ReadAll(file)))
		fmt.Fprintf(w, `{"name": %q, "url": %q}`, header.Filename, url)
	})
	route("POST ~/sessions", func(w out, r in, _ *session) {
		raw := must(io.ReadAll(r.Body))
		r.Body = io.NopCloser(bytes.NewReader(raw))
		s := &session{request: body[agent.NewSession](r), raw: string(raw)}
		if fault := c.fault(s.request); fault != "" {
			refuse(w, http.StatusUnprocessableEntity, fault)
			return
		}
		s.packet = s.request.Prompt
		for _, url := range s.request.Files {
			s.packet += c.files[url]
		}
		s.Session = agent.Session{URL: "https://devin.example/session", ID: fmt.Sprint("devin-", len(c.sessions)), Status: "running", Detail: "working", Tags: s.request.Tags}
		c.sessions = append(c.sessions, s)
		reply(w, s.Session)
		c.play(s)
	})
	route("GET ~/sessions", func(w out, r in, _ *session) { // one to a page, to show that we follow the cursor
		var page struct {
			Items  []agent.Session `json:"items"`
			Cursor string          `json:"end_cursor"`
			More   bool            `json:"has_next_page"`
		}
		after, _ := strconv.Atoi(r.FormValue("after"))
		for i, s := range c.sessions[after:] {
			if page.More = len(page.Items) > 0; page.More {
				break
			}
			if slices.Contains(s.Tags, r.FormValue("tags")) {
				page.Items, page.Cursor = []agent.Session{s.Session}, strconv.Itoa(after+i+1)
			}
		}
		reply(w, page)
	})
	route("GET ~/sessions/{id}", func(w out, _ in, s *session) { reply(w, s.Session) })
	route("DELETE ~/sessions/{id}", func(_ out, _ in, s *session) { s.deleted, s.Status, s.Detail = true, "exit", "" })
	route("POST ~/sessions/{id}/archive", func(_ out, _ in, s *session) { s.Archived = true })
	route("GET ~/playbooks/book-1", func(w out, _ in, _ *session) { reply(w, c.playbook) })
	route("PUT ~/playbooks/book-1", func(_ out, r in, _ *session) { c.playbook = body[agent.Playbook](r) })
}
