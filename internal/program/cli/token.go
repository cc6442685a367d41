package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sluice-gateway/sluice/internal/platform/auth"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/program/stack"
)

// configSource is the config of a command that works beside either `sluice up` or `sluice server`.
type configSource struct {
	dir  stack.Dir
	file string
}

func (s *configSource) flags(cmd *cobra.Command) {
	dataDirFlag(cmd, &s.dir)
	cmd.Flags().StringVar(&s.file, "config", "", "the config `file` of sluice server, in place of --data-dir")
}

func (s *configSource) load() (config.Config, error) {
	if s.file != "" {
		return config.Load(s.file)
	}
	return s.dir.Config()
}

func tokenCommand() *cobra.Command {
	var (
		source configSource
		caller process.Caller
		roles  []string
		life   time.Duration
	)
	cmd := &cobra.Command{
		Use:     "token",
		Short:   "Print a bearer token",
		Example: "  sluice token --subject billing --org demo --roles maker",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(roles) == 0 || life <= 0 {
				return errors.New("a token needs a role in --roles, and a --ttl greater than zero")
			}
			for _, name := range roles {
				role := process.Role(strings.ToLower(strings.TrimSpace(name)))
				if !role.Known() {
					return fmt.Errorf("--roles: %q is not a role; see --help", name)
				}
				if !role.CountsIn(caller.Org) {
					fmt.Fprintf(cmd.ErrOrStderr(), "sluice: warning: the role %s allows nothing in org %s\n", role, caller.Org)
				}
				caller.Roles = append(caller.Roles, role)
			}
			c, err := source.load()
			if err != nil {
				return err
			}
			token, err := auth.Secret(c.Auth.Secret).Mint(caller, life)
			if err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), token)
			}
			return err
		},
	}
	source.flags(cmd)
	cmd.Flags().StringVar(&caller.Subject, "subject", "", "who the token speaks for")
	cmd.Flags().StringVar((*string)(&caller.Org), "org", "", "their org; platform for staff")
	cmd.Flags().StringSliceVar(&roles, "roles", nil, "viewer, maker, approver; in org platform: auditor, compliance, operator")
	cmd.Flags().StringSliceVar(&caller.Through, "act", nil, "the backend that acts for the subject")
	cmd.Flags().DurationVar(&life, "ttl", 24*time.Hour, "how long the token lasts")
	require(cmd, "subject", "org", "roles")
	return cmd
}
