// Package prove finds out whether a project's tests notice a change. It takes
// the change out, whole and hunk by hunk, breaks its lines in small ways, and
// runs the tests each time. All of that happens in copies: the user's tree,
// index and stash are only read.
package prove

import (
	"context"
	"errors"
)

// Run proves the change in the work tree that holds opts.Dir.
func Run(context.Context, Options) (Report, error) {
	return Report{}, errors.ErrUnsupported
}
