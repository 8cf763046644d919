package cli_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"token-optimizer/internal/owner/forge"
)

// picture starts as a PNG file does.
const picture = "\x89PNG\r\n\x1a\n\x00\xff"

// gitHubItem has the fields of GitHub's issues, comments and pull requests that we read.
type gitHubItem struct {
	ID        int64       `json:"id,omitempty"`
	Number    int         `json:"number,omitempty"`
	Path      string      `json:"path,omitempty"`
	Line      int         `json:"line,omitempty"`
	Title     string      `json:"title,omitempty"`
	Body      string      `json:"body"`
	State     string      `json:"state,omitempty"`
	User      gitHubUser  `json:"user"`
	Labels    []gitHubTag `json:"labels,omitzero"`
	Comments  int         `json:"comments"`
	URL       string      `json:"html_url,omitempty"`
	Pull      *gitHubLink `json:"pull_request,omitempty"`
	Created   time.Time   `json:"created_at"`
	Updated   time.Time   `json:"updated_at"`
	Mergeable *bool       `json:"mergeable,omitempty"`
	MergedAt  *time.Time  `json:"merged_at,omitempty"`
}

type gitHubUser struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

type gitHubLink struct {
	URL string `json:"html_url"`
}

type gitHubTag struct {
	Name string `json:"name"`
}

func userJSON(u forge.User) gitHubUser {
	return gitHubUser{u.Login, map[bool]string{true: "Bot", false: "User"}[u.Bot]}
}

func stateJSON(closed bool) string { return map[bool]string{true: "closed", false: "open"}[closed] }

func issueJSON(i forge.Issue) gitHubItem {
	item := gitHubItem{
		Number: i.Number, Title: i.Title, Body: i.Body, State: stateJSON(i.Closed), User: userJSON(i.Author),
		Comments: i.Comments, Created: i.Created.Truncate(time.Second), Updated: i.Updated.Truncate(time.Second),
	}
	item.Labels = []gitHubTag{}
	for _, label := range i.Labels {
		item.Labels = append(item.Labels, gitHubTag{label})
	}
	if i.IsPull {
		item.Pull = &gitHubLink{fmt.Sprint("https://forge.example/pull/", i.Number)}
	}
	return item
}

func commentJSON(c forge.Comment) gitHubItem {
	item := gitHubItem{ID: c.ID, Body: c.Body, User: userJSON(c.Author), Created: time.Unix(1, 0), Updated: time.Unix(1, 0)}
	if c.Edited {
		item.Updated = time.Unix(2, 0)
	}
	return item
}

func pullJSON(p forge.Pull) gitHubItem {
	item := gitHubItem{Number: p.Number, URL: p.URL, User: userJSON(p.Author), State: stateJSON(p.Closed), Mergeable: new(!p.Unmergeable)}
	if p.Merged {
		item.MergedAt = new(time.Now())
	}
	return item
}

func reply[T any](w http.ResponseWriter, value T) { check(json.NewEncoder(w).Encode(value)) }

func created(w http.ResponseWriter, item gitHubItem) {
	w.WriteHeader(http.StatusCreated)
	reply(w, item)
}

// listed reports whether a list shows an item in this state. It shows only open ones unless asked.
func listed(r *http.Request, closed bool) bool {
	state := cmp.Or(r.FormValue("state"), "open")
	return state == "all" || state == stateJSON(closed)
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	reply(w, map[string]string{"message": message, "detail": message})
}

func body[T any](r *http.Request) (value T) {
	check(json.NewDecoder(r.Body).Decode(&value))
	return value
}

// replyPage serves one page, with a Link to the next.
func replyPage[T any](w http.ResponseWriter, r *http.Request, all []T, convert func(T) gitHubItem) {
	query := r.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	page, _ := strconv.Atoi(query.Get("page"))
	size, page = min(cmp.Or(size, 30), 100), max(page, 1)
	if page*size < len(all) {
		query.Set("page", strconv.Itoa(page+1))
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.Path, query.Encode()))
	}
	items := []gitHubItem{}
	for _, item := range all[min(len(all), (page-1)*size):min(len(all), page*size)] {
		items = append(items, convert(item))
	}
	reply(w, items)
}

