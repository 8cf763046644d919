package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"token-optimizer/internal/files/jsonc"
	"token-optimizer/internal/host/devin"
	"token-optimizer/internal/optimizer/install/jsonedit"
)

// starterCommands are offered to a user who has no rule that qualifies.
func starterCommands() []string { return []string{"grep", "git log", "go test", "npm test", "pytest"} }

// offerRules is for a user whose rules let the wrapper fold nothing.
func (e *exam) offerRules(rules devin.Rules) {
	const none = "no allow rule of yours qualifies for the wrapper"
	if e.devin.current() {
		e.ok("rules", "%s, which your Devin does not need", none)
		return
	}
	var offered []string
	for _, command := range starterCommands() {
		text := "Exec(" + command + ")"
		covers := func(r devin.Rule) bool { return r.Text == text || r.Kind == devin.EveryCommand }
		_, restricted := restrictionOn(rules, wordsOf(command))
		if !restricted && !slices.ContainsFunc(rules.Qualifying(), covers) {
			offered = append(offered, text)
		}
	}
	fix := "allow commands that you trust and that no deny or ask rule covers"
	if len(offered) > 0 {
		config, _ := jsonc.Load(e.devin.Config) // the rules were just read from it
		where, text := paste(config, offered...)
		fix = fmt.Sprintf("allow commands that you trust: in %s, for instance, put this %s\n%s",
			e.short(e.devin.Config), where, text)
	}
	if e.auto() && e.devin.tooOld() {
		e.warn("rules", none+", so nothing will be folded", fix)
	} else {
		e.ok("rules", "%s; that matters only before Devin %s\nthere, %s", none, e.devin.setup.Since, fix)
	}
}

// paste returns only what the config lacks, and where it goes. A second
// "permissions" or "allow" could take the place of the user's own.
func paste(config gjson.Result, offered ...string) (where, text string) {
	var quoted []string
	for _, rule := range offered {
		quoted = append(quoted, jsonedit.Quote(rule))
	}
	rules := strings.Join(quoted, ", ")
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
