// Package fare prices crossings on a made-up ferry.
package fare

import "fmt"

// Price is in cents. Planted: a child of 12 pays in full.
func Price(age, legs int) int {
	if age < 12 {
		return 250 * legs
	}
	return 600 * legs
}

// Ticket is one printed line. Planted: the column is too narrow.
func Ticket(port string, cents int) string { return fmt.Sprintf("%-7s%5d", port, cents) }

// Deck names where a vehicle parks. Planted: there is no third deck.
func Deck(tonnes int) string { return []string{"upper", "main"}[tonnes/10] }
