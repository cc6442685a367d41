package server

import (
	"context"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// GetTranscript reads a watcher run's messages.
func (s *Server) GetTranscript(ctx context.Context, req *pb.GetTranscriptRequest) (*pb.GetTranscriptResponse, error) {
	record, err := s.visibleRecord(ctx, req.GetOrg(), req.GetId())
	if err != nil {
		return nil, err
	}
	if record.GetWatcher() == nil {
		return nil, process.Invalid("id", "is a %s, and only a watcher run has a transcript", process.TraitsOf(record.Status).Word)
	}
	// Only a run's first workflow talks.
	record.Recoveries = 0
	messages, err := s.db.Transcript(ctx, process.WorkflowID(record.Status))
	return &pb.GetTranscriptResponse{Messages: messages}, err
}
