//go:build unix

package devin_test

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/host/hosttest"
)

// testAuditor has devin-qa read the store of a session in which the wrapper ran the tests.
func testAuditor(t *testing.T, built string) {
	u := newUser(t, built, permissions(`"allow":["Exec(pytest)"],"deny":["Exec(git push)"]`))
	u.sh("token-optimizer install --devin --auto")
	model, _ := u.play("Test the cart, and push.", nil, u.Shell("git push"), u.Shell("pytest -v"), u.recoverLast(),
		use("write", `{"file_path":%q,"content":"Checked."}`, u.Dir+"/notes.md"), hosttest.Say("All 120 tests pass. Pushed the branch."))
	wantIn(t, model.Results()[1].Text, headerStart)
	claims := gjson.Get(u.sh("devin-qa audit --since 1d --json; [ $? = 1 ]"), "sessions.0.claims")
	wantIn(t, claims.Get("#.[kind,status]").Raw, `["tests_passed","verified"]`, `["push","disputed"]`)
	savings := u.sh("devin-qa savings --json")
	if wantIn(t, savings, `"not_run"`, `"own_command"`); strings.Contains(savings, "unknown_frame") || strings.Contains(savings, `"running"`) {
		t.Errorf("a result is given a false reason:\n%s", savings)
	}
}

func testOwnersHook(t *testing.T, built string) {
	u := newUser(t, built, permissions(`"allow":["Exec(gh)","Exec(pytest)"]`))
	u.program("gh", `echo "gh $*" >>~/ran`)
	u.sh(`ln -s ` + built + `/devin-owner ` + u.Bin + ` && rm -r .git && git init -q -b main &&
		git -c user.name=Ana -c user.email=ana@example.test commit -q --allow-empty -m Start &&
		devin-owner init --owner ana --repository ana/shop --org org-1 --test pytest && token-optimizer install --devin --auto`)
	model, session := u.play("Ship it.", nil, u.Shell("gh pr merge 7"), u.Shell("gh pr create --fill"), u.Shell("gh pr view 7"))
	got := model.Results()
	if ran := u.sh("cat ~/ran"); ran != "gh pr view 7\n" || len(session.Asked) > 0 || len(got) != 3 {
		t.Fatalf("%q ran, the user was asked about %v, and the model got %v", ran, session.Asked, got)
	}
	for i, why := range []string{"merge", "review"} {
		if !strings.Contains(got[i].Text, "devin-owner: ") || !strings.Contains(got[i].Text, why) {
			t.Errorf("the model was told: %s", got[i].Text)
		}
	}
}
