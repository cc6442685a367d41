package server

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"

	"google.golang.org/grpc/metadata"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/export"
	"github.com/sluice-gateway/sluice/internal/process"
)

// download answers with a file. write pages through the gRPC server, which checks the caller.
func download(name string, write func(context.Context, io.Writer, *http.Request) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx := metadata.AppendToOutgoingContext(r.Context(), "authorization", r.Header.Get("Authorization"))
		file := export.NewDownload(w, name)
		err := file.End(write(ctx, file, r))
		if problems, bad := errors.AsType[process.Problems](err); bad {
			writeError(w, invalid(problems))
		} else if err != nil {
			gatewayError(ctx, nil, nil, w, r, err)
		}
	}
}

// serveListed answers List's query with a file.
func (routes strictRoutes) serveListed(name string, write func(context.Context, io.Writer, *pb.ListRequest) error) http.HandlerFunc {
	list := routes["GET /v1/orgs/{org=*}/workflows"]
	return download(name, func(ctx context.Context, out io.Writer, r *http.Request) error {
		req := &pb.ListRequest{Org: r.PathValue("org")}
		var problems process.Problems
		problems.Check("org", process.CheckName(req.GetOrg()))
		if values, err := url.ParseQuery(r.URL.RawQuery); problems.Check("query", err) {
			checkQuery(list, req.ProtoReflect(), values, &problems)
		}
		if len(problems) > 0 {
			return problems
		}
		return write(ctx, out, req)
	})
}

func (routes strictRoutes) servePayments(api pb.WorkflowServiceClient) http.HandlerFunc {
	return routes.serveListed("payments.csv", func(ctx context.Context, out io.Writer, req *pb.ListRequest) error {
		return export.Payments(ctx, out, api, req)
	})
}

func serveTrail(trail export.Trail) http.HandlerFunc {
	return download("trail.csv", func(ctx context.Context, out io.Writer, r *http.Request) error {
		return trail.OfOne(ctx, out, r.PathValue("org"), r.PathValue("id"))
	})
}
