package server

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Ready reports whether calls can be served right now. They need no worker.
func (s *Server) Ready(ctx context.Context) error {
	if !s.serving.Load() {
		return fail(codes.Unavailable, stopping, "the server is starting or stopping")
	}
	ctx, cancel := context.WithTimeout(ctx, process.EngineTimeout)
	defer cancel()
	return errors.Join(s.db.Ping(ctx), s.temporal.Ping(ctx))
}

type health struct {
	grpc_health_v1.UnimplementedHealthServer
	server *Server
}

// Check asks the database and the engine each time.
func (h health) Check(ctx context.Context, req *grpc_health_v1.HealthCheckRequest) (*grpc_health_v1.HealthCheckResponse, error) {
	services := []string{"", pb.WorkflowService_ServiceDesc.ServiceName, pb.AccountService_ServiceDesc.ServiceName}
	if !slices.Contains(services, req.GetService()) {
		return nil, store.ErrNotFound
	}
	res := &grpc_health_v1.HealthCheckResponse{Status: grpc_health_v1.HealthCheckResponse_NOT_SERVING}
	if h.server.Ready(ctx) == nil {
		res.Status = grpc_health_v1.HealthCheckResponse_SERVING
	}
	return res, nil
}

func (s *Server) serveReady(w http.ResponseWriter, r *http.Request) {
	if err := s.Ready(r.Context()); err != nil {
		writeError(w, s.translate(r.Context(), err))
		return
	}
	serveAlive(w, r)
}

func serveAlive(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, []byte(`{"status":"ok"}`))
}
