package review

import (
	"strings"
	"testing"

	"token-optimizer/internal/owner/git/gittest"
	"token-optimizer/internal/owner/prove"
	"token-optimizer/internal/owner/settings"
)

func TestJudge(t *testing.T) {
	finds := func(label Label) Answer { return Answer{Findings: []Finding{{Label: label, Text: "x"}}} }
	claims := func(status string) Answer { return Answer{Claims: []Claim{{Claim: "x", Status: status}}} }
	proof := func(verdict prove.Verdict, trials ...prove.Trial) Evidence {
		return Evidence{Proof: &prove.Report{Verdict: verdict, Trials: trials}}
	}
	breakage := prove.Mutant{File: "a", Old: "b"}
	breaks := Answer{Breakages: []prove.Mutant{breakage}}
	broken := func(o prove.Outcome) Evidence {
		return proof(prove.Proved, prove.Trial{Kind: prove.KindMutant, Outcome: o, Given: &breakage})
	}
	for name, tt := range map[string]struct {
		answer          Answer
		evidence        Evidence
		standard, small Verdict
	}{
		"nothing":              {claims(True), proof(prove.Proved), Pass, Pass},
		"defect":               {finds(Defect), Evidence{}, FixFirst, FixFirst},
		"process gap":          {finds(ProcessGap), Evidence{}, FixFirst, FixFirst},
		"test gap":             {finds(TestGap), Evidence{}, FixFirst, PassWithGaps},
		"wording":              {finds(Wording), Evidence{}, PassWithGaps, PassWithGaps},
		"false claim":          {claims(False), Evidence{}, PassWithGaps, PassWithGaps},
		"unverified claim":     {claims(Unverified), Evidence{}, Pass, Pass},
		"not proved":           {Answer{}, proof(prove.NotProved, prove.Trial{Kind: prove.KindWhole, Outcome: prove.Survived}), FixFirst, PassWithGaps},
		"surviving hunk":       {Answer{}, proof(prove.Gaps, prove.Trial{Kind: prove.KindHunk, Outcome: prove.Survived}), FixFirst, PassWithGaps},
		"a rewrite":            {Answer{}, proof(prove.Inconclusive, prove.Trial{Kind: prove.KindHunk, Outcome: prove.Survived, Rewrite: true}), Pass, Pass},
		"our surviving mutant": {Answer{}, proof(prove.Gaps, prove.Trial{Kind: prove.KindMutant, Outcome: prove.Survived}), Pass, Pass},
		"surviving breakage":   {breaks, broken(prove.Survived), FixFirst, PassWithGaps},
		"caught breakage":      {breaks, broken(prove.Caught), Pass, Pass},
		"unbuildable breakage": {breaks, broken(prove.NoBuild), Pass, Pass},
		"red tests":            {Answer{}, Evidence{Red: "red"}, FixFirst, FixFirst},
		"a guard":              {Answer{}, Evidence{Guard: GuardResult{Blocked: []Violation{{}}}}, FixFirst, FixFirst},
	} {
		for tier, want := range map[Tier]Verdict{Standard: tt.standard, Small: tt.small} {
			if got := Judge(Change{Tier: tier}, tt.evidence, tt.answer, tt.evidence).Verdict; got != want {
				t.Errorf("%s, %s: got %s, want %s", name, tier, got, want)
			}
		}
	}
}

