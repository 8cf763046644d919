// Package doctor says whether an install works, with the fix for each thing that does not,
// and explains what it would do with one command. It changes nothing: its trials run in scratch folders.
// It asks a host only for its version, so it cannot prove that one loads the hooks.
package doctor

import (
	"fmt"
	"os/exec"
	"strings"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/host"
	"token-optimizer/internal/optimizer/hook/wrapper"
	"token-optimizer/internal/optimizer/install"
	"token-optimizer/internal/optimizer/settings"
	"token-optimizer/internal/shell"
)

// Options say what to examine.
type Options struct {
	Dirs    paths.Dirs
	Getenv  func(string) string
	Workdir string // the project's rules, hooks and skills are found from here
	Self    string // the running binary, which the fixes name
	Probe   bool
}

// checker is one examination under way.
type checker struct {
	Options
	record install.Record
	report Report
	devin  *Host // nil if the install is only for others
}

// Examine runs every check.
func Examine(opts Options) Report {
	_, noDevin := exec.LookPath("devin")
	e := checker{Options: opts, report: Report{
		Status:             "not_installed",
		Surface:            "devin_cli",
		LocalAgentSurfaces: []string{"devin_cli", "devin_desktop_local_agent"},
		LoaderPath:         install.SkillPath(opts.Dirs),
		DevinCLIOnPath:     noDevin == nil,
		QualifyingRules:    []string{},
		Warnings:           []string{},
		Limits: []string{
			"No live Devin session is tested.",
			"Team policy, the hooks of plugins and a config given by devin --config cannot be seen.",
			"Hosted Devin is untested.",
		},
	}}
	e.checkInstall()
	e.checkHosts(e.checkWiring, e.checkHost)
	e.report.Automatic = e.automatic()
	if e.devin != nil {
		e.checkShadowingSkills()
	}
	e.checkSettings()
	e.checkStore()
	e.checkActivity()
	if opts.Probe {
		e.checkProbe()
	}
	if e.report.Installed && e.report.Healthy() {
		e.report.Status = "healthy"
	} else if e.report.Installed {
		e.report.Status = "unhealthy"
	}
	return e.report
}

// Outlook says, for the end of an install, what the user's own hosts, rules and
// hooks let it fold, and whether that is free of problems. No project is looked at.
func Outlook(dirs paths.Dirs, getenv func(string) string, record install.Record) (text string, healthy bool) {
	e := checker{Options: Options{Dirs: dirs, Getenv: getenv, Self: dirs.Binary()}, record: record}
	e.checkHosts(e.checkHost)
	return table(e.report.Checks), e.report.Healthy()
}

// checkHosts puts each installed host to the checks, and then looks at what else could stop the hooks.
func (e *checker) checkHosts(checks ...func(*Host)) {
	e.findHosts()
	for _, h := range e.report.Hosts {
		for _, check := range checks {
			check(h)
		}
	}
	if _, err := settings.Load(e.Dirs); err != nil {
		e.problem("settings", "the hook folds nothing while it cannot read "+err.Error(), "correct or delete "+e.short(settings.Path(e.Dirs)))
	}
	if wrapper.Disabled(e.Getenv) {
		e.warn("settings", "TOKEN_OPTIMIZER_DISABLE is set, so an agent started from here folds nothing", "unset it and restart the agent")
	}
	if e.devin != nil {
		e.checkDevin()
	}
}

func (e *checker) ok(topic, format string, args ...any) {
	e.add(Finding{Topic: topic, Level: OK, Detail: fmt.Sprintf(format, args...)})
}

func (e *checker) warn(topic, detail, fix string)    { e.add(Finding{topic, Warning, detail, fix}) }
func (e *checker) problem(topic, detail, fix string) { e.add(Finding{topic, Problem, detail, fix}) }

func (e *checker) add(f Finding) {
	e.report.Checks = append(e.report.Checks, f)
	if f.Level == Warning {
		e.report.Warnings = append(e.report.Warnings, f.Detail)
	}
	if f.Level == Problem && e.report.ReadinessError == nil {
		e.report.ReadinessError = &f.Detail
	}
}

func (e *checker) short(path string) string { return shell.Short(path, e.Dirs.Home) }

// installCommand names the running binary, since the installed one may be gone or off PATH.
func (e *checker) installCommand(s host.Setup, flags ...string) string {
	return strings.Join(append([]string{e.short(e.Self), "install --" + s.Name}, flags...), " ")
}
