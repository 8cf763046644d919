package after

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"token-optimizer/internal/host"
)

// recollection is what a model has of one file or command, from the views and its own calls alone.
type recollection struct {
	byNumber map[int]string
	edits    [][]string
	// latest is the text last seen or written of each line, by the name that the line starts with.
	latest map[string]string
}

var (
	numberedRow = regexp.MustCompile(`^ *(\d+)\|(.*)$`)
	markerRow   = regexp.MustCompile(`^\[… lines (\d+)-(\d+) of ([^:]+): ([^(;]+?)(?: \(then lines (\d+)-\d+\))?[;\]]`)
)

func (r *recollection) note(lines ...string) {
	for _, line := range lines {
		if name, _, named := strings.Cut(line, " = "); named {
			r.latest[name] = line
		}
	}
}

// rebuild returns the lines that the rows of a view stand for, and learns them. It counts each kind of marker.
func (r *recollection) rebuild(rows []string, name string, first int, markers map[string]int) ([]string, error) {
	var lines []string
	for i, row := range rows {
		if m := numberedRow.FindStringSubmatch(row); m != nil {
			if rows[i] = m[2]; m[1] != strconv.Itoa(first+len(lines)) {
				return nil, fmt.Errorf("%q is line %d", row, first+len(lines))
			}
		}
		m := markerRow.FindStringSubmatch(row)
		if m == nil {
			lines = append(lines, rows[i])
			continue
		}
		from, _ := strconv.Atoi(m[1])
		to, _ := strconv.Atoi(m[2])
		was, _ := strconv.Atoi(cmp.Or(m[5], m[1]))
		if from != first+len(lines) || m[3] != name || to-from < 5 {
			return nil, fmt.Errorf("%q stands at line %d of %s", row, first+len(lines), name)
		}
		markers[m[4]]++
		meant := make([]string, to-from+1)
		for n := range meant {
			var has bool
			if meant[n], has = r.byNumber[was+n]; !has && !strings.Contains(row, "your edit") {
				return nil, fmt.Errorf("%q: the model never had line %d", row, was+n)
			}
		}
		if strings.Contains(row, "your edit") {
			meant = r.written(lines[len(lines)-1], len(meant), numberedRow.ReplaceAllString(rows[i+1], "$2"))
		}
		for _, line := range meant {
			if name, _, named := strings.Cut(line, " = "); named && r.latest[name] != line {
				return nil, fmt.Errorf("%q hides %q, which the model last had as %q", row, line, r.latest[name])
			}
		}
		lines = append(lines, meant...)
	}
	for i, line := range lines {
		r.byNumber[first+i] = line
	}
	r.note(lines...)
	return lines, nil
}

// written returns the lines between two others in the latest edit that has them.
func (r *recollection) written(before string, count int, after string) []string {
	for _, text := range slices.Backward(r.edits) {
		for i := 0; i+count+1 < len(text); i++ {
			if text[i] == before && text[i+count+1] == after {
				return text[i+1:][:count]
			}
		}
	}
	return nil
}

// trial is a random session on two files and a command.
type trial struct {
	*agent
	*rand.Rand
	t        *testing.T
	names    int
	versions map[string][][]string
	model    map[string]*recollection
	markers  map[string]int
	log      []string
}

const report = "this output"

func (s *trial) lines(count int) []string {
	lines := make([]string, count)
	for i := range lines {
		s.names++
		if lines[i] = fmt.Sprintf("shelf%d = weigh(pens, v%d) + the rest of a long line", s.names, s.names); s.IntN(5) == 0 {
			lines[i] = []string{"", "}", "return total"}[s.IntN(3)]
		}
	}
	return lines
}

func (s *trial) now(name string) []string { return s.versions[name][len(s.versions[name])-1] }

func (s *trial) set(name string, lines []string) { s.versions[name] = append(s.versions[name], lines) }

func (s *trial) known(name string) *recollection {
	if s.model[name] == nil {
		s.model[name] = &recollection{byNumber: map[int]string{}, latest: map[string]string{}}
	}
	return s.model[name]
}

// change returns a range of the lines, and what might take its place.
func (s *trial) change(lines []string) (from, to int, updated []string) {
	from = s.IntN(len(lines))
	to = min(len(lines), from+1+s.IntN(3)*s.IntN(8))
	updated = slices.Clone(lines[from:to])
	switch at := s.IntN(len(updated)); s.IntN(4) {
	case 0:
		updated = slices.Insert(updated, at, s.lines(1+s.IntN(20))...)
	case 1:
		if len(lines) > 60 {
			updated = updated[:at]
		}
	default:
		s.names++
		updated[at] = strings.Replace(updated[at], ", v", fmt.Sprint(", v", s.names), 1)
	}
	return from, to, updated
}

func joined(lines []string) string { return strings.Join(lines, "\n") + "\n" }

