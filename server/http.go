package server

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/rs/cors"
	"go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/export"
	"github.com/sluice-gateway/sluice/internal/platform/openapi"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/protoform"
)

func (s *Server) routes(ctx context.Context, loop *grpc.ClientConn) (http.Handler, error) {
	strict, err := newStrictRoutes()
	if err != nil {
		return nil, err
	}
	gateway := runtime.NewServeMux(
		runtime.WithMarshalerOption(runtime.MIMEWildcard,
			&runtime.JSONPb{MarshalOptions: protojson.MarshalOptions{EmitDefaultValues: true, Resolver: protoform.Types}}),
		runtime.WithMiddlewares(strict.guard),
		runtime.WithErrorHandler(gatewayError),
		runtime.WithRoutingErrorHandler(routingError),
		// Otherwise a POST with curl's default content type is taken for a GET of the same path.
		runtime.WithDisablePathLengthFallback(),
		runtime.WithIncomingHeaderMatcher(func(name string) (string, bool) {
			return name, name == "Traceparent" || name == "Tracestate"
		}),
		runtime.WithOutgoingHeaderMatcher(func(string) (string, bool) { return "", false }),
	)
	if err := errors.Join(
		pb.RegisterWorkflowServiceHandler(ctx, gateway, loop),
		pb.RegisterAccountServiceHandler(ctx, gateway, loop),
		pb.RegisterAuditServiceHandler(ctx, gateway, loop),
		pb.RegisterWebhookServiceHandler(ctx, gateway, loop),
		pb.RegisterLimitServiceHandler(ctx, gateway, loop),
		pb.RegisterWatcherServiceHandler(ctx, gateway, loop),
		pb.RegisterReconciliationServiceHandler(ctx, gateway, loop),
		pb.RegisterBatchServiceHandler(ctx, gateway, loop),
		pb.RegisterClearanceServiceHandler(ctx, gateway, loop),
	); err != nil {
		return nil, err
	}

	// proto/openapi.yaml describes these by hand.
	mux := http.NewServeMux()
	mux.Handle("/", gateway)
	mux.Handle("POST /v1/callbacks/{partner}", otelhttp.NewHandler(http.HandlerFunc(s.serveCallback), "callback"))
	mux.HandleFunc("POST /v1/codec/decode", s.serveDecode)
	mux.HandleFunc("POST /v1/orgs/platform/statements", s.serveUpload)
	mux.HandleFunc("GET /v1/orgs/{org}/workflows/{id}/report.csv", serveReport(pb.NewReconciliationServiceClient(loop)))
	mux.HandleFunc("POST /v1/orgs/{org}/files", s.serveUpload)
	mux.HandleFunc("GET /v1/orgs/{org}/workflows/{id}/items.csv", serveItems(pb.NewBatchServiceClient(loop)))
	mux.HandleFunc("GET /v1/orgs/{org}/accounts/{id}/statement.csv", serveStatement(pb.NewAccountServiceClient(loop), "statement.csv", export.StatementCSV))
	mux.HandleFunc("GET /v1/orgs/{org}/accounts/{id}/statement.xml", serveStatement(pb.NewAccountServiceClient(loop), "statement.xml", export.StatementXML))
	mux.HandleFunc("GET /v1/orgs/{org}/payments.csv", strict.servePayments(pb.NewWorkflowServiceClient(loop)))
	trail := export.Trail{Processes: pb.NewWorkflowServiceClient(loop), Batches: pb.NewBatchServiceClient(loop)}
	mux.HandleFunc("GET /v1/orgs/{org}/trail.csv", strict.serveListed("trail.csv", trail.OfList))
	mux.HandleFunc("GET /v1/orgs/{org}/workflows/{id}/trail.csv", serveTrail(trail))
	mux.HandleFunc("GET /healthz", serveAlive)
	mux.HandleFunc("GET /readyz", s.serveReady)
	mux.HandleFunc("GET /openapi.json", serveOpenAPI)

	return cors.New(cors.Options{
		// An empty AllowedOrigins would allow every origin.
		AllowOriginFunc: func(origin string) bool { return slices.Contains(s.config.Origins, origin) },
		AllowedMethods:  []string{http.MethodGet, http.MethodPost},
		AllowedHeaders:  []string{"Authorization", "Content-Type", "Traceparent", "Tracestate", "X-Namespace"},
		ExposedHeaders:  []string{"Retry-After"},
		MaxAge:          600,
	}).Handler(mux), nil
}

func serveOpenAPI(w http.ResponseWriter, _ *http.Request) {
	document, err := openapi.Document()
	if err != nil {
		writeError(w, fail(codes.Internal, internal, "the OpenAPI document cannot be made: %s", err))
		return
	}
	writeJSON(w, http.StatusOK, document)
}

func readBody(w http.ResponseWriter, r *http.Request, limit int) ([]byte, *apiError) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, int64(limit)))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, overLimit(limit)
	} else if err != nil {
		return nil, invalid(process.Problems{{Field: "body", Text: "was cut short"}})
	}
	return body, nil
}

func gatewayError(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, err error) {
	s := status.Convert(err)
	if len(s.Details()) == 0 {
		s = fail(s.Code(), internal, "the call did not reach the gRPC server").GRPCStatus()
	}
	writeStatus(w, runtime.HTTPStatusFromCode(s.Code()), s)
}

func routingError(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, r *http.Request, code int) {
	writeStatus(w, code, fail(codes.NotFound, noSuchRoute, "there is no route %s %.200s; see /openapi.json", r.Method, r.URL.EscapedPath()).GRPCStatus())
}

func writeError(w http.ResponseWriter, e *apiError) {
	code := runtime.HTTPStatusFromCode(e.code)
	if e.reason == tooLarge {
		code = http.StatusRequestEntityTooLarge
	}
	writeStatus(w, code, e.GRPCStatus())
}

func writeStatus(w http.ResponseWriter, code int, s *status.Status) {
	if code == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	for _, detail := range s.Details() {
		if retry, ok := detail.(*errdetails.RetryInfo); ok {
			w.Header().Set("Retry-After", strconv.FormatInt(retry.GetRetryDelay().GetSeconds(), 10))
		}
	}
	// This fails only on text that is not UTF-8, and the code alone then has to do.
	body, _ := protojson.Marshal(s.Proto())
	writeJSON(w, code, body)
}

func writeJSON(w http.ResponseWriter, code int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_, _ = w.Write(body)
}
