package console

import (
	"cmp"
	"io"
	"maps"
	"net/url"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/sluice-gateway/sluice/internal/platform/upload"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/protoform"
)

// readUploads reads the form as it arrives, so that a file is never held here. A file becomes its hash and its name in
// PostForm. If one is refused, the fields after it are still read.
func (v *visit) readUploads(s starter) (refusal error) {
	unreadable := status.Error(codes.InvalidArgument, "the upload broke off, or is too large")
	parts, err := v.r.MultipartReader()
	if err != nil {
		// The review's form has no file.
		return nil
	}
	// What was chosen now replaces a file that was kept.
	uploaded := url.Values{}
	defer func() { maps.Copy(v.r.PostForm, uploaded) }()
	for room := maxFormBytes; ; {
		part, err := parts.NextPart()
		switch {
		case err == io.EOF: // a wrapped EOF is a form that was cut short
			return refusal
		case err != nil:
			return cmp.Or(refusal, unreadable)
		case part.FileName() != "":
			if !slices.ContainsFunc(s.Fields, func(f process.Field) bool { return f.Type == process.File && f.Path == part.FormName() }) {
				return unreadable
			}
			hash, err := v.upload(part)
			uploaded.Set(part.FormName(), hash)
			uploaded.Set(fileNameOf(part.FormName()), part.FileName())
			refusal = cmp.Or(refusal, err)
		default:
			value, err := io.ReadAll(io.LimitReader(part, int64(room)))
			if room -= len(part.FormName()) + len(value) + 1; err != nil || room < 0 {
				return unreadable
			}
			if len(value) > 0 {
				v.r.PostForm.Set(part.FormName(), string(value))
			}
		}
	}
}

func fileNameOf(path string) string { return protoform.Sibling(path, "name") }

// NameField is where the name of a file goes.
func (f field) NameField() string { return fileNameOf(f.Name) }

func (v *visit) upload(file io.Reader) (hash string, err error) {
	if v.Caller.Org == process.Platform {
		hash, err = upload.SendStatement(v.ctx, v.reconciliations, file)
	} else {
		hash, err = upload.Send(v.ctx, v.uploads, v.Caller.Org, file)
	}
	if _, fromServer := status.FromError(err); !fromServer {
		err = status.Error(codes.InvalidArgument, "the file broke off, or is too large")
	}
	return hash, err
}
