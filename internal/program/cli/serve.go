package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/progress"
	"github.com/sluice-gateway/sluice/internal/platform/telemetry"
	"github.com/sluice-gateway/sluice/internal/program/stack"
	"github.com/sluice-gateway/sluice/server"
	"github.com/sluice-gateway/sluice/worker"
)

// daemon is a long-running command that cannot do without a config file.
type daemon struct {
	*cobra.Command
	config    config.Config
	telemetry *telemetry.Telemetry

	file, metricsAddr string
}

func newDaemon(name, short string, run func(context.Context, *daemon) error) *daemon {
	d := &daemon{}
	d.Command = &cobra.Command{
		Use: name + " --config FILE", Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if d.file == "" {
				return errors.New("--config is required: only `sluice up` runs without one")
			}
			if d.config, err = config.Load(d.file); err != nil {
				return err
			}
			if d.telemetry, err = telemetry.New(cmd.Context(), "sluice-"+name); err != nil {
				return err
			}
			defer d.telemetry.Close()
			return run(cmd.Context(), d)
		},
	}
	d.Flags().StringVar(&d.file, "config", "", "the config `file`")
	d.Flags().StringVar(&d.metricsAddr, "metrics-addr", "", "an `address` for /metrics, /healthz and /readyz, without authentication")
	return d
}

// serveMetrics goes on through the shutdown, during which /readyz says no.
func (d *daemon) serveMetrics(ctx context.Context, ready func(context.Context) error) error {
	if d.metricsAddr == "" {
		return nil
	}
	_, err := d.telemetry.Serve(context.WithoutCancel(ctx), d.metricsAddr, ready)
	return err
}

func serverCommand() *cobra.Command {
	var grpcAddr, httpAddr string
	d := newDaemon("server", "Serve gRPC, JSON and partner callbacks", func(ctx context.Context, d *daemon) error {
		listen := &d.config.Listen
		listen.GRPC, listen.HTTP = cmp.Or(grpcAddr, listen.GRPC), cmp.Or(httpAddr, listen.HTTP)
		starting := progress.Begin(ctx, startingLabel)
		api, err := server.Open(ctx, d.config, d.telemetry)
		starting.End()
		if err != nil {
			return err
		}
		defer api.Close()
		if err := d.serveMetrics(ctx, api.Ready); err != nil {
			return err
		}
		grpcListener, err := new(net.ListenConfig).Listen(ctx, "tcp", listen.GRPC)
		if err != nil {
			return err
		}
		httpListener, err := new(net.ListenConfig).Listen(ctx, "tcp", listen.HTTP)
		if err != nil {
			return errors.Join(err, grpcListener.Close())
		}
		fmt.Fprintf(d.OutOrStdout(), "Serving gRPC on %s and JSON on %s\n", grpcListener.Addr(), httpListener.Addr())
		return api.Serve(ctx, grpcListener, httpListener)
	})
	d.Flags().StringVar(&grpcAddr, "grpc-addr", "", "an `address` in place of the config's listen.grpc")
	d.Flags().StringVar(&httpAddr, "http-addr", "", "an `address` in place of the config's listen.http")
	return d.Command
}

func workerCommand() *cobra.Command {
	var supervised bool
	d := newDaemon("worker", "Run the processes", func(ctx context.Context, d *daemon) error {
		starting := progress.Begin(ctx, startingLabel)
		if supervised {
			// sluice up tells of the start.
			starting.End()
			stack.ExitWithParent()
		}
		w, err := worker.Open(ctx, d.config, d.telemetry)
		starting.End()
		if err != nil {
			return err
		}
		defer w.Close()
		if err := d.serveMetrics(ctx, w.Ready); err != nil {
			return err
		}
		return w.Run(ctx, func() { fmt.Fprintln(d.OutOrStdout(), "The worker is taking tasks") })
	})
	d.Flags().BoolVar(&supervised, "supervised", false, "exit when standard input closes")
	d.Flags().Lookup("supervised").Hidden = true
	return d.Command
}
