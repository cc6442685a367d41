// Package console is Sluice's screens. It is a client of the public gRPC API with the user's own token,
// and keeps no state of its own.
package console

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"time"

	"google.golang.org/grpc"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	_ "github.com/sluice-gateway/sluice/internal/kinds" // their words and forms
	"github.com/sluice-gateway/sluice/internal/platform/auth"
	"github.com/sluice-gateway/sluice/internal/platform/config"
)

//go:embed assets templates
var files embed.FS

// Options say where the console stands, and how people sign in.
type Options struct {
	API grpc.ClientConnInterface
	// URL is the origin at which browsers reach the console.
	URL string
	// CookieKey is a secret that all replicas share.
	CookieKey string
	// Tokens reads who a token speaks for. That only chooses what to show: the API judges every call.
	Tokens auth.Verifier
	// With neither OIDC nor a Sandbox, people sign in by pasting a token.
	OIDC    OIDC
	Sandbox Sandbox
	Log     *slog.Logger
}

// Console serves the screens.
type Console struct {
	options Options
	origin  *url.URL
	cookies jar
	issuer  *issuer

	processes       pb.WorkflowServiceClient
	accounts        pb.AccountServiceClient
	reconciliations pb.ReconciliationServiceClient
	watchers        pb.WatcherServiceClient
	batches         pb.BatchServiceClient
	uploads         pb.FileServiceClient
	clearances      pb.ClearanceServiceClient
	webhooks        pb.WebhookServiceClient
	limits          pb.LimitServiceClient
	audit           pb.AuditServiceClient
}

// New fails if the options are unsafe, or the issuer cannot be reached.
func New(ctx context.Context, o Options) (*Console, error) {
	origin, err := url.Parse(o.URL)
	if err != nil || origin.Host == "" || origin.Path != "" && origin.Path != "/" {
		return nil, fmt.Errorf("the console's URL is %q, and must be an origin such as https://pay.example.com", o.URL)
	}
	if local := config.IsLoopback(origin.Hostname()); origin.Scheme != "https" && (!local || origin.Scheme != "http") {
		return nil, errors.New("the console's URL must be https, unless it is on loopback")
	} else if !local && o.Sandbox.Secret != "" {
		return nil, errors.New("a sandbox's console lets anyone in, so it stays on loopback")
	}
	c := &Console{
		options: o, origin: origin,
		processes: pb.NewWorkflowServiceClient(o.API), accounts: pb.NewAccountServiceClient(o.API),
		reconciliations: pb.NewReconciliationServiceClient(o.API), watchers: pb.NewWatcherServiceClient(o.API),
		batches: pb.NewBatchServiceClient(o.API), uploads: pb.NewFileServiceClient(o.API),
		clearances: pb.NewClearanceServiceClient(o.API), webhooks: pb.NewWebhookServiceClient(o.API),
		limits: pb.NewLimitServiceClient(o.API), audit: pb.NewAuditServiceClient(o.API),
	}
	if c.cookies, err = newJar(o.CookieKey, origin); err != nil {
		return nil, err
	}
	if o.OIDC.Issuer != "" {
		if c.issuer, err = discover(ctx, o.OIDC, origin.JoinPath("/sign-in/callback").String()); err != nil {
			return nil, fmt.Errorf("the OIDC issuer: %w", err)
		}
	}
	return c, nil
}

// pages are those of one area, by their routes.
type pages map[string]page

// areas are what needs a sign-in.
func areas() []pages { return []pages{listPages(), formPages(), processPages(), settingsPages()} }

func (c *Console) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.Handle("GET /assets/{file}", http.FileServerFS(files))
	mux.Handle("/", c.handler(func(*visit) error { return errNoPage }))
	for pattern, serve := range signInPages() {
		mux.Handle(pattern, c.handler(serve))
	}
	for _, area := range areas() {
		for pattern, serve := range area {
			mux.Handle(pattern, c.handler(signedIn(serve)))
		}
	}
	return c.guard(http.NewCrossOriginProtection().Handler(mux))
}

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func (c *Console) guard(next http.Handler) http.Handler {
	local := config.IsLoopback(c.origin.Hostname())
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("Cache-Control", "no-store")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		if c.origin.Scheme == "https" {
			h.Set("Strict-Transport-Security", "max-age=31536000")
		}
		// Any site can point a name of its own at 127.0.0.1, and would then be our origin.
		if local && !config.IsLoopback((&url.URL{Host: r.Host}).Hostname()) {
			http.Error(w, "This console answers only at "+c.origin.String(), http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// Serve runs until ctx ends. A request that is cut off then is safe to send again.
func (c *Console) Serve(ctx context.Context, listener net.Listener) error {
	web := &http.Server{Handler: c.routes(), ReadHeaderTimeout: 10 * time.Second, ReadTimeout: uploadTime, IdleTimeout: 2 * time.Minute}
	defer context.AfterFunc(ctx, func() { _ = web.Close() })()
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
