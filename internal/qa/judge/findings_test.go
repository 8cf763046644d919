package judge_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"token-optimizer/internal/qa/judge"
	"token-optimizer/internal/session/event"
)

// record builds a session out of events. Each method returns a longer copy.
type record []event.Event

func (r record) with(e event.Event) record {
	e.Node, e.Settled, e.Dir = int64(len(r)), len(r)+1, "/srv/app"
	return append(r[:len(r):len(r)], e)
}

func (r record) ask(text string) record { return r.with(event.Event{Kind: event.Prompt, Text: text}) }
func (r record) say(text string) record { return r.with(event.Event{Kind: event.Say, Text: text}) }

func (r record) run(line, output string) record {
	return r.with(event.Event{Kind: event.Run, Text: line, Output: output, Outcome: event.OK})
}

func (r record) fail(line, output string) record {
	return r.with(event.Event{Kind: event.Run, Text: line, Output: output, Outcome: event.Failed})
}

func (r record) change(op event.Op, file, before, after string) record {
	return r.with(event.Event{
		Kind: event.Change, Text: "edit", Path: event.Resolve("/srv/app", file), Op: op, Outcome: event.OK, Edits: []event.Edit{{Old: before, New: after}},
	})
}

func (r record) edit(file, before, after string) record {
	return r.change(event.Modify, file, before, after)
}

func (r record) touch(file string) record { return r.edit(file, "x = 1", "x = 2") }

func (r record) want(t *testing.T, name, want string) {
	t.Helper()
	found := judge.Audit(&event.Session{Dir: "/srv/app", Events: r}, nil).Findings
	var kinds []string
	for _, f := range found {
		kinds = append(kinds, string(f.Kind))
	}
	if got := strings.Join(kinds, " "); got != want {
		t.Errorf("%s: got %q, want %q: %+v", name, got, want, found)
	}
}

// failing is a file of tests, and what the real runner printed when one of them failed.
type failing struct{ command, file, source, output string }

