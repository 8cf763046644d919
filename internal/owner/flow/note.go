package flow

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
)

// digest is a short name for its parts.
func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:8])
}

// writeNote stores a value as the message of a commit that has no files and no parent.
func writeNote[T any](ctx context.Context, m *Mirror, value T) (string, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	if m.empty == "" {
		if m.empty, err = m.Run(ctx, "mktree"); err != nil {
			return "", err
		}
	}
	commit, err := m.Output(ctx, data, "commit-tree", m.empty)
	return strings.TrimSpace(string(commit)), err
}

// readNote returns what writeNote stored, or the zero value if the commit holds anything else.
func readNote[T any](ctx context.Context, m *Mirror, commit string) (value T, err error) {
	if commit == "" {
		return value, nil
	}
	raw, err := m.Run(ctx, "cat-file", "commit", commit)
	_, message, _ := strings.Cut(raw, "\n\n")
	var read T
	if json.Unmarshal([]byte(message), &read) == nil {
		value = read
	}
	return value, err
}
