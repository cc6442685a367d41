package main

import (
	"errors"
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/sluice-gateway/sluice/internal/config"
	"github.com/sluice-gateway/sluice/internal/stack"
	"github.com/sluice-gateway/sluice/server"
	"github.com/sluice-gateway/sluice/worker"
)

// configured makes a command that cannot run without a config file.
func configured(use, short string, run func(*cobra.Command, config.Config) error) *cobra.Command {
	var file string
	cmd := &cobra.Command{
		Use: use + " --config FILE", Short: short, Args: cobra.NoArgs, DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if file == "" {
				return errors.New("--config is required: only `sluice up` runs without one")
			}
			c, err := config.Load(file)
			if err != nil {
				return err
			}
			return run(cmd, c)
		},
	}
	cmd.Flags().StringVar(&file, "config", "", "the config `file`")
	return cmd
}

func serverCommand() *cobra.Command {
	return configured("server", "Serve gRPC, JSON and partner callbacks", func(cmd *cobra.Command, c config.Config) error {
		ctx := cmd.Context()
		api, err := server.Open(ctx, c, newLogger())
		if err != nil {
			return err
		}
		defer api.Close()
		grpcListener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.Listen.GRPC)
		if err != nil {
			return err
		}
		httpListener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.Listen.HTTP)
		if err != nil {
			return errors.Join(err, grpcListener.Close())
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Serving gRPC on %s and JSON on %s\n", grpcListener.Addr(), httpListener.Addr())
		return api.Serve(ctx, grpcListener, httpListener)
	})
}

func workerCommand() *cobra.Command {
	var supervised bool
	cmd := configured("worker", "Run the processes", func(cmd *cobra.Command, c config.Config) error {
		if supervised {
			stack.ExitWithParent()
		}
		return worker.Run(cmd.Context(), c, newLogger(), func() { fmt.Fprintln(cmd.OutOrStdout(), "The worker is taking tasks") })
	})
	cmd.Flags().BoolVar(&supervised, "supervised", false, "exit when standard input closes")
	cmd.Flags().Lookup("supervised").Hidden = true
	return cmd
}
