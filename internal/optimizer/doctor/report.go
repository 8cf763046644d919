package doctor

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"token-optimizer/internal/fold/text"
	"token-optimizer/internal/optimizer/install"
)

// Level says how much a finding matters.
type Level string

// Only a Problem makes an install unhealthy.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Problem Level = "problem"
)

// Finding is the result of one check. Unless it is OK, it has a fix.
type Finding struct {
	Topic  string `json:"topic"`
	Level  Level  `json:"level"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Report is all that the doctor found. docs/doctor.md describes the fields.
type Report struct {
	Status                 string     `json:"status"`
	Installed              bool       `json:"installed"`
	ReadinessError         *string    `json:"readiness_error"`
	RecoveryPending        bool       `json:"recovery_pending"`
	Surface                string     `json:"surface"`
	LoaderPath             string     `json:"loader_path"`
	LocalAgentSurfaces     []string   `json:"local_agent_surfaces"`
	DevinCLIOnPath         bool       `json:"devin_cli_on_path"`
	NumericStateOK         bool       `json:"numeric_state_ok"`
	LiveDevinSessionTested bool       `json:"live_devin_session_tested"`
	LocalProbePassed       *bool      `json:"local_probe_passed"`
	Automatic              Automatic  `json:"automatic"`
	Hosts                  []*Host    `json:"hosts"`
	QualifyingRules        []string   `json:"qualifying_rules"`
	LastHook               *time.Time `json:"last_hook"`
	Warnings               []string   `json:"warnings"`
	Checks                 []Finding  `json:"checks"`
	Limits                 []string   `json:"limits"`
}

// Automatic is the state of Devin's hooks.
type Automatic struct {
	Mode     string        `json:"mode"`
	Wiring   install.State `json:"wiring"`
	Attested bool          `json:"attested"`
	DevinLog *DevinLog     `json:"devin_log"`
	Probe    *Probe        `json:"probe"`
}

// Healthy reports whether no check found a problem.
func (r Report) Healthy() bool { return r.ReadinessError == nil }

// Text is the report for a person.
func (r Report) Text() string {
	verdict := "Healthy"
	if problems := slices.DeleteFunc(slices.Clone(r.Checks), func(f Finding) bool { return f.Level != Problem }); len(problems) > 0 {
		verdict = "Not healthy: " + text.Count(len(problems), "problem")
	}
	return fmt.Sprintf("%s\n%s, %s. This is no test of a live agent.\nTo ask why a command is not folded: token-optimizer explain 'COMMAND'\n",
		table(r.Checks), verdict, text.Count(len(r.Warnings), "warning"))
}

func table(findings []Finding) string {
	var out strings.Builder
	for _, f := range findings {
		level, topic, body := string(f.Level), f.Topic, f.Detail
		if f.Level == Problem {
			level = strings.ToUpper(level)
		}
		if f.Fix != "" {
			body += "\nfix: " + f.Fix
		}
		for line := range strings.SplitSeq(body, "\n") {
			fmt.Fprintf(&out, "%-8s %-11s %s\n", level, topic, line)
			level, topic = "", ""
		}
	}
	return out.String()
}
