package summary

import (
	"fmt"
	"strconv"
	"strings"
)

// A tone is the parameter of a terminal's colour code.
type tone string

const (
	bold  tone = "1"
	faint tone = "2"
	red   tone = "31"
	green tone = "32"
)

func toneOf(net int) tone {
	switch {
	case net < 0:
		return red
	case net > 0:
		return green
	}
	return bold
}

// A page collects lines. Colour only ever repeats what its text says.
type page struct {
	strings.Builder
	colour bool
}

func (p *page) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

func (p *page) heading(title string) { p.line("\n%s", p.paint(bold, title)) }

func (p *page) paint(t tone, text string) string {
	if !p.colour || text == "" {
		return text
	}
	return "\x1b[" + string(t) + "m" + text + "\x1b[0m"
}

// wrap breaks text only after punctuation, so that a command in it can be copied whole.
func wrap(text string, width int) []string {
	var lines []string
	for len(text) > width {
		fits := text[:width+1]
		cut := max(strings.LastIndex(fits, "; "), strings.LastIndex(fits, ": "), strings.LastIndex(fits, ", "))
		if cut < 0 {
			break
		}
		lines, text = append(lines, text[:cut+1]), text[cut+2:]
	}
	if text != "" {
		lines = append(lines, text)
	}
	return lines
}

// number writes n with commas between its thousands.
func number(n int) string {
	text := strconv.Itoa(n)
	for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

func counted(n int, noun string) string {
	if n != 1 && n != -1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

// percent rounds towards zero, so that it never says 100% while something was shown.
func percent(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	return number(100*part/whole) + "%"
}
