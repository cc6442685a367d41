package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/sluice-gateway/sluice/internal/platform/doctor"
	"github.com/sluice-gateway/sluice/internal/platform/progress"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/telemetry"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/worker"
)

// checkCommand makes a command that looks at the database and the engine directly, and needs no server.
// conclude prints the report, and returns an error if it holds bad news.
func checkCommand[Report any](
	use, short string, source *configSource,
	check func(context.Context, *store.DB, *temporalclient.Client) (Report, error), conclude func(io.Writer, Report) error,
) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: use, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			c, err := source.load()
			if err != nil {
				return err
			}
			if err := c.CheckStorage(); err != nil {
				return fmt.Errorf("config: %w", err)
			}
			connecting := progress.Begin(cmd.Context(), "Connecting")
			defer connecting.End()
			db, err := store.OpenAsFound(cmd.Context(), string(c.Database))
			if err != nil {
				return err
			}
			defer db.Close()
			temporal, err := temporalclient.Dial(c, telemetry.Quiet())
			if err != nil {
				return err
			}
			defer temporal.Close()
			if err := temporal.Bind(cmd.Context(), db); err != nil {
				return err
			}
			connecting.End()

			report, err := check(cmd.Context(), db, temporal)
			if err != nil {
				return fmt.Errorf("the check could not be finished: %w", err)
			}
			if asJSON {
				return cmp.Or(json.NewEncoder(cmd.OutOrStdout()).Encode(report), conclude(io.Discard, report))
			}
			return conclude(cmd.OutOrStdout(), report)
		},
	}
	source.flags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return cmd
}

func doctorCommand() *cobra.Command {
	var options doctor.Options
	cmd := checkCommand("doctor", "Find stuck processes, missing workers, stray holds, stale lists and a ledger out of balance", &configSource{},
		func(ctx context.Context, db *store.DB, temporal *temporalclient.Client) (doctor.Report, error) {
			return doctor.Examine(ctx, db, temporal, options)
		},
		func(out io.Writer, report doctor.Report) error {
			for _, f := range report.Findings {
				fmt.Fprintf(out, "%s: %s: %s\n", f.Check, f.Subject, f.Cause)
			}
			if !report.AllRecords {
				fmt.Fprintln(out, "Only some of the ended records were searched for damage. The next run goes on from there, and --all-records reads them all.")
			}
			if len(report.Findings) > 0 {
				return fmt.Errorf("problems found: %d", len(report.Findings))
			}
			fmt.Fprintf(out, "All is well: a worker answers, the ledger balances, and no open process is stuck (%d checked).\n", report.Open)
			return nil
		})
	cmd.Flags().BoolVar(&options.AllRecords, "all-records", false, fmt.Sprintf("search every record for damage, and not only the next %d", doctor.RecordsPerRun))
	cmd.Flags().BoolVar(&options.AskEach, "ask-each", false, "ask Temporal about every open process, also those that wait quietly")
	return cmd
}

func replayCommand() *cobra.Command {
	return checkCommand("replay", "Check, before a deploy, that this program can carry on every open process", &configSource{}, worker.Replay,
		func(out io.Writer, report worker.ReplayReport) error {
			for _, d := range report.Diverged {
				fmt.Fprintf(out, "%s: %s\n", d.Process, d.Cause)
			}
			for _, damage := range report.Damaged {
				fmt.Fprintln(out, "Not replayed:", damage)
			}
			if len(report.Diverged) > 0 {
				return fmt.Errorf("%d of %d open processes would diverge: do not deploy this program", len(report.Diverged), report.Replayed)
			}
			if len(report.Damaged) > 0 {
				return fmt.Errorf("%d open processes replay, and %d could not be checked", report.Replayed, len(report.Damaged))
			}
			fmt.Fprintf(out, "Every open process replays (%d checked).\n", report.Replayed)
			return nil
		})
}
