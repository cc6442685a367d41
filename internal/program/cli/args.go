package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// exactly asks for arguments by name.
func exactly(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != len(names) {
			return fmt.Errorf("give %s, as in:\n%s", strings.Join(names, " and "), cmd.Example)
		}
		return nil
	}
}

func require(cmd *cobra.Command, flags ...string) {
	for _, name := range flags {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
}
