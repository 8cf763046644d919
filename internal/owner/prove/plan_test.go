package prove

import "testing"

func TestFilesTakeTurnsAmongMutants(t *testing.T) {
	var jobs []*job
	for _, file := range "aaabbc" {
		jobs = append(jobs, &job{Trial: Trial{File: string(file)}})
	}
	spreadOverFiles(jobs)
	got := ""
	for _, j := range jobs {
		got += j.File
	}
	if got != "abcaba" {
		t.Errorf("got %s", got)
	}
}
