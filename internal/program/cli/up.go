package cli

import (
	"os"
	"regexp"
	"strings"
	"text/template"

	"github.com/spf13/cobra"

	"github.com/sluice-gateway/sluice/internal/platform/progress"
	"github.com/sluice-gateway/sluice/internal/platform/telemetry"
	"github.com/sluice-gateway/sluice/internal/program/stack"
)

func upCommand() *cobra.Command {
	var o stack.Options
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Run everything on this machine: engine, server, worker, console and sandbox partner",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			t, err := telemetry.New(cmd.Context(), "sluice-server")
			if err != nil {
				return err
			}
			defer t.Close()
			starting := progress.Begin(cmd.Context(), startingLabel)
			defer starting.End()
			return stack.Up(cmd.Context(), o, t, func(r stack.Runtime) {
				starting.End()
				w := welcome{Runtime: r, Dir: o.Dir, Sluice: shellWord(os.Args[0])}
				if cmd.Flags().Changed("data-dir") || os.Getenv("SLUICE_DATA_DIR") != "" {
					w.Flags = " --data-dir " + shellWord(string(o.Dir))
				}
				_ = welcomeText.Execute(cmd.OutOrStdout(), w)
			})
		},
	}
	dataDirFlag(cmd, &o.Dir)
	cmd.Flags().StringVar(&o.ConfigFile, "config", "", "a config `file`; with no rail in it, the sandbox fills in the rest")
	cmd.Flags().StringVar(&o.GRPCAddr, "grpc-addr", "", "a loopback `address`; port 0 picks a free one (default 127.0.0.1:8481, if free)")
	cmd.Flags().StringVar(&o.HTTPAddr, "http-addr", "", "a loopback `address`; port 0 picks a free one (default 127.0.0.1:8480, if free)")
	cmd.Flags().StringVar(&o.ConsoleAddr, "console-addr", "", "a loopback `address`; port 0 picks a free one (default 127.0.0.1:8482, if free)")
	cmd.Flags().StringVar(&o.SanctionsDir, "sanctions-dir", "", "screen against the sanctions lists in this `folder`")
	cmd.Flags().BoolVar(&o.FileBanks, "file-banks", false, "have pretend banks carry euros and dollars, by ISO 20022 and NACHA files")
	return cmd
}

type welcome struct {
	stack.Runtime
	Dir           stack.Dir
	Sluice, Flags string
}

var welcomeText = template.Must(template.New("").Parse(`Sluice is ready. Ctrl-C stops it.

  Console   {{.ConsoleURL}}/sign-in
  JSON      {{.HTTPURL}}  (see /openapi.json)
  gRPC      {{.GRPCAddr}}
{{- if .SandboxURL}}
  Sandbox   {{.SandboxURL}}/transfers
{{- end}}
  Temporal  {{.TemporalAddr}}
  Data      {{.Dir}}
{{- if .FileBanks}}

Pretend banks carry euros and dollars. Each keeps Sluice's files in taken/, and its answers end in in/done/.

  eubank    {{.Dir.Banks}}/eubank   SEPA and international, by pain.001
  usbank    {{.Dir.Banks}}/usbank   ACH, by NACHA files
  uswires   {{.Dir.Banks}}/uswires  wires from the same account, by pain.001
{{- end}}
{{if .SandboxURL}}
In another terminal, in this folder, take a payment through approval to settlement:

  {{.Sluice}} start payment first-payment --account eur --amount 25000 --to "Ada Tiles GmbH" --iban DE89370400440532013000{{.Flags}}
  {{.Sluice}} decide first-payment approve{{.Flags}}
  {{.Sluice}} status first-payment --watch{{.Flags}}
{{end}}
`))

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellWord quotes text for a command that the user will paste.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
