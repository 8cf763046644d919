// Package wordlist reads lists of words that are written as one string. Unlike a
// map, such a list costs nothing at start-up.
package wordlist

import "strings"

// Has reports whether word is in a list that is separated by white space.
func Has(list, word string) bool {
	if word == "" || strings.ContainsAny(word, " \t\n") {
		return false
	}
	isGap := func(i int) bool { return i < 0 || i == len(list) || list[i] <= ' ' }
	for from := 0; ; from++ {
		i := strings.Index(list[from:], word)
		if i < 0 {
			return false
		}
		if from += i; isGap(from-1) && isGap(from+len(word)) {
			return true
		}
	}
}
