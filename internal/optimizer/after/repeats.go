package after

import (
	"cmp"
	"strings"

	"token-optimizer/internal/fold/view"
	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/deliver"
	"token-optimizer/internal/optimizer/repeats"
	"token-optimizer/internal/shell/command"
)

// track starts to follow a call for repeats. It returns nil where they are off.
func (s session) track(call host.Call) (*repeats.Tracker, error) {
	if shared, err := s.Tail(s.note(sharedNote, ""), 1); err != nil || len(shared) > 0 {
		return nil, err
	}
	key, err := s.Key()
	if err != nil {
		return nil, err
	}
	return repeats.Track(call, key, func() ([]byte, error) { return s.Tail(s.note(journalNote, ""), repeats.MaxJournal) })
}

// record notes what the model gets of the result.
func (j job) record(o Outcome) error {
	var plan *view.Plan
	text, size := j.Text(j.Body), j.native
	if o.Replaced() {
		// Of a view with no plan, we know of no line that it shows.
		plan, text, size = cmp.Or(o.plan, view.NewPlan(view.Exact(""))), j.Text(o.View), o.DeliveredShown
	}
	records, err := j.repeats.Close(plan, text, size)
	if err != nil {
		return err
	}
	return j.session.Append(j.session.note(journalNote, ""), records)
}

// withoutFileRepeats offers a view without the lines of files that the model already has.
// It needs no header and no capture, since a file can be read again.
func (j job) withoutFileRepeats() Outcome {
	if j.repeats == nil || deliver.HoldsHeader([]byte(j.Body)) {
		return Outcome{}
	}
	plan := j.repeats.Files()
	if plan == nil || strings.Contains(j.Body, "[… lines ") {
		return Outcome{} // the file's own text could be taken for a marker
	}
	plan.NumberEvery = j.Settings.LineNumbers
	return j.printed(plan, kindRepeat)
}

// omitRepeats adds to a plan the lines that are the same as in the command's last run.
// Lines that the reader picked, by a search or a filter, all stay.
func (j job) omitRepeats(line command.Line, plan *view.Plan) bool {
	picked := line.Chosen && line.Purpose != command.Content || line.Purpose == command.Searching
	return j.repeats != nil && !picked && j.repeats.Output(plan)
}
