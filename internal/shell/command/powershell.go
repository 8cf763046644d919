package command

import "strings"

// readsFileInPowerShell goes by the words alone, as such a line may not parse as bash.
func readsFileInPowerShell(line string) bool {
	const readers = "get-content format-hex import-csv readalltext readalllines readlines"
	anyOf := func(chars string) func(rune) bool { return func(r rune) bool { return strings.ContainsRune(chars, r) } }
	for statement := range strings.FieldsFuncSeq(strings.ToLower(line), anyOf("\n(){}=|;&\"'")) {
		// Their short names are ordinary words, except at the start of a command.
		first := true
		for word := range strings.FieldsFuncSeq(statement, anyOf(" \t:\\")) {
			if among(word, readers) || first && among(word, "gc fhx ipcsv") {
				return true
			}
			first = false
		}
	}
	return false
}

// posixFilter returns the Unix command that does the job of one of PowerShell's filters, or else argv.
func posixFilter(argv []string) []string {
	switch strings.ToLower(argv[0]) {
	case "out-string", "out-host", "tee-object":
		return []string{"tee"}
	case "select-object":
		if len(argv) == 3 && among(strings.ToLower(argv[1]), "-first -last") {
			return []string{"tail"}
		}
	}
	return argv
}
