package flow

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"token-optimizer/internal/owner/forge"
)

// cacheRef spares a pass from reading the issues in which nothing has changed.
// Without it every issue is read again, to the same end.
const cacheRef = PrivateRefs + "memo-1"

type cache map[int]cacheEntry

type cacheEntry struct {
	// Digest stands for all that could wake an idle issue. It is empty for one that is not idle.
	Digest string `json:"print,omitempty"`
	Agent  bool   `json:"agent,omitempty"`
}

func (c *Coordinator) fingerprint(i forge.Issue) string {
	team := c.Settings.Team
	return digest(c.Self, team.Owner, fmt.Sprint(team.People, team.Since.Unix()),
		fmt.Sprint(i.Comments, i.Updated.UnixNano(), i.Closed, slices.Sorted(slices.Values(i.Labels))))
}

// merged lays what this pass has learnt over a cache. A whole pass also drops the issues that are gone.
func (p *pass) merged(old cache) cache {
	all := cache{}
	if p.only != 0 {
		maps.Copy(all, old)
	}
	for _, issue := range p.issues {
		all[issue.Number] = old[issue.Number]
	}
	maps.Copy(all, p.updates)
	maps.DeleteFunc(all, func(_ int, n cacheEntry) bool { return n == cacheEntry{} })
	return all
}

// agents counts the other issues that have one.
func (p *pass) agents(except int) int {
	count := 0
	for number, n := range p.merged(p.cached) {
		if n.Agent && number != except {
			count++
		}
	}
	return count
}

func (p *pass) save(ctx context.Context) error {
	if maps.Equal(p.merged(p.cached), p.cached) {
		return nil
	}
	latest, err := readNote[cache](ctx, p.Mirror, p.Mirror.Refs[cacheRef])
	if err != nil {
		return err
	}
	commit, err := writeNote(ctx, p.Mirror, p.merged(latest))
	if err != nil {
		return err
	}
	if err = p.Mirror.CompareAndSwap(ctx, cacheRef, p.Mirror.Refs[cacheRef], commit); errors.Is(err, errMoved) {
		return nil // another pass has just written its own
	}
	return err
}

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
	empty, err := m.Run(ctx, "mktree")
	if err != nil {
		return "", err
	}
	commit, err := m.Output(ctx, data, "commit-tree", empty)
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
