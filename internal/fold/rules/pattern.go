package rules

import (
	"encoding/binary"
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// maxStates bounds an automaton's memory to about 1 MiB. Past it the states
// are forgotten and built again.
const maxStates = 1000

// matcher reports whether a line matches any of its patterns, as package regexp would,
// at a few nanoseconds a byte. Package regexp takes some hundreds of nanoseconds a line
// for each pattern, which is seconds for 8 MiB under a dozen patterns. Here the program
// that regexp/syntax compiles is turned into an automaton as the input needs it.
//
// A nil matcher matches nothing. It is not safe for concurrent use.
type matcher struct {
	program  *syntax.Prog
	anchored bool // a match can start only where the line does
	start    *state
	states   map[string]*state
	visited  []bool
}

// state is a set of places in the program, and the kind of rune just read.
type state struct {
	ascii    [utf8.RuneSelf]*state
	settled  bool // nothing that follows can change the answer
	matches  bool // the answer if the line ends here
	others   map[rune]*state
	places   []uint32
	previous rune
}

// maxSource is the longest pattern that patternSize parses.
const maxSource = 4 << 10

// patternSize checks a pattern without compiling it, and returns roughly how many
// instructions it stands for: a{1000} is short, but its program is not.
func patternSize(source string) (int, error) {
	if len(source) > maxSource {
		return 0, fmt.Errorf("a pattern is longer than %d KiB", maxSource>>10)
	}
	parsed, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return 0, err
	}
	return parts(parsed), nil
}

func parts(re *syntax.Regexp) int {
	n := 1 + len(re.Rune)/2
	for _, sub := range re.Sub {
		n += parts(sub)
	}
	return n * max(1, re.Min, re.Max)
}

// compile returns a matcher for the patterns, or nil if there are none.
func compile(patterns ...string) (*matcher, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	either := &syntax.Regexp{Op: syntax.OpAlternate}
	for _, source := range patterns {
		parsed, err := syntax.Parse(source, syntax.Perl)
		if err != nil {
			return nil, err
		}
		either.Sub = append(either.Sub, parsed.Simplify())
	}
	program, err := syntax.Compile(either)
	if err != nil {
		return nil, err
	}
	m := &matcher{program: program, visited: make([]bool, len(program.Inst))}
	readers, matched := m.follow([]uint32{uint32(program.Start)}, ^syntax.EmptyBeginText)
	m.anchored = len(readers) == 0 && !matched
	m.reset()
	return m, nil
}

func (m *matcher) reset() {
	m.states = map[string]*state{}
	m.start = m.stateFor([]uint32{uint32(m.program.Start)}, -1)
}

// Match reports whether any pattern matches somewhere in line.
func (m *matcher) Match(line string) bool {
	if m == nil {
		return false
	}
	at := m.start
	for i := 0; i < len(line) && !at.settled; {
		if c := line[i]; c < utf8.RuneSelf {
			if at.ascii[c] == nil {
				at.ascii[c] = m.step(at, rune(c))
			}
			at = at.ascii[c]
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(line[i:])
		at = m.stepWide(at, r)
		i += size
	}
	return at.matches
}

func (m *matcher) stepWide(from *state, r rune) *state {
	const maxRemembered = 4096
	next := from.others[r]
	if next == nil {
		next = m.step(from, r)
		if from.others == nil || len(from.others) == maxRemembered {
			from.others = map[rune]*state{}
		}
		from.others[r] = next
	}
	return next
}

// step works out the state that follows from on reading r.
func (m *matcher) step(from *state, r rune) *state {
	readers, matched := m.follow(from.places, syntax.EmptyOpContext(from.previous, r))
	if matched {
		return m.settledState("yes", true)
	}
	var places []uint32
	for _, inst := range readers {
		if inst.MatchRune(r) {
			places = append(places, inst.Out)
		}
	}
	if !m.anchored {
		places = append(places, uint32(m.program.Start))
	}
	if len(places) == 0 {
		return m.settledState("no", false)
	}
	if len(m.states) >= maxStates {
		m.reset()
	}
	slices.Sort(places)
	return m.stateFor(slices.Compact(places), kindOf(r))
}

// kindOf returns a rune that every assertion treats as it does r.
func kindOf(r rune) rune {
	switch {
	case syntax.IsWordChar(r):
		return 'a'
	case r == '\n':
		return r
	}
	return ' '
}

func (m *matcher) settledState(key string, matches bool) *state {
	if m.states[key] == nil {
		m.states[key] = &state{settled: true, matches: matches}
	}
	return m.states[key]
}

func (m *matcher) stateFor(places []uint32, previous rune) *state {
	key := []byte{byte(previous)}
	for _, place := range places {
		key = binary.LittleEndian.AppendUint32(key, place)
	}
	found := m.states[string(key)]
	if found == nil {
		found = &state{places: places, previous: previous}
		_, found.matches = m.follow(places, syntax.EmptyOpContext(previous, -1))
		m.states[string(key)] = found
	}
	return found
}

// follow walks from places without reading, where the given assertions hold.
// It returns the instructions that read a rune, and whether a match was reached.
func (m *matcher) follow(places []uint32, holds syntax.EmptyOp) (readers []*syntax.Inst, matched bool) {
	clear(m.visited)
	pending := slices.Clone(places)
	for len(pending) > 0 {
		place := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if m.visited[place] {
			continue
		}
		m.visited[place] = true
		switch inst := &m.program.Inst[place]; inst.Op {
		case syntax.InstMatch:
			matched = true
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				pending = append(pending, inst.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			readers = append(readers, inst)
		case syntax.InstFail:
		}
	}
	return readers, matched
}
