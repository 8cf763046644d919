package doctor

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/install/jsonedit"
)

// starterCommands are offered to a user who has no rule that qualifies.
func starterCommands() []string { return []string{"grep", "git log", "go test", "npm test", "pytest"} }

func (e *exam) offerRules(rules devin.Rules) {
	var offered []string
	for _, command := range starterCommands() {
		text := "Exec(" + command + ")"
		_, restricted := restrictionOn(rules, wordsOf(command))
		if !restricted && !slices.ContainsFunc(rules.Qualifying(), func(r devin.Rule) bool { return r.Text == text || r.Kind == devin.EveryCommand }) {
			offered = append(offered, jsonedit.Quote(text))
		}
	}
	fix := "allow commands that you trust and that no deny or ask rule covers"
	if len(offered) > 0 {
		config, _ := jsonc.Load(e.Dirs.DevinConfig()) // the rules were just read from it
		where, text := paste(config, strings.Join(offered, ", "))
		fix = "allow commands that you trust: in " + e.short(e.Dirs.DevinConfig()) + ", for instance, put this " + where + "\n" + text
	}
	if e.auto() {
		e.warn("rules", "no allow rule of yours qualifies, so nothing will be folded", fix)
	} else {
		e.ok("rules", "no allow rule of yours qualifies, so with --auto nothing will be folded\n%s", fix)
	}
}

// paste returns only what the config lacks, and where it goes. A second
// "permissions" or "allow" could take the place of the user's own.
func paste(config gjson.Result, rules string) (where, text string) {
	list := "[" + rules + "]"
	allow := `"allow": ` + list
	permissions := `"permissions": { ` + allow + ` }`
	first := func(in gjson.Result, text string) string {
		if jsonc.Set(in) {
			return text + ","
		}
		return text
	}
	switch hasPermissions, hasAllow := config.Get("permissions"), config.Get("permissions.allow"); {
	case hasAllow.IsArray():
		return `right after "allow": [`, first(hasAllow, rules)
	case hasAllow.Exists():
		return `in place of the null after "allow":`, list
	case hasPermissions.IsObject():
		return `right after "permissions": {`, first(hasPermissions, allow)
	case hasPermissions.Exists():
		return `in place of the null after "permissions":`, "{ " + allow + " }"
	case config.Exists():
		return "right after the first {", first(config, permissions)
	}
	return "as the only object in the file", "{ " + permissions + " }"
}
