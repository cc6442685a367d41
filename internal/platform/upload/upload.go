// Package upload says how large a file may be, and sends one to a server.
package upload

import (
	"context"
	"io"

	"google.golang.org/grpc"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Limit is the most bytes that a file may have, which gives each of a million rows over a thousand.
const Limit = bounded.StatementBytes

const chunkBytes = 256 << 10

// Role is who uploads to an org. Platform's files are statements, and a customer's are rows.
func Role(org process.Org) process.Role {
	if org == process.Platform {
		return process.Operator
	}
	return process.Maker
}

// Send stores a file for an org, and returns its hash. An error of the file is returned as it is.
func Send(ctx context.Context, api pb.FileServiceClient, org process.Org, file io.Reader) (hash string, err error) {
	res, err := send(ctx, api.UploadFile, file, func(chunk []byte) *pb.UploadFileRequest { return &pb.UploadFileRequest{Org: string(org), Chunk: chunk} })
	return res.GetFile(), err
}

// SendStatement is Send for a bank's statement.
func SendStatement(ctx context.Context, api pb.ReconciliationServiceClient, file io.Reader) (hash string, err error) {
	res, err := send(ctx, api.UploadStatement, file, func(chunk []byte) *pb.UploadStatementRequest { return &pb.UploadStatementRequest{Chunk: chunk} })
	return res.GetFile(), err
}

type opener[Req, Res any] = func(context.Context, ...grpc.CallOption) (grpc.ClientStreamingClient[Req, Res], error)

func send[Req, Res any](ctx context.Context, open opener[Req, Res], file io.Reader, wrap func(chunk []byte) *Req) (*Res, error) {
	// A stream that is cancelled stores nothing.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := open(ctx)
	if err != nil {
		return nil, err
	}
	for {
		chunk, err := io.ReadAll(io.LimitReader(file, chunkBytes))
		if err != nil {
			return nil, err
		}
		// If the server has refused, CloseAndRecv says why.
		if stream.Send(wrap(chunk)) != nil || len(chunk) < chunkBytes {
			return stream.CloseAndRecv()
		}
	}
}
