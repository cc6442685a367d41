package server

import (
	"errors"
	"net/http"
	"net/url"

	"google.golang.org/grpc/metadata"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/export"
	"github.com/sluice-gateway/sluice/internal/process"
)

// servePayments takes List's query, and pages through the gRPC server, which checks the caller.
func (routes strictRoutes) servePayments(api pb.WorkflowServiceClient) http.HandlerFunc {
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
		if file := export.NewDownload(w, "payments.csv"); err == nil {
			err = file.End(export.Payments(ctx, file, api, req))
		}
		if problems, bad := errors.AsType[process.Problems](err); bad {
			writeError(w, invalid(problems))
		} else if err != nil {
			gatewayError(ctx, nil, nil, w, r, err)
		}
	}
}
