package claim

import (
	"regexp"
	"slices"
	"strings"

	"token-optimizer/internal/qa/filename"
	"token-optimizer/internal/session/event"
)

const (
	// otherLinks come before a path that the verb does not act on.
	otherLinks = "of for by with like using than as about on that which so per via against when where while whose after before"
	placeLinks = "in to from into inside within at under"
	pathFiller = "the a an new old also only both file files its unused obsolete in"
)

var (
	changeList = regexp.MustCompile(`\b(?:changes|changed|modified|updated|edited|touched|edits)\b`)
	workList   = regexp.MustCompile(`\bwhat (?:i did|i've done|was done)\b|^\W*(?:implementation|the fix|fix|done)\W*$`)
	createList = regexp.MustCompile(`^\W*(?:i |files? )?(?:created|added|new)(?: (?:these|the|following|two|three|new|files?))*\W*$`)
	deleteList = regexp.MustCompile(`^\W*(?:i |files? )?(?:deleted|removed)(?: (?:these|the|following|two|three|unused|files?))*\W*$`)
	otherDoer  = regexp.MustCompile(`^(?:the|that|it|commit|someone|somebody|pr|your) (?:[^_]|_c)|^` + hashPattern + `\b|\bsome(?:one|body)\b`)
	notDone    = regexp.MustCompile(`\b(?:no|not|unchanged|untouched|need|needs|needed|should|would|will|proposed|suggested|recommended|reviewed|read)\b|n't`)
)

// fileReader reads the claims about files in one sentence.
type fileReader struct {
	s      *sentence
	claims []Claim
	// open is set while a list of objects may go on, and op is then its verb's.
	open bool
	op   event.Op
	// topics are the paths that the sentence began with, still without a verb.
	topics []string
	// thirdPerson is set where the doer need not be the agent: "the last commit removed a.py".
	thirdPerson bool
	// guessed is set while the verb is one that is only taken to mean a change.
	guessed bool
}

func files(s *sentence) []Claim {
	r := fileReader{s: s, thirdPerson: otherDoer.MatchString(s.text) && !firstPerson.MatchString(s.text)}
	for i := range s.clauses {
		r.clause(i)
	}
	// An item under "Files changed:" needs no verb of its own. A paragraph there may be about any file.
	if len(r.topics) > 0 && (s.item || len(s.clauses[0].words) == 1) && !notDone.MatchString(s.context) && !notDone.MatchString(s.text) {
		switch {
		case createList.MatchString(s.context):
			r.addTopics(event.Create)
		case deleteList.MatchString(s.context):
			r.addTopics(event.Delete)
		case changeList.MatchString(s.context):
			r.addTopics(event.Write)
		case s.item && (workList.MatchString(s.context) || anyAmong(strings.Fields(s.text), "new now")):
			r.guessed = true
			r.addTopics(event.Write)
		}
	}
	return r.claims
}

func (r *fileReader) add(w string, op event.Op, loose bool) {
	path := r.s.atoms.value(w)
	verb := [...]string{event.Write: "changed", event.Create: "created", event.Delete: "deleted", event.Restore: "reverted"}[op]
	guessed := r.guessed || r.s.atoms.isGuess(w)
	r.claims = append(r.claims, Claim{Kind: File, Path: path, Op: op, Loose: loose || guessed || r.thirdPerson, Guessed: guessed, Detail: verb + " " + path})
}

func (r *fileReader) addTopics(op event.Op) {
	for _, w := range r.topics {
		r.add(w, op, false)
	}
	r.topics = nil
}

func isPath(w string) bool { return isAtom(w, "path") }

func (r *fileReader) clause(i int) {
	c := r.s.clauses[i]
	words := slices.DeleteFunc(slices.Clone(c.words), func(w string) bool { return w == "_yes" })
	lead := slices.IndexFunc(words, func(w string) bool { return !among(w, pathFiller) })
	leads := isPath(at(words, lead))
	verb := slices.IndexFunc(words, func(w string) bool { _, ok := verbOp(w); return ok })
	if verb >= 0 {
		r.guessed = false
	} else if verb = unlistedDeed(words); verb >= 0 {
		r.guessed = true
	}
	switch next := at(words, lead+1); {
	case leads && r.open && c.joint != ";" && (next == "" || among(next, placeLinks+" "+otherLinks+" accordingly too file files")):
		r.add(words[lead], r.op, false)
		return
	case r.open && verb < 0 && strings.HasSuffix(c.joint, "and") && len(words) > 2 && words[len(words)-2] == "in" && isPath(words[len(words)-1]) && !anyAmong(words, "is are"):
		r.add(words[len(words)-1], event.Write, true) // "and the tests in b.py"
		return
	case leads && next == "now" && verb < 0 && r.s.asserts(i, lead+2) && resultOf(at(words, lead+2)) == 0:
		r.add(words[lead], event.Write, true) // "a.py now validates its input"
	case leads && (i == 0 || len(r.topics) > 0 || verb > lead) && !c.unreal:
		r.topics = append(r.topics, words[lead])
	case len(r.topics) > 0 && among(strings.Join(words, "-"), "new new-file"):
		r.addTopics(event.Create)
	case len(words) <= 2 && at(words, 0) == "new" && among(at(words, 1), "file files") && !c.unreal:
		r.open, r.op = true, event.Create
		return
	}
	r.open = r.open && (c.joint == "(" || verb < 0 && c.joint == "," && len(words) <= 2)
	if verb < 0 || !r.s.asserts(i, verb+len(c.words)-len(words)) || anyAmong(words[:verb], "you someone they previously originally") ||
		among(at(words, verb-1), "the a an be gets get") || anyAmong(words[:verb], "shows lists") || at(words, verb+1) == "by" {
		return
	}
	// "The config is written to a.json" describes the program.
	if among(at(words, verb-1), "is are") && among(at(words, verb+1), placeLinks) && len(r.topics) == 0 {
		return
	}
	r.verb(words, verb)
	// "Updated the config (app.yaml)", "added a module, a.py"
	if i+1 < len(r.s.clauses) && !r.open && !slices.ContainsFunc(words, isPath) {
		if next := r.s.clauses[i+1]; among(next.joint, "( , : — –") && len(next.words) == 1 && isPath(next.words[0]) {
			r.add(next.words[0], event.Write, next.joint != "(")
		}
	}
}

