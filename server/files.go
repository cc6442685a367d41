package server

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/encoding/protojson"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/upload"
	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	uploadTimeout = 30 * time.Minute
	// uploadsAtOnce bounds how far an org can pass its allowance, which counts only whole files. Others wait their turn.
	uploadsAtOnce = 4
)

// UploadFile stores a file. A stream passes no interceptor, so it asks for its own checks.
func (s *Server) UploadFile(stream pb.FileService_UploadFileServer) error {
	res, err := s.receive(stream)
	if err != nil {
		return s.translate(stream.Context(), err)
	}
	return stream.SendAndClose(res)
}

func (s *Server) receive(stream pb.FileService_UploadFileServer) (*pb.UploadFileResponse, error) {
	ctx := stream.Context()
	caller, err := s.identify(ctx, authorizationOf(ctx), s.writes)
	if err != nil {
		return nil, err
	}
	first, err := stream.Recv()
	if ignore(err, io.EOF) != nil {
		return nil, err
	}
	file := io.MultiReader(bytes.NewReader(first.GetChunk()), chunksOf(stream.Recv))
	return s.storeFile(ctx, caller, process.Org(first.GetOrg()), 0, file)
}

// UploadStatement is UploadFile for the org "platform".
func (s *Server) UploadStatement(stream pb.ReconciliationService_UploadStatementServer) error {
	ctx := stream.Context()
	caller, err := s.identify(ctx, authorizationOf(ctx), s.writes)
	if err != nil {
		return s.translate(ctx, err)
	}
	res, err := s.storeStatement(ctx, caller, 0, chunksOf(stream.Recv))
	if err != nil {
		return s.translate(ctx, err)
	}
	return stream.SendAndClose(&pb.UploadStatementResponse{File: res.GetFile(), Size: res.GetSize()})
}

func chunksOf[R interface{ GetChunk() []byte }](receive func() (R, error)) *store.ChunkReader {
	return &store.ChunkReader{Next: func() ([]byte, error) {
		req, err := receive()
		return req.GetChunk(), err
	}}
}

// serveUpload takes the file itself as the body. The route for statements names no org.
func (s *Server) serveUpload(w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(uploadTimeout))
	var res *pb.UploadFileResponse
	caller, err := s.identify(ctx, r.Header.Get("Authorization"), s.writes)
	if org := process.Org(r.PathValue("org")); err == nil && org == "" {
		res, err = s.storeStatement(ctx, caller, r.ContentLength, r.Body)
	} else if err == nil {
		res, err = s.storeFile(ctx, caller, org, r.ContentLength, r.Body)
	}
	if err != nil {
		writeError(w, s.translate(ctx, err))
		return
	}
	body, _ := protojson.Marshal(res) // a hash and a number always marshal
	writeJSON(w, http.StatusOK, append(body, '\n'))
}

func (s *Server) storeStatement(ctx context.Context, caller process.Caller, declared int64, file io.Reader) (*pb.UploadFileResponse, error) {
	if !caller.Is(process.Operator) {
		return nil, fail(codes.PermissionDenied, roleRequired, "uploading a statement takes the role operator")
	}
	return s.storeFile(ctx, caller, process.Platform, declared, file)
}

func (s *Server) storeFile(ctx context.Context, caller process.Caller, org process.Org, declared int64, file io.Reader) (*pb.UploadFileResponse, error) {
	role := upload.Role(org)
	switch err := process.CheckName(string(org)); {
	case err != nil:
		return nil, process.Invalid("org", "%s", err)
	case !caller.Sees(org):
		return nil, store.ErrNotFound
	case !caller.Is(role):
		return nil, fail(codes.PermissionDenied, roleRequired, "uploading a file to org %s takes the role %s", org, role)
	case declared > upload.Limit:
		return nil, overLimit(upload.Limit)
	}
	ctx, cancel := context.WithTimeout(ctx, uploadTimeout)
	defer cancel()
	known, _ := s.uploading.LoadOrStore(org, make(chan struct{}, uploadsAtOnce))
	turns, _ := known.(chan struct{})
	select {
	case turns <- struct{}{}:
		defer func() { <-turns }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	hash, size, err := s.db.Upload(ctx, org, caller.Person(), http.MaxBytesReader(nil, io.NopCloser(file), upload.Limit), time.Now())
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, overLimit(upload.Limit)
	} else if errors.Is(err, store.ErrSpareFiles) {
		return nil, fail(codes.ResourceExhausted, tooManyFiles, "%s", err)
	}
	return &pb.UploadFileResponse{File: string(hash), Size: size}, err
}