// check has the model rebuild a view, less its frame: the first row, and foot rows at the end.
func (s *trial) check(name string, from, to int, view string, foot int) {
	rows := strings.Split(view, "\n")
	rows = slices.DeleteFunc(rows[1:len(rows)-foot], func(row string) bool { return strings.HasPrefix(row, "[token-optimizer: ") })
	s.log = append(s.log, fmt.Sprint("  shows ", from+1, "-", to))
	got, err := s.known(name).rebuild(rows, name, from+1, s.markers)
	if err != nil || !slices.Equal(got, s.now(name)[from:to]) {
		s.t.Fatalf("the model cannot rebuild the result: %v\n%s\nafter:\n%s", err, view, joined(s.log))
	}
}

func (s *trial) editByTool(name string) {
	lines := s.now(name)
	from, to, updated := s.change(lines)
	old, text := joined(lines[from:to]), strings.Join(append(updated, ""), "\n")
	if start := strings.Index(old, ", v"); s.IntN(2) == 0 && start >= 0 && strings.HasPrefix(text, old[:start]) && strings.HasSuffix(text, " line\n") && strings.HasSuffix(old, " line\n") {
		old, text = strings.TrimSuffix(old[start:], " line\n"), strings.TrimSuffix(text[start:], " line\n") // it starts and ends within a line
	}
	if old == text || strings.Count(joined(lines), old) != 1 {
		return // a host refuses it
	}
	s.set(name, slices.Concat(lines[:from], updated, lines[to:]))
	s.log = append(s.log, fmt.Sprintf("  edits %d-%d: %q to %q", from+1, to, old, text))
	r := s.known(name)
	for _, line := range lines[from:to] {
		if name, _, _ := strings.Cut(line, " = "); !slices.Contains(updated, line) {
			r.latest[name] = "(removed)"
		}
	}
	r.note(updated...)
	r.edits = append(r.edits, strings.Split(text, "\n"))
	if s.IntN(2) == 0 {
		s.edit("/shop/"+name, old, text, "")
		return
	}
	from, to = max(0, from-4), min(len(s.now(name)), from+len(updated)+4)
	echo := strings.Split(fileView(from+1, joined(s.now(name)[from:to])), "\n")
	s.check(name, from, to, s.edit("/shop/"+name, old, text, strings.Join(echo[1:len(echo)-1], "\n")), 0)
}

func (s *trial) step() {
	name := []string{"a.go", "a.go", "a.go", "b.go", report}[s.IntN(5)]
	lines := s.now(name)
	from := s.IntN(len(lines))
	to := min(len(lines), from+1+s.IntN(100))
	action := s.IntN(40)
	s.log = append(s.log, fmt.Sprint(name, ": action ", action))
	switch {
	case action < 1:
		s.Handle(host.Call{Event: host.ContextCleared, Session: "s"})
		clear(s.model)
	case action < 6: // an undo, by a command that does not say what it changes
		s.set(name, s.versions[name][s.IntN(len(s.versions[name]))])
		s.run("./undo", "")
	case action < 11:
		from, to, updated := s.change(lines)
		s.set(name, slices.Concat(lines[:from], updated, lines[to:]))
		s.run("./generate", "")
	case name == report:
		s.check(name, 0, len(lines), s.run("git show HEAD:report", joined(lines)), 3)
	case action < 13:
		from, to, updated := s.change(lines)
		s.set(name, slices.Concat(lines[:from], updated, lines[to:]))
		s.write("/shop/"+name, joined(s.now(name)))
		_, _ = s.known(name).rebuild(slices.Clone(s.now(name)), name, 1, nil)
	case action < 22:
		s.editByTool(name)
	case action < 28:
		s.check(name, 0, len(lines), s.read("/shop/"+name, 1, joined(lines)), 1)
	case action < 34:
		input := fmt.Sprintf(`{"file_path":"/shop/%s","offset":%d,"limit":%d}`, name, from+1, to-from)
		s.check(name, from, to, s.call("read", input, fileView(from+1, joined(lines[from:to]))), 1)
	case action < 37:
		s.check(name, 0, len(lines), s.run("cd /shop && cat "+name, joined(lines)), 3)
	default:
		s.check(name, from, to, s.run(fmt.Sprintf("sed -n '%d,%dp' /shop/%s", from+1, to, name), joined(lines[from:to])), 3)
	}
}

func TestAModelRebuildsEveryResultFromTheViewsAlone(t *testing.T) {
	markers := map[string]int{}
	for seed := range uint64(80) {
		s := &trial{
			agent: withRepeats(), Rand: rand.New(rand.NewPCG(seed, 0)), t: t, log: []string{fmt.Sprint("seed ", seed)},
			versions: map[string][][]string{}, model: map[string]*recollection{}, markers: markers,
		}
		s.set("a.go", s.lines(120))
		s.set("b.go", s.now("a.go")) // a first read of it is whole all the same
		s.set(report, s.lines(80))
		for range 40 {
			s.step()
		}
	}
	if len(markers) != 5 {
		t.Errorf("not every kind of marker was tried: %v", markers)
	}
}
