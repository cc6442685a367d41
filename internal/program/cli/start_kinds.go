package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/protoform"
)

// kindCommands has one for each kind with a form that asks for one. A kind from outside wins a name.
func (s *starter) kindCommands() (commands []*cobra.Command) {
	for _, kind := range process.Kinds() {
		if forms := kind.Forms(); len(forms) > 0 && forms[0].Short != "" {
			commands = slices.DeleteFunc(commands, func(c *cobra.Command) bool { return c.Name() == forms[0].Name })
			commands = append(commands, s.kindCommand(kind, forms))
		}
	}
	return commands
}

// kindCommand has the flags of all of a kind's forms, and requires those that each of them does.
func (s *starter) kindCommand(kind process.Kind, forms []process.Form) *cobra.Command {
	cmd := &cobra.Command{Use: forms[0].Name + " ID", Short: forms[0].Short, Example: forms[0].Example, Args: exactly("ID")}
	var flags []*formFlag
	for _, form := range forms {
		for _, field := range form.Fields {
			if field.Flag == "" || cmd.Flags().Lookup(field.Flag) != nil {
				continue
			}
			flags = append(flags, &formFlag{protoform.Typed{Field: field}})
			if flag := cmd.Flags().VarPF(flags[len(flags)-1], field.Flag, "", field.Usage); field.Type == process.Checkbox {
				flag.NoOptDefVal = "true"
			}
			if !slices.ContainsFunc(forms, func(f process.Form) bool {
				return !slices.ContainsFunc(f.Fields, func(its process.Field) bool { return its.Flag == field.Flag && its.Required })
			}) {
				require(cmd, field.Flag)
			}
		}
	}
	cmd.RunE = s.run(func(ctx context.Context, args []string) error {
		var typed []protoform.Typed
		for _, flag := range flags {
			if flag.Field.Type != process.File || len(flag.Values) == 0 {
				typed = append(typed, flag.Typed)
				continue
			}
			if len(flag.Values) > 1 {
				return fmt.Errorf("--%s takes one file", flag.Flag)
			}
			hash, err := s.upload(ctx, flag.Values[0])
			if err != nil {
				return err
			}
			typed = append(typed, protoform.Uploaded(flag.Field, hash, filepath.Base(flag.Values[0]))...)
		}
		req, err := protoform.Request(kind, typed, func(account string) (string, error) { return s.currencyOf(ctx, account) })
		if err != nil {
			return err
		}
		req.Id = args[0]
		return s.start(ctx, req)
	})
	return cmd
}

// formFlag collects what is given for a field.
type formFlag struct{ protoform.Typed }

func (f *formFlag) String() string { return strings.Join(f.Values, ",") }

func (f *formFlag) Set(value string) error {
	if f.Typed.Type == process.Checkbox {
		on, err := strconv.ParseBool(value)
		f.Values = []string{strconv.FormatBool(on)}
		return err
	}
	f.Values = append(f.Values, value)
	return nil
}

func (f *formFlag) Type() string {
	if f.Typed.Type == process.Checkbox {
		return "bool"
	}
	return "string"
}
