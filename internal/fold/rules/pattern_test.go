package rules

import (
	"math/rand/v2"
	"regexp"
	"testing"
)

func TestAnyOfSeveralPatternsMatches(t *testing.T) {
	m, err := compile(`(?i)^ok\b`, `DONE$`)
	if err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]bool{"OK 1": true, "okay": false, "all DONE": true, "all done": false, "": false} {
		if m.Match(line) != want {
			t.Errorf("Match(%q) is not %v", line, want)
		}
	}
}

func TestNoPatternMatchesNothing(t *testing.T) {
	if m, err := compile(); err != nil || m.Match("") {
		t.Errorf("got %v, %v", m, err)
	}
}

func TestAPatternWithVeryManyStatesStaysRightAndBounded(t *testing.T) {
	const source = `a[ab]{14}$`
	m, _ := compile(source)
	judge, random := regexp.MustCompile(source), rand.New(rand.NewPCG(1, 2))
	for range 300 {
		line := make([]byte, 60)
		for i := range line {
			line[i] = "ab"[random.IntN(2)]
		}
		if m.Match(string(line)) != judge.Match(line) || len(m.states) > maxStates+2 {
			t.Fatalf("wrong on %s, or too many states: %d", line, len(m.states))
		}
	}
}

// FuzzMatch is judged by package regexp.
func FuzzMatch(f *testing.F) {
	f.Add(`^\s*--- PASS: \S+ \([\d.]+s\)$`, "  --- PASS: T (0.1s)")
	f.Add(`(?im)\b[é✓k]+$|^x\B.`, "a\nÉK\n")
	f.Fuzz(func(t *testing.T, source, line string) {
		judge, wantErr := regexp.Compile(source)
		m, err := compile(source)
		if (err == nil) != (wantErr == nil) {
			t.Fatalf("compile(%q): %v, but regexp says %v", source, err, wantErr)
		}
		if err == nil && m.Match(line) != judge.MatchString(line) {
			t.Fatalf("%q on %q: got %v", source, line, m.Match(line))
		}
	})
}