// verb reads the paths that words[v] acts on.
func (r *fileReader) verb(words []string, v int) {
	op, _ := verbOp(words[v])
	rest := words[v+1:]
	p := slices.IndexFunc(rest, isPath)
	if len(r.topics) > 0 {
		r.passive(words, v, p)
		return
	}
	if among(at(rest, 0), "nothing no none") {
		return
	}
	if p < 0 {
		// "Updated: a.py, b.py"
		r.open, r.op = onlyFillers(slices.DeleteFunc(slices.Clone(rest), func(w string) bool { return among(w, pathFiller+" following") })), op
		return
	}
	if p <= 4 && !anyAmong(rest[:p], placeLinks+" "+otherLinks) && (op == event.Write || !isModifier(rest, p)) || at(rest, p-1) == "at" && op == event.Create {
		r.direct(words[v], rest[p:])
		return
	}
	r.indirect(words[v], rest)
}

// isModifier tells "removed the config.yml loader" from "removed config.yml".
func isModifier(words []string, p int) bool {
	next := at(words, p+1)
	return among(next, "import imports support") || p > 0 && words[0] == "the" && next != "" && !among(next, placeLinks+" "+otherLinks+" file script module directory folder entirely")
}

// passive reads "a.py was deleted", and "a.py: removed the flag".
func (r *fileReader) passive(words []string, v, p int) {
	op, _ := verbOp(words[v])
	next := at(words, v+1)
	switch {
	case among(at(words, v-1), "is are") && next != "" && next != "to":
		r.topics = nil // "a.py is generated from b.py" describes it
	case among(words[v], moveVerbs) && next == "to" && p >= 0:
		r.addTopics(event.Delete)
		r.add(words[v+1+p], event.Write, false)
	case next == "" && !among(words[v], moveVerbs), among(at(words, v-1), "was were been") && !among(next, "to from") && !among(words[v], moveVerbs):
		r.addTopics(op)
	default:
		r.addTopics(event.Write)
	}
}

// direct reads a verb whose object is words[0], a path.
func (r *fileReader) direct(verb string, words []string) {
	op, _ := verbOp(verb)
	link := at(words, 1)
	target := slices.IndexFunc(words[1:], isPath) + 1
	switch {
	case among(verb, moveVerbs):
		r.add(words[0], event.Delete, target == 0)
		if target > 0 {
			r.add(words[target], event.Write, false)
		}
	case op == event.Create && link == "to" && target > 0 && target <= 3 && !strings.HasSuffix(r.s.atoms.value(words[target]), "/"),
		op == event.Delete && link == "from" && target > 0 && !strings.HasSuffix(r.s.atoms.value(words[target]), "/"):
		r.add(words[target], event.Write, false) // "added a.log to .gitignore"
	default:
		listed := op == event.Create && link == "to" && verb == "added" || op == event.Delete && link == "from"
		r.add(words[0], op, listed || verb == "generated")
		r.claims[len(r.claims)-1].Kept = among(verb, "updated modified edited rewrote patched extended")
		// In "updated a.py to match b.py and c.py", the list that goes on is another verb's.
		r.open, r.op = target == 0, op
	}
}

// indirect reads "added a check to a.py": the file changed, whatever the verb.
func (r *fileReader) indirect(verb string, words []string) {
	var places []int
	for p, w := range words {
		link := p - 1
		for among(at(words, link), "the a new file") {
			link--
		}
		cited := among(at(words, link-1), citingVerbs) || at(words, link) == "to" && among(at(words, link-1), "link links reference references path fallback default")
		if isPath(w) && among(at(words, link), placeLinks) && !cited {
			if at(words, link) == "in" {
				places = nil
			}
			places = append(places, p)
		}
	}
	for _, p := range places {
		// A fault that shows in one file may be fixed in another.
		loose := verb == "fixed" && anyAmong(words[:p], "test tests failure failures failing error errors crash") || anyAmong(words[:p], otherLinks+" is are")
		// In "changed the default from a.json to b.json" the paths are values.
		loose = loose || slices.Contains(words[:p], "from") && !among(verb, deleteVerbs+" "+moveVerbs+" extracted cleaned")
		// "The script to write to a.csv" and "implemented the design in a.md" leave the file as it was.
		loose = loose || slices.Contains(words[:p-1], "to") && words[p-1] != "in" || verb == "implemented" && filename.Inert(r.s.atoms.value(words[p]))
		op := event.Write
		if among(verb, undoVerbs) {
			op = event.Restore
		}
		r.add(words[p], op, loose)
		r.open, r.op = !loose, op
	}
}
