//go:build unix

// Package e2e tests the built binary from outside, as a user and as Devin.
package e2e

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(buildAndRun(m))
}

// newMachine has a program, noisy, that prints 300 passing tests and exits with its argument.
func newMachine(t *testing.T) *machine {
	t.Helper()
	t.Parallel()
	m := newBareMachine(t)
	m.Stub("noisy", "cat '"+m.Write("noise.txt", noise)+"'; exit ${1:-0}")
	return m
}

var noise = func() string {
	var text strings.Builder
	for i := range 300 {
		fmt.Fprintf(&text, "ok %d - case %d\n", i+1, i)
	}
	return "TAP version 13\n" + text.String() + "1..300\n"
}()

// slow skips a test under -short.
func slow(t *testing.T, why string) {
	t.Helper()
	if testing.Short() {
		t.Skip(why)
	}
}

func allow(prefixes ...string) rules {
	var r rules
	for _, prefix := range prefixes {
		r.Allow = append(r.Allow, "Exec("+prefix+")")
	}
	return r
}

func wrapped(in input) bool { return strings.Contains(in.Command, "token-optimizer run ") }

// foldedID fails the test unless the text opens with our header.
func foldedID(t *testing.T, text string) string {
	t.Helper()
	_, id := header(text)
	if id == "" {
		t.Fatalf("not folded: %.300q", text)
	}
	return id
}

func want(t *testing.T, got, expected output) {
	t.Helper()
	if got != expected {
		t.Errorf("got status %d, stdout %.200q, stderr %.200q\nwant status %d, stdout %.200q, stderr %.200q",
			got.Status, got.Stdout, got.Stderr, expected.Status, expected.Stdout, expected.Stderr)
	}
}

// wantRefusal expects status 2, no output, and one line of error that holds cause.
func wantRefusal(t *testing.T, got output, cause string) {
	t.Helper()
	if got.Status != 2 || got.Stdout != "" || strings.Count(got.Stderr, "\n") != 1 || !strings.Contains(got.Stderr, cause) {
		t.Errorf("want a one-line refusal with %q; got status %d, stdout %.100q, stderr %q", cause, got.Status, got.Stdout, got.Stderr)
	}
}

// patience only turns a hang into a failure; nothing is expected to come near it.
const patience = 20 * time.Second

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}
