// Package cli has the commands of the sluice program.
package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/status"

	"github.com/sluice-gateway/sluice/internal/program/stack"
)

// version is set by the Makefile.
var version = "devel"

// Main runs the command that the arguments name, and exits.
func Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := runShowingProgress(ctx, rootCommand())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "sluice:", status.Convert(err).Message())
		os.Exit(1)
	}
	os.Exit(0)
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "sluice",
		Short:         "A gateway in front of durable money processes",
		Version:       version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Run:", upCommand(), serverCommand(), workerCommand(), consoleCommand(), tokenCommand())
	group("Check:", doctorCommand(), replayCommand(), compareCommand())
	group("Use:", startCommand(), decideCommand(), statusCommand(), listCommand(), exportCommand(), itemsCommand(), dropCommand(), accountsCommand(),
		entriesCommand(), accountStatementCommand(), clearancesCommand(),
		limitsCommand(), reconcileCommand(), reportCommand(), watchCommand(), transcriptCommand(), webhooksCommand(), auditCommand())
	group("Try:", sandboxCommand(), benchCommand(), screenCommand(), statementCommand())
	return root
}

func dataDirFlag(cmd *cobra.Command, dir *stack.Dir) {
	cmd.PersistentFlags().StringVar((*string)(dir), "data-dir", cmp.Or(os.Getenv("SLUICE_DATA_DIR"), ".sluice"),
		"the `folder` of sluice up (or SLUICE_DATA_DIR)")
}
