package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/user"

	"github.com/spf13/cobra"

	"github.com/sluice-gateway/sluice/internal/platform/progress"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/worker/mend"
)

func compareCommand() *cobra.Command {
	var source configSource
	var mending bool
	var options mend.Options
	cmd := checkCommand("compare", "Show how the database and Temporal differ after a restore, and mend it", &source,
		func(ctx context.Context, db *store.DB, temporal *temporalclient.Client) (mend.Report, error) {
			c, err := source.load()
			if err != nil {
				return mend.Report{}, err
			}
			defer progress.Begin(ctx, "Comparing the stores").End()
			return mend.Run(ctx, c, db, temporal, options)
		},
		func(out io.Writer, report mend.Report) error {
			if report.Stop == "" {
				fmt.Fprintln(out, "The database and Temporal are from one moment.")
				return nil
			}
			fmt.Fprint(out, report)
			switch {
			case report.Lifted:
				fmt.Fprintf(out, "Sends go on (processes that differed: %d).\n", len(report.Differences))
				return nil
			case mending:
				return errors.New("sends stay stopped: see to what cannot be mended, and then add --force")
			default:
				return fmt.Errorf("%s with --mend", report.Stop)
			}
		})
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if !mending && options != (mend.Options{}) {
			return errors.New("--by and --force go with --mend")
		}
		if mending && options.By == "" {
			login, err := user.Current()
			if err != nil {
				return fmt.Errorf("give --by: %w", err)
			}
			options.By = login.Username
		}
		return nil
	}
	cmd.Flags().BoolVar(&mending, "mend", false, "mend the difference, and let sends go on")
	cmd.Flags().StringVar(&options.By, "by", "", "the `name` that is recorded with the mend (default: your login)")
	cmd.Flags().BoolVar(&options.Force, "force", false, "let sends go on although something cannot be mended")
	return cmd
}
