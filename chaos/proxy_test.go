package chaos

import (
	"net"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// link is a loopback TCP proxy whose connections can be cut and delayed.
type link struct {
	net.Listener
	pumps sync.WaitGroup

	mu     sync.Mutex
	target string
	open   map[net.Conn]bool
	down   bool
	lag    time.Duration
	// tripwire, if set, is asked before anything is passed on, and drops that connection by saying yes.
	tripwire func() bool
}

func newLink(t testing.TB, target string) *link {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	l := &link{Listener: listener, target: target, open: map[net.Conn]bool{}}
	l.pumps.Go(func() {
		for near, err := l.Accept(); err == nil; near, err = l.Accept() {
			l.pumps.Go(func() { l.carry(near) })
		}
	})
	t.Cleanup(func() {
		_ = l.Close()
		l.sever()
		l.pumps.Wait()
	})
	return l
}

func (l *link) addr() string { return l.Addr().String() }

func (l *link) locked(do func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	do()
}

// aim follows a program that has come back on another port.
func (l *link) aim(target string) { l.locked(func() { l.target = target }) }

func (l *link) carry(near net.Conn) {
	defer near.Close()
	var target string
	var down bool
	l.locked(func() { target, down, l.open[near] = l.target, l.down, true })
	defer l.locked(func() { delete(l.open, near) })
	if down {
		return
	}
	far, err := net.Dial("tcp", target) //nolint:noctx // loopback answers at once
	if err != nil {
		return
	}
	l.pumps.Go(func() { l.pump(far, near) })
	l.pump(near, far)
}

func (l *link) pump(dst, src net.Conn) {
	defer dst.Close()
	for buffer := make([]byte, 32<<10); ; {
		n, err := src.Read(buffer)
		if err != nil {
			return
		}
		var lag time.Duration
		var trips func() bool
		l.locked(func() { lag, trips = l.lag, l.tripwire })
		if time.Sleep(lag); trips != nil && trips() {
			return
		}
		if _, err := dst.Write(buffer[:n]); err != nil {
			return
		}
	}
}

func (l *link) sever() {
	l.locked(func() {
		l.down = true
		for conn := range l.open {
			_ = conn.Close()
		}
	})
}

// cut drops every connection, and takes no new one for a while.
func (l *link) cut(lasting time.Duration) {
	l.sever()
	time.Sleep(lasting)
	l.locked(func() { l.down = false })
}

// delay holds back all that is read for a while, in both directions.
func (l *link) delay(lag, lasting time.Duration) {
	l.locked(func() { l.lag = lag })
	time.Sleep(lasting)
	l.locked(func() { l.lag = 0 })
}
