package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"

	"github.com/spf13/cobra"

	"github.com/sluice-gateway/sluice/console"
	"github.com/sluice-gateway/sluice/internal/platform/auth"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/process"
)

type consoleFlags struct {
	api     client
	options console.Options
	listen  string
	// These repeat the server's auth.oidc, so that the console reads a token as the API does.
	claims      config.Claims
	orgs, roles map[string]string
}

func consoleCommand() *cobra.Command {
	var f consoleFlags
	cmd := &cobra.Command{
		Use: "console", Short: "Serve the screens, as a client of the API", Args: cobra.NoArgs,
		Example: "  sluice console --addr api.example.com:8481 --url https://pay.example.com \\\n" +
			"    --issuer https://id.example.com --client-id console --audience payments",
		RunE: func(cmd *cobra.Command, _ []string) error { return f.serve(cmd) },
	}
	flags, oidc := cmd.Flags(), &f.options.OIDC
	flags.StringVar(&f.api.addr, "addr", "", "the server's gRPC `address` (or SLUICE_ADDR)")
	flags.StringVar(&f.api.ca, "ca", "", "a PEM `file` of the authority behind the server's certificate (or SLUICE_CA)")
	flags.BoolVar(&f.api.plaintext, "plaintext", false, "use no TLS, though the server is not on loopback")
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8482", "the `address` to serve HTTP on, behind your TLS proxy")
	flags.StringVar(&f.options.URL, "url", "", "the `origin` that browsers use (default that of --listen)")
	flags.StringVar(&f.options.CookieKey, "cookie-key", "", "a `secret` of 32 characters or more, shared by replicas (or SLUICE_COOKIE_KEY)")
	flags.StringVar(&oidc.Issuer, "issuer", "", "the OIDC issuer's `URL`")
	flags.StringVar(&oidc.ClientID, "client-id", "", "the console's `id` at the issuer")
	flags.StringVar(&oidc.ClientSecret, "client-secret", "", "its `secret` (or SLUICE_CLIENT_SECRET)")
	flags.StringSliceVar(&oidc.Scopes, "scopes", []string{"profile", "email"}, "the scopes to ask for, besides openid")
	flags.StringVar(&oidc.Audience, "audience", "", "the server's auth.oidc.audience (default the client id)")
	flags.BoolVar(&oidc.SendIDToken, "send-id-token", false, "give the API the ID token, and not the access token")
	flags.StringVar(&f.claims.Subject, "subject-claim", "", "the server's auth.oidc.claims.subject")
	flags.StringVar(&f.claims.Org, "org-claim", "", "the server's auth.oidc.claims.org")
	flags.StringVar(&f.claims.Roles, "roles-claim", "", "the server's auth.oidc.claims.roles")
	flags.StringToStringVar(&f.orgs, "orgs", nil, "the server's auth.oidc.orgs, as THEIRS=OURS,...")
	flags.StringToStringVar(&f.roles, "roles", nil, "the server's auth.oidc.roles, as THEIRS=OURS,...")
	return cmd
}

func (f *consoleFlags) serve(cmd *cobra.Command) error {
	ctx := cmd.Context()
	o, err := f.resolve(ctx)
	if err != nil {
		return err
	}
	conn, err := f.api.dial()
	if err != nil {
		return err
	}
	defer conn.Close()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", f.listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	o.API, o.URL = conn, cmp.Or(o.URL, "http://"+listener.Addr().String())
	screens, err := console.New(ctx, o)
	if err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), "Serving the console at", o.URL)
	return screens.Serve(ctx, listener)
}

func (f *consoleFlags) resolve(ctx context.Context) (o console.Options, err error) {
	o = f.options
	f.api.addr = cmp.Or(f.api.addr, os.Getenv("SLUICE_ADDR"))
	o.CookieKey = cmp.Or(o.CookieKey, os.Getenv("SLUICE_COOKIE_KEY"))
	o.OIDC.ClientSecret = cmp.Or(o.OIDC.ClientSecret, os.Getenv("SLUICE_CLIENT_SECRET"))
	o.OIDC.Audience = cmp.Or(o.OIDC.Audience, o.OIDC.ClientID)
	if f.api.addr == "" || o.OIDC.Issuer == "" || o.OIDC.ClientID == "" || o.CookieKey == "" {
		return o, errors.New("--addr, --issuer, --client-id and --cookie-key are required; `sluice up` runs a console without them")
	}
	o.Log = slog.Default()
	o.Tokens, err = auth.NewVerifier(ctx, config.Auth{OIDC: config.OIDC{
		Issuer: o.OIDC.Issuer, Audience: o.OIDC.Audience, Claims: f.claims, Orgs: typed[process.Org](f.orgs), Roles: typed[process.Role](f.roles),
	}}, o.Log)
	return o, err
}

func typed[T ~string](plain map[string]string) map[string]T {
	all := map[string]T{}
	for key, value := range plain {
		all[key] = T(value)
	}
	return all
}
