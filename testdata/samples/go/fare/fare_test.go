package fare

import (
	"fmt"
	"testing"
)

func TestPriceGrowsWithLegs(t *testing.T) {
	for _, age := range []int{0, 4, 11, 13, 30, 64, 90} {
		for legs := 1; legs <= 6; legs++ {
			t.Run(fmt.Sprintf("age_%d_legs_%d", age, legs), func(t *testing.T) {
				if Price(age, legs) <= Price(age, legs-1) {
					t.Error("a longer trip is no dearer")
				}
			})
		}
	}
}

func TestPriceInWinter(t *testing.T) { t.Skip("no winter timetable yet") }

func TestPriceTable(t *testing.T) { t.Log("fares last reviewed in season 7") }

func TestChildFare(t *testing.T) {
	if got := Price(12, 2); got != 500 {
		t.Errorf("Price(12, 2) = %d, want 500", got)
	}
}

func TestTicket(t *testing.T) {
	if got, want := Ticket("Skarn", 600), "Skarn      600"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLorryDeck(t *testing.T) {
	if got := Deck(26); got != "lower" {
		t.Errorf("Deck(26) = %q", got)
	}
}
