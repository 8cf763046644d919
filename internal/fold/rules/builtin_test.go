package rules

import "testing"

func TestBuiltInRulesPassTheirExamples(t *testing.T) {
	builtin, problems := loadFolder(builtinFiles, "builtin")
	if len(builtin) == 0 {
		t.Error("no rule was checked")
	}
	for _, problem := range append(problems, checkRules(nil, builtin)...) {
		t.Error(problem)
	}
}
