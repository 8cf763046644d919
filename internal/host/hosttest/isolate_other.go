//go:build !linux

package hosttest

import "testing"

// Isolated runs the body. Only Linux can take the network away from it.
func Isolated(t *testing.T, body func(t *testing.T)) {
	t.Helper()
	Require(t)
	body(t)
}
