package server

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/config"
)

// certificate reads its files again every few seconds of use, so that a renewal needs no restart.
type certificate struct {
	files config.TLS
	log   *slog.Logger

	mu      sync.Mutex
	current tls.Certificate
	readAt  time.Time
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.readAt) > 2*time.Second {
		renewed, err := tls.LoadX509KeyPair(c.files.Cert, c.files.Key)
		switch {
		case err == nil:
			c.current = renewed
		case c.readAt.IsZero():
			return nil, fmt.Errorf("listen.tls: %w", err)
		default:
			// The two files are not replaced in one instant.
			c.log.Warn("the certificate could not be read again; the last one stays in use", "error", err)
		}
		c.readAt = time.Now()
	}
	return new(c.current), nil
}

// secure puts TLS on a listener, if the config has a certificate.
func (s *Server) secure(listener net.Listener, protocols ...string) net.Listener {
	if s.certificate == nil {
		return listener
	}
	return tls.NewListener(listener, &tls.Config{GetCertificate: s.certificate.get, NextProtos: protocols, MinVersion: tls.VersionTLS12})
}
