// Package port finds loopback addresses for other processes to listen on.
package port

import (
	"context"
	"errors"
	"net"
)

// Reserve returns a free address that the kernel will give to nobody else for a minute. Merely closing
// a listener would let another program's next connection take its port.
func Reserve(ctx context.Context) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()
	client, err := new(net.Dialer).DialContext(ctx, "tcp", listener.Addr().String())
	if err != nil {
		return "", err
	}
	server, err := listener.Accept()
	if err != nil {
		return "", errors.Join(err, client.Close())
	}
	// The side that closes first lingers in TIME_WAIT, which does not stop a new listener.
	return listener.Addr().String(), errors.Join(server.Close(), client.Close())
}
