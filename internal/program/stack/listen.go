package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"syscall"

	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/port"
)

const (
	anyPort        = "127.0.0.1:0"
	defaultConsole = "127.0.0.1:8482"
)

// listen binds a loopback address. If it is the default and is taken, a free port will do.
func listen(ctx context.Context, address, defaultAddress string) (net.Listener, error) {
	host, number, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("%q is not an address such as 127.0.0.1:8480", address)
	}
	host = cmp.Or(host, "127.0.0.1")
	if !config.IsLoopback(host) {
		return nil, fmt.Errorf("%s is not a loopback address: `sluice up` serves this machine, and `sluice server` a network", address)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, number))
	if errors.Is(err, syscall.EADDRINUSE) && address == defaultAddress {
		return listen(ctx, anyPort, "")
	}
	return listener, err
}

// listeners are bound before anything starts, so that each part knows the others' addresses.
type listeners struct {
	grpc, http, console, sandbox net.Listener
	// The children listen for themselves.
	engine, workerMetrics string
}

func (l *listeners) open(ctx context.Context, asked config.Listen, console string) (err error) {
	defaults := config.Default().Listen
	if l.grpc, err = listen(ctx, asked.GRPC, defaults.GRPC); err != nil {
		return err
	}
	if l.http, err = listen(ctx, asked.HTTP, defaults.HTTP); err != nil {
		return err
	}
	if l.console, err = listen(ctx, cmp.Or(console, defaultConsole), defaultConsole); err != nil {
		return err
	}
	if l.sandbox, err = listen(ctx, anyPort, ""); err != nil {
		return err
	}
	if l.engine, err = port.Reserve(ctx); err != nil {
		return err
	}
	l.workerMetrics, err = port.Reserve(ctx)
	return err
}

func (l *listeners) close() {
	for _, listener := range []net.Listener{l.grpc, l.http, l.console, l.sandbox} {
		if listener != nil {
			_ = listener.Close()
		}
	}
}
