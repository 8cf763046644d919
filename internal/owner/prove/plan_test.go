package prove

import (
	"fmt"
	"strings"
	"testing"
)

func TestFilesAndFunctionsTakeTurnsAmongMutants(t *testing.T) {
	var jobs []*job
	for place := range strings.FieldsSeq("a0 a0 a0 a1 b1 b1 c2") {
		jobs = append(jobs, &job{Trial: Trial{File: place[:1]}, function: int(place[1] - '0')})
	}
	spread(jobs)
	got := ""
	for _, j := range jobs {
		got += fmt.Sprint(j.File, j.function, " ")
	}
	if got != "a0 b1 c2 a1 b1 a0 a0 " {
		t.Errorf("got %s", got)
	}
}
