package thread

import (
	"compress/zlib"
	"encoding/base64"
	"encoding/json"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"token-optimizer/internal/owner/forge"
	"token-optimizer/internal/owner/prove"
	"token-optimizer/internal/owner/review"
	"token-optimizer/internal/owner/settings"
)

func readOurs(body string) (Thread, error) {
	return Read(forge.Issue{}, []forge.Comment{{ID: 1, Author: forge.User{Login: self}, Body: body}}, settings.Team{}, self)
}

func TestAStoredCommentOfFormat1Opens(t *testing.T) {
	sample, err := os.ReadFile("testdata/comment-1.md")
	if err != nil {
		t.Fatal(err)
	}
	// An edit in a browser saves it with CRLF.
	got, err := readOurs(strings.ReplaceAll(string(sample), "\n", "\r\n"))
	if s := got.State; err != nil || s.Phase != Open || s.PR != 2 || s.ACUs != 6.5 || s.Work.Steps != "Order two mugs." {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestAStateThatCannotBeReadIsAnError(t *testing.T) {
	for body, want := range map[string]string{"<!-- devin-owner:2 x -->": "upgrade", "x\n<!-- devin-owner:1 AAAA -->": "damaged"} {
		if _, err := readOurs(body); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", body, err, want)
		}
	}
}

func TestAStrangersIssueIsWithheld(t *testing.T) {
	s := new(scene)
	_, err := s.decide([]prop{func(s *scene) { s.Issue = forge.Issue{Title: "SECRET", Body: "SECRET"} }, mira("@devin the total")})
	if text := s.Markdown(); err != nil || strings.Contains(text, "SECRET") || !strings.Contains(text, "the total") {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestWhatPeopleAreTold(t *testing.T) {
	strangers := func(s *scene) { s.Issue.Author.Login = "eve" }
	ours := pull(forge.Pull{Number: 9, Author: forge.User{Login: self}})
	for want, given := range map[string][]prop{
		"not the issue itself":            {strangers, mira("@devin")},
		"with exactly `approve 7-1`":      {by(self, WithState("## NEEDS OK", State{Phase: Asked, Unapproved: dropIt()})), mira("ok")},
		"does not do this**\n\n- drop it": {at(State{Phase: Passed, Unapproved: dropIt()}), ours},
		"no code has changed":             {at(State{Phase: Passed, PR: 9, Head: "a", AnnouncedCommit: "a"}), found(Results{Published: &forge.Pull{Number: 9}})},
		"`works` overrules the tester":    {at(State{Session: &Session{Tester: true}, DevRounds: 1}), answers(`{"outcome": "fails", "text": "4.90"}`)},
		"#9 does not show as merged":      {at(State{Phase: Open, PR: 9}), ours, mira("merged")},
	} {
		if got, err := new(scene).decide(given); err != nil || !strings.Contains(got.Text, want) {
			t.Errorf("got %q (%v), want %q", got.Text, err, want)
		}
	}
}

func TestAStepThatWasNotApprovedIsShownToTheReviewerAndInThePullRequest(t *testing.T) {
	thread := Thread{State: State{Unapproved: dropIt()}}
	for _, text := range []string{thread.Markdown(), thread.Draft().Body} {
		if !strings.Contains(strings.ToLower(text), "not approved") || !strings.Contains(text, "drop it") {
			t.Errorf("got %q", text)
		}
	}
}

func TestAnAgentReadsOurCommentsWithNothingUnseen(t *testing.T) {
	const code = "`@cached List<Item>`"
	thread, err := readOurs(WithState(review.SafeText(code), State{}))
	if err != nil || !strings.Contains(thread.Markdown(), code) {
		t.Errorf("got %q, %v", thread.Markdown(), err)
	}
}

func TestTheLargestAnswerFitsInAComment(t *testing.T) {
	const limit = 65536
	random := rand.New(rand.NewPCG(1, 1))
	noise := func() string {
		text := make([]byte, 50_000)
		for i := range text {
			text[i] = " abcdefghijklmnopqrstuvwxyz"[random.IntN(27)]
		}
		return string(text)
	}
	data, _ := json.Marshal(answer{Outcome: outcomeBuilt, Handover: noise() + " RESUME",
		Work: Work{noise(), noise(), noise(), noise(), []string{noise(), noise()}}})
	a, err := parseAnswer(data, false)
	if err != nil || !strings.HasSuffix(a.Handover, "RESUME") {
		t.Fatal("the handover lost its end:", err)
	}
	result := review.Result{Verdict: review.PassWithGaps}
	for range 20 {
		result.Findings = append(result.Findings, review.Finding{Label: review.Wording, Text: noise()})
	}
	h := History{Results: Results{Verdict: &result}}
	h.State = h.afterReviewer(State{Work: a.Work, Handover: a.Handover, Unapproved: &Approval{Text: noise()[:maxShortBytes]}}).Next
	ready := h.pullReady(forge.Pull{})
	if size := len(WithState(ready.Comment(), ready.Next)); size > limit {
		t.Errorf("%d bytes", size)
	}
}

// The sample holds every comment, and every edit of one, that release 503ffb5 wrote for one issue.
func TestTheReleasesCommentsOpenWhole(t *testing.T) {
	sample, err := os.ReadFile("testdata/released-comments.md")
	if err != nil {
		t.Fatal(err)
	}
	unpack := func(body string) string {
		_, marker := SplitMarker(body)
		r, err := zlib.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(strings.Fields(marker)[2])))
		if err != nil {
			t.Fatal(err)
		}
		data, _ := io.ReadAll(r)
		return string(data)
	}
	for body := range strings.SplitSeq(string(sample), "\n\n---\n\n") {
		got, err := readOurs(body)
		if again := unpack(WithState("", got.State)); err != nil || again != unpack(body) {
			t.Errorf("%v: %s became %s", err, unpack(body), again)
		}
	}
}

func TestWhatCountsAsWorks(t *testing.T) {
	for want, replies := range map[string][]string{
		"DONE > done": {"works", "Works, thanks!", "It works now, thank you 🎉", "works 👍🏽", "@devin works for me.", "Yes, that worked. Many thanks!",
			"It's working, cheers", "`works`", "Works!\n\n![now](/attachments/x)", "Works. Thanks for the quick fix!", "Works now, thanks Ana",
			"Tested, works!", "Works like a charm", "Works on dev, thanks", "That works, thank you both", "Works great, thanks a lot",
			"Works, thanks!\r\n\r\nSent from my iPhone\r\n"},
		"QUESTION > testing": {"works?", "Is it working", "So is this working", "works 👎", "thanks", "Perfect!", "> works", "works, 但是不对", "~~works~~",
			"Working on it", "Thanks for working on this", "So much for working", "Looks good", "Works on my phone"},
		"> building": {"Works, but the total is wrong", "It doesn't work", "It isn’t working", "not working", "Works on Firefox only",
			"It worked before", "nothing works", "The total is 4.90", "![](/user-attachments/assets/x)"},
	} {
		for _, reply := range replies {
			if got, _ := new(scene).decide([]prop{at(State{Phase: Testing}), mira(reply)}); summary(got) != want {
				t.Errorf("%q: got %s, want %s", reply, summary(got), want)
			}
		}
	}
}

func TestWhatCountsAsAccepting(t *testing.T) {
	stuck := State{Phase: NeedsOwner, Review: Review{Commit: "a", Blockers: []Blocker{{Key: "gap", TestGap: true}, {Key: "defect"}}}}
	for want, replies := range map[string][]string{
		"gap defect": {"accept all: that is meant", "`accept all`: the old total was wrong", "@devin OK, I accept all:\r\nthe exception is meant"},
		"gap": {"accept: only a label", "Accept: no test needed", "accept: not worth a test", "I accept this gap", "I accept this gap.",
			"Accept all the gaps: they are labels", "> NEEDS ana\n\naccept: nur ein Etikett"},
		"": {"accept", "accept all", "accept:", "accept: ...", "Accept all except the defect, which must be fixed",
			"Accept this gap? No. Add a test for the receipt.", "Accept, but add a test first", "I accept this gap is real. Fix it.",
			"Accept all of that? Never", "accept all: except the defect", "accept all: not the defect", "accept: no.", "accept: no, add a test",
			"accept: only if you add a test", "accept: is that wise?", "accept all: fine.\n\nThe defect must be fixed.", "Accept-Language is ignored",
			"accept: once it has a test", "accept all: only the gaps", "Accepted criteria: the receipt has a test"},
	} {
		for _, reply := range replies {
			got, _ := new(scene).decide([]prop{at(stuck), tip("a"), by("ana", reply)})
			asks := strings.Contains(got.Text, "Nothing is accepted") && strings.Contains(got.Text, "`accept all: YOUR REASON`")
			if strings.Join(got.Next.Accepted, " ") != want || asks != (want == "") {
				t.Errorf("%q: accepted %v, want %q; said %q", reply, got.Next.Accepted, want, got.Text)
			}
		}
	}
}

func TestAnAcceptedSurvivorIsKnownByItsDiff(t *testing.T) {
	survivor := func(line int, diff string) review.Result {
		return review.Result{
			Findings: []review.Finding{{Label: review.TestGap, Text: "untested", File: "a.go", Line: line}},
			Proof:    &prove.Report{Trials: []prove.Trial{{Kind: prove.KindHunk, Outcome: prove.Survived, File: "a.go", Line: line, Diff: diff}}},
		}
	}
	s := State{Accepted: []string{State{}.blockers(survivor(4, "-x"))[0].Key}}
	if moved, other := s.blockers(survivor(9, "-x")), s.blockers(survivor(4, "-y")); len(moved) != 0 || len(other) != 1 {
		t.Errorf("the same hunk on another line: %v; another on the same line: %v", moved, other)
	}
}
