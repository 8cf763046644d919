package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"token-optimizer/internal/files/paths"
	"token-optimizer/internal/qa/judge"
	"token-optimizer/internal/qa/report"
	"token-optimizer/internal/session"
	"token-optimizer/internal/session/event"
)

// payload is what Devin or Claude Code gives a Stop or SessionEnd hook.
type payload struct {
	Session string `json:"session_id"`
	// Transcript comes from Claude Code alone.
	Transcript string `json:"transcript_path"`
	Message    string `json:"last_assistant_message"`
	// Continued is set once a Stop hook has made the agent go on in this turn.
	Continued bool `json:"stop_hook_active"`
}

// readPayload returns an empty payload where stdin has none.
func readPayload(stdin io.Reader) payload {
	const wait, maxPayload = 2 * time.Second, 8 << 20
	if f, ok := stdin.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		return payload{}
	}
	found := make(chan payload, 1)
	go func() {
		var p payload
		_ = json.NewDecoder(io.LimitReader(stdin, maxPayload)).Decode(&p) // what is not JSON leaves it empty
		found <- p
	}()
	select {
	case p := <-found:
		return p
	case <-time.After(wait): // nobody writes to stdin, or closes it
		return payload{}
	}
}

// source returns the agent that sent the payload, and chooses its session.
func (p payload) source() (string, source) {
	if p.Transcript != "" {
		return "claude", source{paths: []string{p.Transcript}}
	}
	return "devin", source{hosts: []string{"devin"}, sessions: []string{p.Session}}
}

// stopReply makes the agent go on, with Reason as its next message.
type stopReply struct {
	Decision string `json:"decision"`
	Reason   string `json:"reason"`
}

func challengeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "challenge [devin|claude]",
		Short: "Hook mode: send a disputed claim back to the agent, once",
		Long: `Read a Stop hook's payload on stdin, and audit the message with which the agent ends its turn.
If the record disputes a claim in it, tell the agent so, once in a turn. Otherwise print nothing.
With an agent's name, answer only that agent: Devin also runs the hooks in Claude Code's settings.
Install it with: install.sh --devin --claude --qa-challenge`,
		ValidArgs: []string{"devin", "claude"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, only []string) error {
			p := readPayload(cmd.InOrStdin())
			host, src := p.source()
			if p.Continued || p.Session == "" || len(only) > 0 && only[0] != host {
				return nil
			}
			disputed, err := closingDisputes(cmd, src, p.Message)
			if err != nil { // status 2 would itself block the agent
				fmt.Fprintln(cmd.ErrOrStderr(), "devin-qa:", err)
			}
			if len(disputed) == 0 {
				return nil
			}
			return report.JSON(cmd.OutOrStdout(), stopReply{"block", challenge(disputed)})
		},
	}
}

// challenge words disputed claims for the agent that made them.
func challenge(disputed []judge.Claim) string {
	const most = 5
	text := "devin-qa checked your last message against this session's tool calls, and they do not bear it out.\n"
	for _, c := range disputed[:min(most, len(disputed))] {
		text += fmt.Sprintf("- You said: %s\n  The record on \"%s\": %s\n", c.Excerpt, report.Title(c), c.Evidence)
	}
	return text + "Correct your answer, or finish the work if the user asked for it. Do not skip or weaken a check to make it pass. " +
		"If your answer was right, say what shows it."
}

// closingDisputes returns the disputed claims of a message. It returns none unless the
// record ends in that message: the record would be behind, or the message a subagent's.
func closingDisputes(cmd *cobra.Command, src source, message string) ([]judge.Claim, error) {
	// An agent may save its record in the background, so the hook can start before the last message is in it.
	const logWait, logPoll = 2 * time.Second, 200 * time.Millisecond
	for deadline := time.Now().Add(logWait); ; time.Sleep(logPoll) {
		s, err := src.one(cmd)
		if nodes := closingNodes(s, message); nodes != nil {
			return slices.DeleteFunc(judge.Audit(unfolded(s), nil).Claims, func(c judge.Claim) bool {
				return c.Status != judge.Disputed || !slices.Contains(nodes, c.NodeID)
			}), nil
		}
		if time.Now().After(deadline) {
			return nil, err
		}
	}
}

// closingNodes returns the places of the parts of the message with which a session ends.
// Older builds give a hook no message, and the record's last is then taken.
func closingNodes(s *event.Session, message string) (nodes []int64) {
	if s == nil {
		return nil
	}
	for _, e := range slices.Backward(s.Events) {
		if e.Agent != "" && nodes == nil {
			continue // a background subagent works on
		}
		if e.Kind != event.Say || !strings.Contains(cmp.Or(message, e.Text), strings.TrimSpace(e.Text)) {
			break
		}
		nodes = append(nodes, e.Node)
	}
	return nodes
}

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
	limit            uint
}

func sessionEndCommand() *cobra.Command {
	var h sessionEnd
	cmd := &cobra.Command{
		Use:   "session-end",
		Short: "Hook mode: audit the session that just ended, and store the verdict",
		Long: `Audit one session and write <data-dir>/qa/<id>.json. The session is that of --session-id,
the hook's payload on stdin, DEVIN_SESSION_ID, or else the most recent. Exits 0 once it has run.`,
		Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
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
		},
	}
	h.src.storeFlag(cmd)
	f := cmd.Flags()
	f.StringVar(&h.id, "session-id", "", "the session, by `id` or a unique prefix")
	f.StringVar(&h.dataDir, "data-dir", "", "write under this `folder` (default: ~/.local/state/token-optimizer)")
	f.StringVar(&h.out, "out", "", "write this `file` instead")
	f.UintVar(&h.limit, "limit", 0, "store at most `N` claims, the worst first; the verdict counts them all")
	return cmd
}

// run reports trouble on stderr only: a hook must not disturb the end of a session.
func (h *sessionEnd) run(cmd *cobra.Command) {
	file, err := h.audit(cmd)
	if err != nil && !errors.Is(err, session.ErrNoSession) && !errors.Is(err, session.ErrNoStore) {
		fmt.Fprintln(cmd.ErrOrStderr(), "devin-qa:", err)
	}
	line := strings.TrimSpace(fmt.Sprintf("devin-qa: %s %s", file.Verdict, file.SessionID))
	if err != nil {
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
		Format: 1, SessionID: judge.Printable(h.id, maxText), Verdict: "SKIPPED",
		Claims: []judge.Claim{}, AuditedAt: time.Now().UTC().Format(time.RFC3339),
	}
	one, err := h.src.one(cmd)
	if err != nil {
		file.Reason = judge.Printable(err.Error(), maxText)
		return file, err
	}
	result, hint := judge.Audit(unfolded(one), nil), judge.CompareIntent(one)
	file.SessionID, file.Verdict, file.Claims, file.Intent = result.SessionID, result.Verdict, result.Claims, &hint
	file.Findings = result.Findings
	if h.limit > 0 && uint(len(file.Claims)) > h.limit {
		file.Claims = result.WorstFirst()[:h.limit]
	}
	return file, nil
}

func (h *sessionEnd) save(file sessionFile) (string, error) {
	dirs, err := paths.FromEnv(os.Getenv)
	if err != nil && h.out == "" && h.dataDir == "" {
		return "", fmt.Errorf("%w; give --data-dir", err)
	}
	// The id comes from outside, and must not lead out of the folder.
	path := cmp.Or(h.out, filepath.Join(cmp.Or(h.dataDir, dirs.State()), "qa", url.PathEscape(file.SessionID)+".json"))
	return path, writeFile(path, h.src.stores, func(w io.Writer) error { return report.JSON(w, file) })
}
