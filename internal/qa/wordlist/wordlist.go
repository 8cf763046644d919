// Package wordlist reads the lists of words in which the auditor's rules are written.
package wordlist

import "strings"

// Has reports whether word is in a list that is separated by white space.
func Has(list, word string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}
