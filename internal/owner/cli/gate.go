package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"token-optimizer/internal/owner/gate"
	"token-optimizer/internal/owner/git"
)

func gateCommand() *cobra.Command {
	var body string
	cmd := &cobra.Command{
		Use:   "gate",
		Short: "Say whether this exact tree has passed its review",
		Long: `Say whether the files, as they are now, have passed a review, and whether the
description is free of claims that the review marked FALSE.

Exit status: 0 if so, 1 in every other case.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			record, err := checkGate(cmd.Context(), body)
			if err != nil {
				fmt.Fprintln(cmd.OutOrStdout(), "shut:", err)
				return errNo
			}
			fmt.Fprintln(cmd.OutOrStdout(), "open: this tree has the verdict", record.Verdict)
			return nil
		},
	}
	cmd.Flags().StringVar(&body, "pr-body", "", "the description, in `FILE` (default: the one that was reviewed)")
	return cmd
}

func checkGate(ctx context.Context, bodyFile string) (gate.Record, error) {
	repo, err := git.Open(ctx, ".")
	if err != nil {
		return gate.Record{}, err
	}
	record, err := gate.WorkTreePassed(ctx, repo, gate.Papers(ctx, repo, bodyFile))
	if err != nil {
		return record, err
	}
	var body string
	if bodyFile != "" {
		if body, err = gate.ReadText(bodyFile); err != nil {
			return record, fmt.Errorf("--pr-body: %w", err)
		}
	} else if body, err = gate.ReadAgain(record.BodyFile); err != nil {
		body = record.Body
	}
	return record, record.Allows(body)
}

func hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook",
		Short: "As a PreToolUse hook, hold `gh pr create` at the gate and refuse `gh pr merge`",
		Long: `Read a PreToolUse payload from stdin. Hold ` + "`gh pr create`" + ` unless the gate is open for the
commit that it would show, and always refuse ` + "`gh pr merge`" + `. Any doubt about those two blocks them.

Exit status: 0 lets the command run; 2 blocks it, with the reason on stderr.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			payload, err := io.ReadAll(cmd.InOrStdin())
			if err != nil {
				return err
			}
			return gate.Hook(cmd.Context(), payload)
		},
	}
}
