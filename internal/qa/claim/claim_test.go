package claim

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

func phrasings(t testing.TB) (messages, wants []string) {
	data, err := os.ReadFile("testdata/phrasings.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if message, want, ok := strings.Cut(strings.TrimSpace(line), " ⇒"); ok {
			messages = append(messages, strings.ReplaceAll(message, "⏎", "\n"))
			wants = append(wants, strings.TrimSpace(want))
		}
	}
	return messages, wants
}

func TestPhrasings(t *testing.T) {
	messages, wants := phrasings(t)
	for i, message := range messages {
		var claims []string
		for _, c := range Extract(message).Claims {
			if text := string(c.Kind) + "(" + c.Detail + ")"; !slices.Contains(claims, text) {
				claims = append(claims, text)
			}
		}
		if got := strings.Join(claims, " "); got != wants[i] {
			t.Errorf("%q\n got %s\nwant %s", message, got, wants[i])
		}
	}
}

func TestReportsWorkThatNoRuleChecks(t *testing.T) {
	got := Extract("Fixed the race. Tests pass. I will verify the rest.").Uncovered
	if want := []string{"Fixed the race."}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzEveryClaimQuotesItsSentence(f *testing.F) {
	messages, _ := phrasings(f)
	for _, message := range messages {
		f.Add(message)
	}
	f.Fuzz(func(t *testing.T, message string) {
		for _, c := range Extract(message).Claims {
			if c.Excerpt == "" || c.Kind == "" {
				t.Errorf("incomplete claim %+v", c)
			}
		}
	})
}

func TestAnyOrderOfKnownWordsIsRead(t *testing.T) {
	messages, _ := phrasings(t)
	random := rand.New(rand.NewPCG(1, 2))
	piece := func() []string {
		words := strings.Split(messages[random.IntN(len(messages))], " ")
		from := random.IntN(len(words)) * random.IntN(2)
		return words[from : from+1+random.IntN(len(words)-from)]
	}
	for range 1000 {
		message := strings.Join(slices.Concat(piece(), piece(), piece())[random.IntN(2):], " ")
		for _, c := range Extract(message).Claims {
			if c.Rule == "" || c.Detail == "" || c.Excerpt == "" {
				t.Errorf("%q gave an incomplete claim: %+v", message, c)
			}
		}
	}
}

func TestReportsWorkOfAnyVerb(t *testing.T) {
	got := Extract("I rotated the keys. Based on this, nothing else is due.").Uncovered
	if want := []string{"I rotated the keys."}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
