package server

import (
	"net/http"

	"google.golang.org/grpc/metadata"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/export"
)

// serveItems pages through the gRPC server, which checks the caller.
func serveItems(api pb.BatchServiceClient) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx := metadata.AppendToOutgoingContext(r.Context(), "authorization", r.Header.Get("Authorization"))
		file := export.NewDownload(w, "items.csv")
		if err := file.End(export.Items(ctx, file, api, &pb.ListItemsRequest{Org: r.PathValue("org"), Id: r.PathValue("id")})); err != nil {
			gatewayError(ctx, nil, nil, w, r, err)
		}
	}
}
