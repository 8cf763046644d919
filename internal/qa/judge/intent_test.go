package judge

import (
	"fmt"
	"strings"
	"testing"

	"token-optimizer/internal/session/event"
)

func TestCompareIntent(t *testing.T) {
	for _, tc := range []struct{ prompt, changed, want string }{
		{"Fix src/date.py.", "src/date.py tests/test_date.py src/util.py go.sum", "aligned [] []"},
		{"Fix a.py and b.py.", "a.py", "flagged [b.py] []"},
		{"Fix src/a.py", "src/a.py deploy/prod.yaml", "flagged [] [deploy/prod.yaml]"},
		{"Fix a.py like in b.py, but don't touch c.py.", "a.py", "aligned [] []"},
		{"Read spec.md and update a.py.", "", "flagged [a.py] []"},
		{"Tidy everything in docs/", "docs/guide/a.md", "aligned [] []"},
		{"Port it to Node.js 20.1 using os.path, see https://example.com/a.py", "a.js", "skipped [] []"},
	} {
		s := &event.Session{Dir: "/srv/app"}
		s.Add(event.Event{Kind: event.Prompt, Text: tc.prompt})
		for file := range strings.FieldsSeq(tc.changed) {
			s.Add(event.Event{Kind: event.Change, Path: "/srv/app/" + file, Outcome: event.OK})
		}
		r := CompareIntent(s)
		if got := fmt.Sprintf("%s %v %v", r.Status, r.PossiblyMissed, r.ScopeDrift); got != tc.want {
			t.Errorf("%q: got %s, want %s", tc.prompt, got, tc.want)
		}
	}
}

func TestUnseenWorkMissesNothing(t *testing.T) {
	s := &event.Session{Events: []event.Event{
		{Kind: event.Prompt, Text: "Fix a.py and b.py"},
		{Kind: event.Run, Text: "sed -i s/x/y/ a.py && git apply fix.patch", Outcome: event.OK},
	}}
	if r := CompareIntent(s); r.Status != Aligned || r.Reason == "" {
		t.Errorf("got %+v, want aligned with a reason", r)
	}
}

// BenchmarkIntentLength reports the time for each turn, which stays level if the whole is linear.
func BenchmarkIntentLength(b *testing.B) {
	for _, turns := range []int{1000, 10000} {
		s := &event.Session{Dir: "/srv/app"}
		for i := range turns {
			s.Add(event.Event{Kind: event.Prompt, Text: fmt.Sprintf("Fix src/a%d/x%d.py.", i, i)})
			s.Add(event.Event{Kind: event.Change, Path: fmt.Sprintf("/srv/app/lib/y%d.py", i), Outcome: event.OK})
		}
		b.Run(fmt.Sprint(turns), func(b *testing.B) {
			for b.Loop() {
				CompareIntent(s)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*turns), "µs/turn")
		})
	}
}
