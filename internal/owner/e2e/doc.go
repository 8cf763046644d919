// Package e2e tests devin-owner as a process: against fakes of GitHub and of
// Devin's API on loopback, written from their documented shapes, and against
// the real Gitea, Claude Code and actionlint where .ci/run has installed them.
package e2e