// serveGitHub puts a forge behind the part of GitHub's API that we call. Unlike
// GitHub it opens a second pull request from a branch, so that a test sees one.
func serveGitHub(mux *http.ServeMux, f *store, opened func(forge.Draft)) {
	ctx := context.Background()
	route := func(pattern string, handle func(w http.ResponseWriter, r *http.Request, n int)) {
		mux.HandleFunc(strings.Replace(pattern, "~", "/repos/example/shop", 1), func(w http.ResponseWriter, r *http.Request) {
			n, _ := strconv.Atoi(r.PathValue("n"))
			switch {
			case r.Header.Get("Authorization") != "Bearer "+forgeToken:
				refuse(w, http.StatusUnauthorized, "Bad credentials")
			case n > len(f.Items()):
				refuse(w, http.StatusNotFound, "Not Found")
			default:
				handle(w, r, n)
			}
		})
	}
	type (
		out = http.ResponseWriter
		in  = *http.Request
	)
	issue := func(n int) gitHubItem { return issueJSON(must(f.Issue(ctx, n))) }
	pull := func(n int) gitHubItem { return pullJSON(must(f.Pull(ctx, n))) }
	route("GET /user", func(w out, _ in, _ int) { reply(w, gitHubUser{f.Self, "User"}) })
	route("GET ~", func(w out, _ in, _ int) {
		fmt.Fprint(w, `{"permissions": {"admin": false, "push": true, "pull": true}}`)
	})
	route("GET ~/issues", func(w out, r in, _ int) {
		label := r.FormValue("labels")
		list := slices.DeleteFunc(f.Items(), func(i entry) bool {
			return !listed(r, i.Closed) || label != "" && !slices.Contains(i.Labels, label)
		})
		slices.Reverse(list)
		replyPage(w, r, list, func(i entry) gitHubItem { return issueJSON(i.Issue) })
	})
	route("GET ~/issues/{n}", func(w out, _ in, n int) { reply(w, issue(n)) })
	route("PATCH ~/issues/{n}", func(w out, r in, n int) {
		check(f.SetClosed(ctx, n, body[gitHubItem](r).State == "closed"))
		reply(w, issue(n))
	})
	route("POST ~/issues/{n}/labels", func(w out, r in, n int) {
		check(f.SetLabel(ctx, n, body[struct{ Labels []string }](r).Labels[0], true))
		reply(w, issue(n).Labels)
	})
	route("DELETE ~/issues/{n}/labels/{name}", func(w out, r in, n int) {
		if !slices.Contains(issue(n).Labels, gitHubTag{r.PathValue("name")}) {
			refuse(w, http.StatusNotFound, "Label does not exist")
			return
		}
		check(f.SetLabel(ctx, n, r.PathValue("name"), false))
		reply(w, issue(n).Labels)
	})
	route("GET ~/issues/{n}/comments", func(w out, r in, n int) { replyPage(w, r, must(f.Comments(ctx, n)), commentJSON) })
	route("POST ~/issues/{n}/comments", func(w out, r in, n int) {
		created(w, commentJSON(must(f.Post(ctx, n, body[gitHubItem](r).Body))))
	})
	route("PATCH ~/issues/comments/{id}", func(w out, r in, _ int) {
		c := forge.Comment{ID: must(strconv.ParseInt(r.PathValue("id"), 10, 64)), Author: forge.User{Login: f.Self}, Edited: true}
		c.Body = body[gitHubItem](r).Body
		check(f.Edit(ctx, c.ID, c.Body))
		reply(w, commentJSON(c))
	})
	route("GET ~/pulls", func(w out, r in, _ int) {
		list := must(f.Pulls(ctx, strings.TrimPrefix(r.FormValue("head"), "example:"), ""))
		replyPage(w, r, slices.DeleteFunc(list, func(p forge.Pull) bool { return !listed(r, p.Closed) }), pullJSON)
	})
	route("GET ~/pulls/{n}", func(w out, _ in, n int) { reply(w, pull(n)) })
	route("PATCH ~/pulls/{n}", func(w out, r in, n int) {
		check(f.EditPull(ctx, n, body[forge.Draft](r)))
		reply(w, pull(n))
	})
	route("GET ~/pulls/{n}/reviews", func(w out, r in, n int) {
		replyPage(w, r, f.Items()[n-1].Reviews, func(review gitHubItem) gitHubItem { return review })
	})
	route("GET ~/pulls/{n}/reviews/{id}/comments", func(w out, _ in, _ int) {
		reply(w, []gitHubItem{{User: userJSON(mira), Path: "cart.sh", Line: 3, Body: "Name this amount."}})
	})
	route("GET ~/commits/{sha}/status", func(w out, _ in, _ int) { fmt.Fprint(w, `{"state": "pending", "statuses": []}`) })
	route("GET ~/commits/{sha}/check-runs", func(w out, r in, _ int) {
		conclusion := map[bool]string{true: "failure", false: "success"}[f.red(r.PathValue("sha"))]
		fmt.Fprintf(w, `{"check_runs": [{"name": "lint", "conclusion": %q, "output": {"title": "2 errors"}}]}`, conclusion)
	})
	route("GET /users/{login}", func(w out, r in, _ int) { reply(w, gitHubUser{r.PathValue("login"), "User"}) })
	route("GET /user-attachments/assets/{id}", func(w out, r in, _ int) {
		switch r.PathValue("id") {
		case "huge":
			fmt.Fprint(w, strings.Repeat("x", forge.MaxAttachmentBytes+1))
		case "moved":
			http.Redirect(w, r, "/user-attachments/assets/picture", http.StatusFound)
		default:
			fmt.Fprint(w, picture+r.PathValue("id"))
		}
	})
	route("POST ~/pulls", func(w out, r in, _ int) {
		draft := body[forge.Draft](r)
		opened(draft)
		created(w, pullJSON(must(f.OpenPull(ctx, draft))))
	})
}
