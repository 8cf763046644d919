package claim

import (
	"slices"
	"strings"

	"token-optimizer/internal/session/event"
)

const (
	createVerbs = "created added introduced generated scaffolded"
	deleteVerbs = "deleted removed dropped"
	moveVerbs   = "renamed moved"
	undoVerbs   = "reverted restored"
	changeVerbs = `updated modified changed edited rewrote overwrote rewritten wrote written refactored patched adjusted tweaked extended fixed corrected
		implemented replaced bumped simplified reworked cleaned documented extracted appended converted migrated revised improved saved touched
		switched regenerated enabled disabled pinned upgraded downgraded registered reformatted restructured reorganized inserted wired split`
	// citingVerbs come before the file that something was taken from: "the design described in a.md".
	citingVerbs = "described defined reported specified mentioned listed declared found shown requested outlined noted"
	// doingVerbs tell of a change only where the change itself is their subject: "this adds".
	doingVerbs = "adds updates modifies changes fixes removes replaces refactors rewrites edits moves renames extends introduces touches"
	// idleVerbs leave a file as it was. They are far fewer than the verbs that change one.
	idleVerbs = `described reported mentioned noted requested remembered received gathered determined glanced looked checked reviewed inspected examined searched scanned opened viewed explored analyzed analysed audited investigated studied
		traced tracked located identified noticed spotted discovered observed detected encountered learned realized diagnosed debugged narrowed isolated
		pinpointed verified confirmed validated tested retested double-checked rechecked re-checked reproduced compared diffed measured profiled benchmarked counted
		used reused followed mirrored matched modeled modelled based copied borrowed referenced consulted considered assumed expected missed
		skipped ignored avoided preserved retained tried attempted failed passed started stopped restarted launched executed invoked called loaded parsed
		installed compiled linted grepped printed logged walked skimmed browsed staged unstaged stashed committed pushed pulled fetched merged rebased cloned
		uploaded attached shared deployed published served finished completed continued focused worked wanted needed need decided planned proposed
		suggested recommended flagged asked explained summarized related affected unchanged untouched required imported covered caused triggered raised`
)

// verbOp returns what a verb does to its direct object. Write stands for any change.
func verbOp(w string) (event.Op, bool) {
	switch {
	case among(w, createVerbs):
		return event.Create, true
	case among(w, deleteVerbs), among(w, moveVerbs):
		return event.Delete, true
	case among(w, undoVerbs):
		return event.Restore, true
	}
	return event.Write, among(w, changeVerbs)
}

// unlistedDeed returns the place of the verb in "I increased the limit in a.py", or -1.
func unlistedDeed(words []string) int {
	if v := slices.IndexFunc(words, func(w string) bool { return !among(w, "this the my patch change fix commit pr also") }); v > 0 &&
		among(words[v], doingVerbs) && !among(words[v-1], "the my") && !among(at(words, v+1), "how what when") {
		return v
	}
	v := slices.IndexFunc(words, func(w string) bool { return !among(w, "i i've we we've have also") })
	verb, next := at(words, v), at(words, v+1)
	// With no object, as in "cached in a.json", it describes a state.
	hasObject := among(next, "the a an it them its all both some two three up out") || strings.HasPrefix(next, "_") || v > 0 && !among(next, prepositions)
	past := strings.HasSuffix(verb, "ed") || among(verb, "made built gave put set cut hid swept")
	if past && !among(verb, idleVerbs) && hasObject {
		return v
	}
	return -1
}
