package rules

import "testing"

func TestBuiltInRulesPassTheirExamples(t *testing.T) {
	checked, problems := Check(nil)
	if checked == 0 {
		t.Error("no rule was checked")
	}
	for _, problem := range problems {
		t.Error(problem)
	}
}
