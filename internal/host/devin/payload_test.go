package devin

import "testing"

func TestWhatCountsAsATypedSkill(t *testing.T) {
	for prompt, want := range map[string]bool{
		"/careful": true, " /team:careful now": true, "use /careful here": true, "see @skills:careful": true,
		"fix /usr/bin/shop": false, "either/or, 1 / 2": false, "Go on.": false,
	} {
		if invokesSkill(prompt) != want {
			t.Errorf("%q: want %t", prompt, want)
		}
	}
}