func TestAMalformedAnswerIsNoReview(t *testing.T) {
	for _, text := range []string{
		"", "PASS", "{}", "null", "[]", `{"verdict": "PASS"}`, `{"findings": []} and more`, `{"findings": "none"}`,
		`{"findings": [{"label": "bug", "text": "x"}]}`, `{"findings": [{"label": "defect"}]}`,
		`{"findings": [], "equivalent": [{"file": "a", "line": 1}]}`,
		`{"findings": [], "claims": [{"claim": "x", "status": "no"}]}`, `{"findings": [], "breakages": [{"file": "a"}]}`,
	} {
		if _, err := ParseAnswer([]byte(text)); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
	if _, err := ParseAnswer([]byte("\ufeff{\"findings\": []}\r\n")); err != nil {
		t.Error(err)
	}
}

func TestAFalseClaimIsStruckAndListed(t *testing.T) {
	r := Result{Claims: []Claim{{Claim: "All 5 callers are tested.", Status: False}}}
	body := r.Strike("It is fixed. all 5 **callers**\r\nare tested. All 15 callers are tested.")
	if want := "It is fixed. [false claim removed] All 15 callers are tested."; body != want {
		t.Errorf("got %q, want %q", body, want)
	}
	if listed := body + "\n" + r.Markdown(); !strings.Contains(listed, "All 5") || Holds(listed, r.Claims[0].Claim) {
		t.Errorf("the list must name the claim without making it: %q", listed)
	}
	if body := r.Strike("Each caller has a test."); strings.Contains(body, "caller") {
		t.Errorf("a claim that was misquoted is left in %q", body)
	}
}

func TestWhatIsNeverSmall(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"a": "a\n"})
	base, _ := repo.Base(t.Context(), "main")
	for _, tt := range []struct {
		files gittest.Files
		want  Tier
	}{
		{gittest.Files{"b": strings.Repeat("x\n", 100)}, Small},
		{gittest.Files{"b": strings.Repeat("x\n", 100), ".gitattributes": "* -diff\n"}, Standard},
		{gittest.Files{"db/migrations/1.py": "x\n"}, Standard},
		{gittest.Files{settings.Path: "#\n"}, Standard},
	} {
		repo.Write(tt.files)
		repo.CommitAll()
		c, err := Change{Repo: repo.Repo, Base: base, Tree: "HEAD", Settings: settings.Default()}.Sized(t.Context(), Small)
		if err != nil || c.Tier != tt.want {
			t.Errorf("%v: got %s, %v", tt.files, c.Tier, err)
		}
		repo.Git("reset", "--hard", base.Commit)
	}
}

func TestTheReviewerIsToldWhatHadNoTrial(t *testing.T) {
	e := Evidence{Proof: &prove.Report{Untried: []prove.Untried{{File: "a.js", Line: 2, Why: "renamed"}}}}
	e.Proof.Trials = []prove.Trial{
		{Kind: prove.KindWhole, Outcome: prove.Caught, Tests: []string{"a", "b"}, Diff: "-hidden\n"},
		{Kind: prove.KindHunk, File: "a.js", Line: 3, Outcome: prove.Survived, Rewrite: true, Diff: "-new\n+old\n"},
	}
	c, _ := halfTested(t)
	job, err := c.Job(t.Context(), Documents{}, e)
	got := job.Packet[len(job.Packet)-1].Text
	const trials = "\n\n- whole: caught a, b\n- hunk a.js:3: survived (rewrite)\n      -new\n      +old\n"
	if err != nil || !strings.Contains(got, "a.js:2 (renamed)") || !strings.HasSuffix(got, trials) {
		t.Errorf("got %v\n%s", err, got)
	}
}

func TestAcceptedSurvivorsAreNoGapsAndAreShown(t *testing.T) {
	evidence := Evidence{Proof: &prove.Report{Verdict: prove.NotProved, Trials: []prove.Trial{
		{Kind: prove.KindWhole, Outcome: prove.Survived}, {Kind: prove.KindHunk, File: "a.go", Line: 3, Outcome: prove.Survived},
	}}}
	for line, want := range map[string]Verdict{"3": Pass, "4": FixFirst} {
		answer, err := ParseAnswer([]byte(`{"findings": [], "equivalent": [{"file": "./a.go", "line": ` + line + `, "reason": "only speed"}]}`))
		r := Judge(Change{}, evidence, answer, Evidence{})
		if shown := strings.Contains(r.Markdown(), "a.go:3: only speed (accepted by the reviewer)"); err != nil || r.Verdict != want || shown != (want == Pass) {
			t.Errorf("line %s: got %v, %s\n%s", line, err, r.Verdict, r.Markdown())
		}
	}
}
