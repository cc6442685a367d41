package sshd

import (
	"context"
	"io"
	"net"
)

// Tap sees the size of each piece before it passes, and cuts the connection by returning false.
// One that blocks makes the connection hang. It is called from several goroutines.
type Tap func(toServer bool, bytes int) (pass bool)

// SetTap takes effect on all connections at once. Nil lets everything pass.
func (s *Server) SetTap(tap Tap) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tap = tap
}

// Cut ends the connections that are open.
func (s *Server) Cut() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for wire := range s.wires {
		_ = wire.Close()
	}
}

// SetDown begins or ends an outage, in which every connection is cut.
func (s *Server) SetDown(down bool) {
	s.mu.Lock()
	s.down = down
	s.mu.Unlock()
	if down {
		s.Cut()
	}
}

func (s *Server) accept(ctx context.Context) {
	for {
		wire, err := s.listener.Accept()
		if err != nil {
			return
		}
		s.mu.Lock()
		if s.down {
			_ = wire.Close()
		} else {
			s.wires[wire] = true
			s.running.Go(func() { s.serve(ctx, wire) })
		}
		s.mu.Unlock()
	}
}

func (s *Server) serve(ctx context.Context, wire net.Conn) {
	defer func() {
		_ = wire.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.wires, wire)
	}()
	cmd := s.command(ctx, "-i")
	to, errTo := cmd.StdinPipe()
	from, errFrom := cmd.StdoutPipe()
	if errTo != nil || errFrom != nil || cmd.Start() != nil {
		return
	}
	cut := func() { _, _, _ = wire.Close(), to.Close(), from.Close() }
	s.running.Go(func() { s.pass(to, wire, true); cut() })
	s.pass(wire, from, false)
	cut()
	_ = cmd.Wait() // sshd ends with an error when it is cut
}

func (s *Server) pass(to io.Writer, from io.Reader, toServer bool) {
	piece := make([]byte, 16<<10)
	for {
		n, err := from.Read(piece)
		s.mu.Lock()
		tap := s.tap
		s.mu.Unlock()
		if err != nil || tap != nil && !tap(toServer, n) {
			return
		}
		if _, err := to.Write(piece[:n]); err != nil {
			return
		}
	}
}
