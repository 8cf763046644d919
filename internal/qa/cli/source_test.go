package cli

import (
	"testing"
	"time"
)

func TestParseSince(t *testing.T) {
	now := time.Date(2026, 10, 20, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"12h": "2026-10-20 00:00:00", "7d": "2026-10-13 12:00:00", "2w": "2026-10-06 12:00:00",
		"2026-10-01": "2026-10-01 00:00:00", "": "0001-01-01 00:00:00",
	} {
		if got, err := parseSince(text, now); err != nil || got.Format(time.DateTime) != want {
			t.Errorf("%q: got %v (%v), want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"7", "-7d", "-1h", "last week"} {
		if _, err := parseSince(text, now); err == nil {
			t.Errorf("accepted %q", text)
		}
	}
}
