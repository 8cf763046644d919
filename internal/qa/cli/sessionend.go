package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/qa/judge"
	"token-optimizer/internal/qa/report"
	"token-optimizer/internal/session"
)

const skipped judge.Verdict = "SKIPPED"

// sessionFile is what session-end stores.
type sessionFile struct {
	Format    int             `json:"format"`
	SessionID string          `json:"session_id"`
	Verdict   judge.Verdict   `json:"verdict"`
	Claims    []judge.Claim   `json:"claims"`
	Findings  []judge.Finding `json:"findings,omitempty"`
	AuditedAt string          `json:"audited_at"`
	Intent    *judge.Intent   `json:"intent,omitempty"`
	// Reason says why the session was skipped.
	Reason string `json:"reason,omitempty"`
}

type sessionEnd struct {
	src              source
	id, dataDir, out string
	limit            int
}

func sessionEndCommand() *cobra.Command {
	var h sessionEnd
	cmd := &cobra.Command{
		Use:   "session-end",
		Short: "Hook mode: audit the session that just ended, and store the verdict",
		Long: `Audit one session and write <data-dir>/qa/<id>.json. The session is that of --session-id,
the hook's payload on stdin, DEVIN_SESSION_ID, or else the most recent. Exits 0 once it has run.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if h.limit < 0 {
				return errors.New("--limit must not be negative")
			}
			if h.id == "" {
				h.id = cmp.Or(readPayload(cmd.InOrStdin()).Session, os.Getenv("DEVIN_SESSION_ID"))
			}
			if h.id != "" {
				h.src.sessions = []string{h.id}
			}
			if h.src.stores == nil {
				h.src.hosts = []string{"devin"}
			}
			h.run(cmd)
			return nil
		},
	}
	h.src.storeFlag(cmd)
	f := cmd.Flags()
	f.StringVar(&h.id, "session-id", "", "the session, by `id` or a unique prefix")
	f.StringVar(&h.dataDir, "data-dir", "", "write under this `folder` (default: ~/.local/state/token-optimizer)")
	f.StringVar(&h.out, "out", "", "write this `file` instead")
	f.IntVar(&h.limit, "limit", 0, "store at most `N` claims, the worst first; the verdict counts them all")
	return cmd
}

// run reports trouble on stderr only: a hook must not disturb the end of a session.
func (h *sessionEnd) run(cmd *cobra.Command) {
	file, err := h.audit(cmd)
	if err != nil && !errors.Is(err, session.ErrNoSession) && !errors.Is(err, session.ErrNoStore) {
		fmt.Fprintln(cmd.ErrOrStderr(), "devin-qa:", err)
	}
	line := strings.TrimSpace(fmt.Sprintf("devin-qa: %s %s", file.Verdict, file.SessionID))
	if file.Reason != "" {
		line += " (" + file.Reason + ")"
	}
	if file.SessionID != "" || h.out != "" {
		if path, err := h.save(file); err != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "devin-qa:", err)
		} else {
			line += " -> " + path
		}
	}
	fmt.Fprintln(cmd.OutOrStdout(), line)
}

func (h *sessionEnd) audit(cmd *cobra.Command) (sessionFile, error) {
	const maxText = 500
	file := sessionFile{
		Format: 1, SessionID: judge.Show(h.id, maxText), Verdict: skipped,
		Claims: []judge.Claim{}, AuditedAt: time.Now().UTC().Format(time.RFC3339),
	}
	one, err := h.src.one(cmd)
	if err != nil {
		file.Reason = judge.Show(err.Error(), maxText)
		return file, err
	}
	result, hint := judge.Audit(unfolded(one), nil), judge.CompareIntent(one)
	file.SessionID, file.Verdict, file.Claims, file.Intent = result.SessionID, result.Verdict, result.Claims, &hint
	file.Findings = result.Findings
	if h.limit > 0 && len(file.Claims) > h.limit {
		file.Claims = result.WorstFirst()[:h.limit]
	}
	return file, nil
}

func (h *sessionEnd) save(file sessionFile) (string, error) {
	path := h.out
	if path == "" {
		dir := h.dataDir
		if dir == "" {
			dirs, err := paths.FromEnv(os.Getenv)
			if err != nil {
				return "", fmt.Errorf("%w; give --data-dir", err)
			}
			dir = dirs.State()
		}
		// The id comes from outside, and must not lead out of the folder.
		path = filepath.Join(dir, "qa", url.PathEscape(file.SessionID)+".json")
	}
	return path, writeFile(path, h.src.stores, func(w io.Writer) error { return report.JSON(w, file) })
}
