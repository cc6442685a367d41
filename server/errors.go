package server

import (
	"context"
	"errors"
	"fmt"
	"path"
	"runtime/debug"
	"strings"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
)

// reason is an error's ErrorInfo reason. Refused decisions add those of pb.RefusalCause.
type reason string

const (
	invalidRequest      reason = "INVALID_REQUEST"
	tooLarge            reason = "TOO_LARGE"
	unauthenticated     reason = "UNAUTHENTICATED"
	roleRequired        reason = "ROLE_REQUIRED"
	notFound            reason = "NOT_FOUND"
	noSuchRoute         reason = "NO_SUCH_ROUTE"
	idReused            reason = "ID_REUSED"
	noReport            reason = "NO_REPORT"
	rateLimited         reason = "RATE_LIMITED"
	overloaded          reason = "OVERLOADED"
	tooManyDecisions    reason = "TOO_MANY_DECISIONS"
	tooManyFiles        reason = "TOO_MANY_FILES"
	engineUnavailable   reason = "ENGINE_UNAVAILABLE"
	databaseUnavailable reason = "DATABASE_UNAVAILABLE"
	storesDiffer        reason = "STORES_DIFFER"
	recordDamaged       reason = "RECORD_DAMAGED"
	stopping            reason = "STOPPING"
	callerGone          reason = "CALLER_GONE"
	internal            reason = "INTERNAL"
)

// apiError is an error whose words are meant for the caller. No other error's are.
type apiError struct {
	code       codes.Code
	reason     reason
	message    string
	problems   process.Problems
	retryAfter time.Duration
}

func fail(code codes.Code, r reason, format string, args ...any) *apiError {
	return &apiError{code: code, reason: r, message: fmt.Sprintf(format, args...)}
}

func (e *apiError) Error() string { return e.message }

// GRPCStatus is how gRPC and the gateway find the code and the details.
func (e *apiError) GRPCStatus() *status.Status {
	// WithDetails fails only for the code OK.
	s, _ := status.New(e.code, e.message).WithDetails(&errdetails.ErrorInfo{Reason: string(e.reason), Domain: "sluice"})
	if len(e.problems) > 0 {
		bad := &errdetails.BadRequest{}
		for _, p := range e.problems {
			bad.FieldViolations = append(bad.FieldViolations, &errdetails.BadRequest_FieldViolation{Field: p.Field, Description: p.Text})
		}
		s, _ = s.WithDetails(bad)
	}
	if e.retryAfter > 0 {
		s, _ = s.WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(e.retryAfter)})
	}
	return s
}

func invalid(problems process.Problems) *apiError {
	return &apiError{code: codes.InvalidArgument, reason: invalidRequest, message: problems.Error(), problems: problems}
}

func overLimit(limit int) *apiError {
	e := invalid(process.Problems{{Field: "body", Text: fmt.Sprintf("is over the limit of %d bytes", limit)}})
	e.reason = tooLarge
	return e
}

func refused(r *pb.Refusal) *apiError {
	code := codes.FailedPrecondition
	if r.GetCause() == pb.RefusalCause_REFUSAL_CAUSE_OWN_PROCESS {
		code = codes.PermissionDenied
	}
	return fail(code, reason(strings.TrimPrefix(r.GetCause().String(), "REFUSAL_CAUSE_")), "%s", r.GetMessage())
}

// translate is the one place where an error becomes what the caller is told.
func (s *Server) translate(ctx context.Context, err error) *apiError {
	if known, ok := errors.AsType[*apiError](err); ok {
		return known
	}
	if problems, ok := errors.AsType[process.Problems](err); ok {
		return invalid(problems)
	}
	if damage, ok := errors.AsType[*store.DamageError](err); ok {
		s.log.ErrorContext(ctx, "a call met a damaged record", "error", damage)
		return fail(codes.DataLoss, recordDamaged, "%s", damage)
	}
	switch {
	case status.Code(err) == codes.Unimplemented:
		return fail(codes.Unimplemented, noSuchRoute, "there is no such method")
	case errors.Is(err, store.ErrStopped):
		// The cause may name another org's process.
		return fail(codes.Unavailable, storesDiffer, "%s; send the same request again once an operator has run `sluice compare --mend`", store.ErrStopped)
	case errors.Is(err, store.ErrDiskFull):
		return fail(codes.Unavailable, databaseUnavailable, "the database's disk has too little room")
	case errors.Is(err, store.ErrNotFound):
		return fail(codes.NotFound, notFound, "not found")
	case ctx.Err() != nil:
		return fail(status.FromContextError(ctx.Err()).Code(), callerGone, "the call was cancelled, or its deadline passed")
	case errors.Is(err, temporalclient.ErrUnavailable) || errors.Is(err, temporalclient.ErrGone):
		s.log.WarnContext(ctx, "engine call failed", "error", err)
		return fail(codes.Unavailable, engineUnavailable, "the engine is unavailable; it is safe to send the same request again")
	default:
		s.log.WarnContext(ctx, "database call failed", "error", err)
		return fail(codes.Unavailable, databaseUnavailable, "the database is unavailable; it is safe to send the same request again")
	}
}

func (s *Server) translateErrors(ctx context.Context, req any, info *grpc.UnaryServerInfo, next grpc.UnaryHandler) (res any, err error) {
	began := time.Now()
	defer func() {
		if cause := recover(); cause != nil {
			s.log.ErrorContext(ctx, "panic", "method", info.FullMethod, "cause", cause, "stack", string(debug.Stack()))
			res, err = nil, fail(codes.Internal, internal, "internal error")
		}
		s.observe(ctx, path.Base(info.FullMethod), status.Code(err), began)
	}()
	if res, err = next(ctx, req); err != nil {
		return nil, s.translate(ctx, err)
	}
	return res, nil
}
