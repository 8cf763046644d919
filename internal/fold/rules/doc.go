// Package rules removes the known noise of particular tools. A rule is data,
// never code. It applies only where both the command and the output fit, it
// can only leave out whole lines, and each omission is counted in a mark.
// docs/fold-rules.md gives the format, which built-in rules and the user's share.
package rules
