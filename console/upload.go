package console

import (
	"io"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/sluice-gateway/sluice/internal/platform/upload"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/protoform"
)

// readUploads reads the form as it arrives, so that a file is never held here. It returns what the files fill in.
func (v *visit) readUploads(s starter) (typed []protoform.Typed, err error) {
	unreadable := status.Error(codes.InvalidArgument, "the upload broke off, or is too large")
	parts, err := v.r.MultipartReader()
	if err != nil {
		return nil, unreadable
	}
	for {
		part, err := parts.NextPart()
		switch {
		case err == io.EOF: // a wrapped EOF is a form that was cut short
			return typed, nil
		case err != nil:
			return nil, unreadable
		case part.FileName() != "":
			i := slices.IndexFunc(s.Fields, func(f process.Field) bool { return f.Type == process.File && f.Path == part.FormName() })
			if i < 0 {
				return nil, unreadable
			}
			hash, err := v.upload(part)
			if err != nil {
				return nil, err
			}
			typed = append(typed, protoform.Uploaded(s.Fields[i], hash, part.FileName())...)
		default:
			value, err := io.ReadAll(io.LimitReader(part, 1<<10))
			if err != nil || len(v.r.PostForm) > 20 {
				return nil, unreadable
			}
			v.r.PostForm.Set(part.FormName(), string(value))
			v.r.Form.Set(part.FormName(), string(value))
		}
	}
}

func (v *visit) upload(file io.Reader) (hash string, err error) {
	hash, err = upload.Send(v.ctx, v.uploads, v.Caller.Org, file)
	if _, fromServer := status.FromError(err); !fromServer {
		err = status.Error(codes.InvalidArgument, "the file broke off, or is too large")
	}
	return hash, err
}
