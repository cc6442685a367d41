// Package upload says how large a file may be, and sends one to a server.
package upload

import (
	"context"
	"io"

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
	// A stream that is cancelled stores nothing.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := api.UploadFile(ctx)
	if err != nil {
		return "", err
	}
	for {
		chunk, err := io.ReadAll(io.LimitReader(file, chunkBytes))
		if err != nil {
			return "", err
		}
		// If the server has refused, CloseAndRecv says why.
		if stream.Send(&pb.UploadFileRequest{Org: string(org), Chunk: chunk}) != nil || len(chunk) < chunkBytes {
			res, err := stream.CloseAndRecv()
			return res.GetFile(), err
		}
	}
}
