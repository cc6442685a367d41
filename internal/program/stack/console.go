package stack

import (
	"context"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/sluice-gateway/sluice/console"
	"github.com/sluice-gateway/sluice/internal/platform/auth"
	"github.com/sluice-gateway/sluice/internal/platform/config"
)

// startConsole dials the server as any other client would. Only a sandbox gets the demo users.
func (s *stack) startConsole(ctx context.Context, c config.Auth) error {
	r := s.runtimeNow()
	conn, err := grpc.NewClient(r.GRPCAddr, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	s.stops = append(s.stops, func() { _ = conn.Close() })
	id, err := s.dir.identity(r.SandboxURL != "")
	if err != nil {
		return err
	}
	o := console.Options{API: conn, URL: r.ConsoleURL, CookieKey: string(id.TokenSecret), Log: s.log}
	if id.Sandbox {
		o.Sandbox = console.Sandbox{Secret: auth.Secret(c.Secret), Org: DemoOrg}
	}
	if o.Tokens, err = auth.NewVerifier(ctx, c, s.log); err != nil {
		return err
	}
	screens, err := console.New(ctx, o)
	if err != nil {
		return err
	}
	s.launch(ctx, func(ctx context.Context) error { return screens.Serve(ctx, s.ports.console) })
	return nil
}
