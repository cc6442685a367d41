package console

import (
	"io"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/bounded"
	"github.com/sluice-gateway/sluice/internal/statement"
)

const maxUploadBytes = bounded.StatementBytes + maxFormBytes

// buildReconciliation reads the form as it arrives, so that a statement is never held here.
func buildReconciliation(v *visit, req *pb.StartRequest) error {
	unreadable := status.Error(codes.InvalidArgument, "the upload broke off, or is too large")
	parts, err := v.r.MultipartReader()
	if err != nil {
		return unreadable
	}
	r := &pb.Reconciliation{}
	for {
		part, err := parts.NextPart()
		switch {
		case err == io.EOF: //nolint:errorlint // a wrapped EOF is a form that was cut short
			r.Options = &pb.ReadOptions{Currency: v.typed("currency"), DateOrder: v.typed("dateOrder")}
			req.Process = &pb.StartRequest_Reconciliation{Reconciliation: r}
			return nil
		case err != nil:
			return unreadable
		case part.FileName() != "":
			r.Name = part.FileName()
			if r.File, err = v.upload(part); err != nil {
				return err
			}
		default:
			value, err := io.ReadAll(io.LimitReader(part, 1<<10))
			if err != nil || len(v.r.PostForm) > 20 {
				return unreadable
			}
			v.r.PostForm.Set(part.FormName(), string(value))
			v.r.Form.Set(part.FormName(), string(value))
		}
	}
}

func (v *visit) upload(file io.Reader) (hash string, err error) {
	stream, err := v.reconciliations.UploadStatement(v.ctx)
	if err != nil {
		return "", err
	}
	hash, err = statement.Upload(stream, file)
	if _, fromServer := status.FromError(err); !fromServer {
		err = status.Error(codes.InvalidArgument, "the file broke off, or is too large")
	}
	return hash, err
}
