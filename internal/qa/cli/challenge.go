package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"token-optimizer/internal/qa/judge"
	"token-optimizer/internal/qa/report"
	"token-optimizer/internal/session/event"
)

// An agent may save its record in the background, so the hook can start before the last message is in it.
const (
	logWait = 2 * time.Second
	logPoll = 200 * time.Millisecond
)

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
			if p.Continued || p.Session == "" || len(only) > 0 && only[0] != p.host() {
				return nil
			}
			disputed, err := closingDisputes(cmd, p)
			if err != nil { // status 2 would itself block the agent
				fmt.Fprintln(cmd.ErrOrStderr(), "devin-qa:", err)
			}
			if disputed == nil {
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

// closingDisputes returns the disputed claims of the payload's message. It returns none unless the
// record ends in that message: the record would be behind, or the message a subagent's.
func closingDisputes(cmd *cobra.Command, p payload) ([]judge.Claim, error) {
	deadline := time.Now().Add(logWait)
	for {
		s, err := p.source().one(cmd)
		if nodes := closingNodes(s, p.Message); nodes != nil {
			var disputed []judge.Claim
			for _, c := range judge.Audit(unfolded(s), nil).Claims {
				if c.Status == judge.Disputed && slices.Contains(nodes, c.NodeID) {
					disputed = append(disputed, c)
				}
			}
			return disputed, nil
		}
		if time.Now().After(deadline) {
			return nil, err
		}
		time.Sleep(logPoll)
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
