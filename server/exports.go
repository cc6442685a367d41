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

// serveListed answers List's query with a file. write pages through the gRPC server, which checks the caller.
func (routes strictRoutes) serveListed(name string, write func(context.Context, io.Writer, *pb.ListRequest) error) http.HandlerFunc {
	list := routes["GET /v1/orgs/{org=*}/workflows"]
	return func(w http.ResponseWriter, r *http.Request) {
		ctx := metadata.AppendToOutgoingContext(r.Context(), "authorization", r.Header.Get("Authorization"))
		req := &pb.ListRequest{Org: r.PathValue("org")}
		var problems process.Problems
		problems.Check("org", process.CheckName(req.GetOrg()))
		if values, err := url.ParseQuery(r.URL.RawQuery); problems.Check("query", err) {
			checkQuery(list, req.ProtoReflect(), values, &problems)
		}
		err := problems.Err()
		if file := export.NewDownload(w, name); err == nil {
			err = file.End(write(ctx, file, req))
		}
		if problems, bad := errors.AsType[process.Problems](err); bad {
			writeError(w, invalid(problems))
		} else if err != nil {
			gatewayError(ctx, nil, nil, w, r, err)
		}
	}
}

func (routes strictRoutes) servePayments(api pb.WorkflowServiceClient) http.HandlerFunc {
	return routes.serveListed("payments.csv", func(ctx context.Context, out io.Writer, req *pb.ListRequest) error {
		return export.Payments(ctx, out, api, req)
	})
}

func serveTrail(trail export.Trail) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx := metadata.AppendToOutgoingContext(r.Context(), "authorization", r.Header.Get("Authorization"))
		file := export.NewDownload(w, "trail.csv")
		if err := file.End(trail.OfOne(ctx, file, r.PathValue("org"), r.PathValue("id"))); err != nil {
			gatewayError(ctx, nil, nil, w, r, err)
		}
	}
}
