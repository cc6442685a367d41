package server

import (
	"context"
	"net"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/peer"
)

const (
	// idleFor is how long a gRPC connection stays with no call under way. Clients connect again by themselves.
	idleFor = 30 * time.Second
	// strangerFor is how long one stays without a valid token, whatever calls it keeps open.
	// It is the longer, so that a client that is only idle is told in good order.
	strangerFor = 45 * time.Second
)

func connectionLimits() []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.ConnectionTimeout(10 * time.Second),
		// Pings find a client that vanished in mid-call.
		grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionIdle: idleFor, Time: time.Minute}),
		// By default, a client that pings more often than every five minutes is thrown out.
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
	}
}

// doorman closes each connection that shows no valid token in time.
type doorman struct {
	net.Listener
}

func (d doorman) Accept() (net.Conn, error) {
	conn, err := d.Listener.Accept()
	if err != nil {
		return nil, err
	}
	v := &visitor{Addr: conn.RemoteAddr()}
	v.timer = time.AfterFunc(strangerFor, func() {
		if !v.known.Load() {
			_ = conn.Close()
		}
	})
	return visit{Conn: conn, visitor: v}, nil
}

type visit struct {
	net.Conn
	visitor *visitor
}

func (v visit) RemoteAddr() net.Addr { return v.visitor }

func (v visit) Close() error {
	v.visitor.timer.Stop()
	return v.Conn.Close()
}

// visitor is a connection's address, which is all that gRPC lets a call know of its connection.
type visitor struct {
	net.Addr
	timer *time.Timer
	known atomic.Bool
}

func visitorOf(ctx context.Context) (*visitor, bool) {
	from, ok := peer.FromContext(ctx)
	if !ok {
		return nil, false
	}
	v, ok := from.Addr.(*visitor)
	return v, ok
}

// welcome lets a call's connection stay, since it has shown a valid token.
func welcome(ctx context.Context) {
	if v, ok := visitorOf(ctx); ok {
		v.known.Store(true)
	}
}

// prolong gives a call's connection its time anew. A load balancer's health checks carry no token.
func prolong(ctx context.Context) {
	if v, ok := visitorOf(ctx); ok {
		v.timer.Reset(strangerFor)
	}
}