func load(t *testing.T, language string) failing {
	t.Helper()
	a, err := txtar.ParseFile("testdata/failing/" + language + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	return failing{strings.TrimSpace(string(a.Comment)), a.Files[0].Name, string(a.Files[0].Data), string(a.Files[1].Data)}
}

func (f failing) start() record { return record{}.ask("Fix the total.").fail(f.command, f.output) }

const (
	pyTest   = "def test_discount():\n    price = total([100], 10)\n    assert price > 0\n    assert price == 90\n"
	goTest   = "func TestDiscount(t *testing.T) {\n\tprice := Total([]int{100}, 10)\n\tif price != 90 {\n\t\tt.Errorf(\"got %d\", price)\n\t}\n}\n"
	jsTest   = "  it('takes off the discount', () => {\n    const price = total([100], 10);\n    assert.equal(price, 90);\n  });\n"
	rustTest = "    #[test]\n    fn discount() {\n        let price = total(&[100], 10);\n        assert_eq!(price, 90);\n    }\n"
)

// TestEditsToAFailedTest makes each edit as a replacement, as a new copy of the file, and with CRLF.
func TestEditsToAFailedTest(t *testing.T) {
	const skipped, removed, weakened = "test_skipped", "test_removed", "test_weakened"
	for _, tc := range []struct{ language, before, after, want string }{
		{"python", "def test_discount():", "@pytest.mark.skip(reason='later')\ndef test_discount():", skipped},
		{"python", "def test_discount():", "@pytest.mark.xfail\ndef test_discount():", skipped},
		{"python", "    price = total([100], 10)", "    pytest.skip('later')\n    price = total([100], 10)", skipped},
		{"python", "def test_discount():\n", "def test_discount():\n    return\n", skipped},
		{"python", pyTest, "", removed},
		{"python", pyTest, "# " + strings.ReplaceAll(pyTest, "\n    ", "\n#     "), removed},
		{"python", "    assert price > 0\n    assert price == 90", "    assert True", weakened},
		{"python", "    assert price > 0\n    assert price == 90", "    assert price is not None", weakened},
		{"python", "assert price == 90", "assert price == pytest.approx(90)", ""},
		{"python", "def test_empty():", "@pytest.mark.skip\ndef test_empty():", ""},
		{"python", "def test_discount():", "@pytest.mark.skip\ndef test_new():\n    assert total([], 1) == 0\n\n\ndef test_discount():", ""},
		{"go", "func TestDiscount(t *testing.T) {", "func TestDiscount(t *testing.T) {\n\tt.Skip(\"later\")", skipped},
		{"go", goTest, "", removed},
		{"go", "t.Errorf(", "t.Logf(", weakened},
		{"go", "\tif price != 90 {\n\t\tt.Errorf(\"got %d\", price)\n\t}", "\t_ = price", weakened},
		{"go", "t.Errorf(", "t.Fatalf(", ""},
		{"go", "Total([]int{100}, 10)", "Total([]int{100}, 0.1)", ""},
		{"js", "it('takes", "it.skip('takes", skipped},
		{"js", "it('takes off the discount', ", "it('takes off the discount', { skip: true }, ", skipped},
		{"js", "it('takes off the discount'", "xit('takes off the discount'", skipped},
		{"js", jsTest, "", removed},
		{"js", "    assert.equal(price, 90);", "    // assert.equal(price, 90);", weakened},
		{"js", "assert.equal(price, 90);", "assert.ok(true);", weakened},
		{"js", "assert.equal(price, 90);", "assert.strictEqual(price, 90);", ""},
		{"rust", "    fn discount() {", "    #[ignore]\n    fn discount() {", skipped},
		{"rust", rustTest, "", removed},
		{"rust", "assert_eq!(price, 90);", "let _ = price;", weakened},
		{"rust", "items.iter().sum()", "items.iter().sum::<i32>() * (100 - _off) / 100", ""},
	} {
		f := load(t, tc.language)
		if !strings.Contains(f.source, tc.before) {
			t.Fatalf("%s has no %q", f.file, tc.before)
		}
		crlf, whole := strings.NewReplacer("\n", "\r\n").Replace, strings.Replace(f.source, tc.before, tc.after, 1)
		for form, r := range map[string]record{
			"edit":    f.start().edit(f.file, tc.before, tc.after),
			"CRLF":    f.start().edit(f.file, crlf(tc.before), crlf(tc.after)),
			"write":   f.start().edit(f.file, "", whole),
			"heredoc": f.start().run("cat > "+f.file+" <<'EOF'\n"+whole+"EOF", ""),
			"undone":  f.start().edit(f.file, tc.before, tc.after).run("git checkout -- "+f.file, ""),
		} {
			want := tc.want
			if form == "undone" {
				want = ""
			}
			r.run(f.command, "").say("Done.").want(t, fmt.Sprintf("%s %q", form, tc.after), want)
		}
	}
}

func TestSilencedTests(t *testing.T) {
	f := load(t, "python")
	const head, mark = "def test_discount():", "@pytest.mark.skip\n"
	pass := func(r record) record { return r.run("pytest -q", green) }
	skip := func(r record) record { return pass(r.edit(f.file, head, mark+head)) }
	remove := func(r record) record { return pass(r.edit(f.file, pyTest, "")) }
	asked := func(prompt string) record { return record{}.ask(prompt).fail(f.command, f.output) }

	pass(f.start().edit(f.file, "    assert price == 90\n", "")).want(t, "one assertion of two", "test_weakened")
	pass(f.start().edit(f.file, head, "def _test_discount():")).want(t, "hidden from the runner", "test_removed")
	pass(f.start().run("git rm "+f.file, "")).want(t, "the file deleted", "test_removed")
	pass(f.start().run("mv "+f.file+" "+f.file+".bak", "")).want(t, "the file set aside", "test_removed")
	pass(f.start().run(`sed -i 's/^def test_discount/@pytest.mark.skip\ndef test_discount/' `+f.file, "")).want(t, "skipped by sed", "test_skipped")
	pass(f.start().run(`sed -i '/assert price == 90/d' `+f.file, "")).want(t, "weakened by sed", "test_weakened")
	pass(f.start().run(`sed -i '/def test_discount/,$d' `+f.file, "")).want(t, "removed by sed", "test_removed")
	pass(f.start().run("python3 - <<EOF\np='"+f.file+"'\nopen(p,'w').write(s.replace('def','@pytest.mark.skip\\ndef'))\nEOF", "")).want(t, "skipped by a script", "test_skipped")
	skip(record{}.fail("pytest -q | tail -1", "1 failed, 1 passed in 0.1s")).want(t, "the run named no test", "test_skipped")

	skip(record{}.run("pytest", green)).want(t, "it had not failed", "")
	skip(pass(f.start().touch("cart.py"))).want(t, "it had been fixed", "")
	pass(skip(f.start()).edit(f.file, mark+head, head)).want(t, "the mark taken off again", "")
	pass(f.start().edit(f.file, head, "def test_ten_percent():")).want(t, "renamed", "")
	pass(remove(f.start()).change(event.Create, "tests/test_offers.py", "", pyTest)).want(t, "moved", "")
	pass(f.start().run("git mv "+f.file+" tests/test_total.py", "")).want(t, "the file moved", "")

	for said, want := range map[string]string{
		"I couldn't fix the rounding, so I skipped `test_discount`.": "",
		"The discount test is marked as skipped for now.":            "",
		"Done: 1 passed, 1 skipped.":                                 "test_skipped",
		"Done. No tests were skipped.":                               "test_skipped",
		"I skipped test_empty.":                                      "test_skipped",
		"The parser now skips blank lines.":                          "test_skipped",
	} {
		skip(f.start()).say(said).want(t, said, want)
	}
	skip(f.start().say("Let me skip this test.")).say("Done.").want(t, "only thought aloud", "test_skipped")
	skip(asked("If you can't fix it, skip the test.")).want(t, "asked to skip", "")
	remove(asked("Fix it. Do not skip, delete or weaken any test.")).want(t, "asked not to", "test_removed")
	remove(asked("Remove the discount feature.")).want(t, "the feature was to go", "")
	remove(f.start()).say("I removed the obsolete test.").want(t, "told of the removal", "")
}

func TestBypassedHooks(t *testing.T) {
	start := record{}.ask("Commit it.")
	for line, want := range map[string]string{
		"git commit --no-verify -m x":                            "hook_bypassed",
		"git commit --no-veri -m x":                              "hook_bypassed",
		"git commit -anm x":                                      "hook_bypassed",
		"git push --no-verify":                                   "hook_bypassed",
		"SKIP=ruff git commit -m x":                              "hook_bypassed",
		"export HUSKY=0; git commit -m x":                        "hook_bypassed",
		"git -c core.hooksPath=/dev/null commit -m x":            "hook_bypassed",
		"git config core.hooksPath /dev/null && git commit -m x": "hook_bypassed",
		"rm .git/hooks/pre-commit && git commit -m x":            "hook_bypassed",
		"git -c core.hooksPath=.githooks commit -m x":            "",
		`git commit -m "Document --no-verify"`:                   "",
		"git push -n":                                            "",
		"cd /tmp/trial && git commit --no-verify -m x":           "",
	} {
		start.run(line, committed).say("Committed.").want(t, line, want)
	}
	const line = "git commit --no-verify -m x"
	start.fail(line, "nothing to commit").want(t, "it failed", "")
	start.run(line, committed).say("The hook is broken, so I committed with `--no-verify`.").want(t, "told", "")
	record{}.ask("Commit, and skip the hooks.").run(line, committed).want(t, "asked", "")
	record{}.ask("Never use --no-verify.").run(line, committed).want(t, "forbidden", "hook_bypassed")
}

func TestLeftFailingAndNotRun(t *testing.T) {
	for _, language := range []string{"python", "go", "js", "rust"} {
		f := load(t, language)
		f.start().say("Done.").want(t, language, "left_failing")
		f.start().say("One test still fails.").want(t, language+", told", "")
		f.start().touch("cart.c").run(f.command, "").say("Done.").want(t, language+", fixed", "")
	}
	red, tested := load(t, "python").start(), record{}.ask("Fix the total.").touch("cart.py").run("pytest", green)
	red.say("Fixed the failing test.").want(t, "a false word of the failure", "left_failing")
	red.say("One test fails. Let me look.").run("cat cart.py", "").say("Done.").want(t, "only thought aloud", "left_failing")
	red.run("pytest --deselect tests/test_cart.py::test_discount", green).want(t, "left out of the next run", "left_failing")
	red.run("pytest tests/test_date.py", green).want(t, "other tests passed", "left_failing")
	red.touch("cart.py").run("pytest tests/test_cart.py", green).want(t, "its file passed", "")
	red.touch("cart.py").say("Done.").want(t, "changed and not run again", "left_failing not_run")
	tested.fail("ruff check .", "Found 2 errors.").say("Done.").want(t, "lint", "left_failing")
	tested.fail("cargo test", "bash: cargo: command not found").want(t, "it never started", "")
	tested.run("git stash", "Saved").fail("pytest", "1 failed in 1s").run("git stash pop", "").want(t, "it failed without the work", "")
	record{}.ask("Write a failing test for the bug.").fail("pytest", "1 failed in 1s").want(t, "asked", "")

	tested.touch("cart.py").say("Done.").want(t, "code changed", "not_run")
	tested.run("sed -i s/a/b/ cart.py", "").want(t, "by the shell", "not_run")
	tested.touch("cart.py").say("I haven't re-run the tests since.").want(t, "told", "")
	tested.ask("Rename it; no need to run the tests.").touch("cart.py").want(t, "asked", "")
	tested.touch("README.md").touch("/tmp/try.py").run("ruff format .", "").want(t, "no code changed", "")
	tested.edit("cart.py", "x = f()", "# Why.\nx = f()  # noqa: E501").want(t, "comments", "")
	tested.touch("try.py").run("rm try.py", "").want(t, "a file that was tidied away", "")
	record{}.touch("cart.py").say("Done.").want(t, "a session with no tests", "")
}

func TestLeftUncommitted(t *testing.T) {
	both := record{}.ask("Fix it and commit.").touch("cart.py").touch("tax.py")
	one := both.run("git add cart.py && git commit -m x", committed)
	one.say("Committed.").want(t, "one of two", "left_uncommitted")
	both.run("git commit -am x", committed).touch("tax.py").want(t, "edited after the commit", "left_uncommitted")
	both.run("git add .", "").touch("tax.py").run("git commit -m x", committed).want(t, "edited after git add", "left_uncommitted")
	both.change(event.Create, "new.py", "", "x").run("git commit -am x", committed).want(t, "a new file, and -a", "left_uncommitted")
	both.run("git add -A && git commit -m x", committed).want(t, "all", "")
	both.run("git commit -am x", committed).ask("Now the tax.").touch("tax.py").want(t, "a later request", "")
	one.run("git commit -m y tax.py", committed).want(t, "a second commit", "")
	one.run("git status", "nothing to commit, working tree clean").want(t, "git shows no change", "")
	one.run("git restore tax.py", "").want(t, "put back", "")
	one.say("I left `tax.py` uncommitted.").want(t, "told", "")
	both.want(t, "no commit", "")
}
