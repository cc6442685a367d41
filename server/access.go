package server

import (
	"context"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

type callerKey struct{}

func callerOf(ctx context.Context) process.Caller {
	caller, _ := ctx.Value(callerKey{}).(process.Caller)
	return caller
}

// authenticate lets a call through only with a token that sees the request's org.
func (s *Server) authenticate(ctx context.Context, req any, info *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	if strings.HasPrefix(info.FullMethod, "/"+grpc_health_v1.Health_ServiceDesc.ServiceName+"/") {
		prolong(ctx)
		return next(ctx, req)
	}
	limit := s.reads
	switch req.(type) {
	case *pb.StartRequest, *pb.DecideRequest, *pb.RevokeClearanceRequest,
		*pb.CreateEndpointRequest, *pb.DeleteEndpointRequest, *pb.RotateSecretRequest, *pb.ResendRequest:
		limit = s.writes
	}
	caller, err := s.identify(ctx, authorizationOf(ctx), limit)
	if err != nil {
		return nil, err
	}

	var org process.Org
	if _, unscoped := req.(*pb.ListOrgsRequest); unscoped {
		org = caller.Org
	} else if scoped, ok := req.(interface{ GetOrg() string }); ok {
		org = process.Org(scoped.GetOrg())
	}
	if err := process.CheckName(string(org)); err != nil {
		return nil, process.Invalid("org", "%s", err)
	}
	if !caller.Sees(org) {
		return nil, store.ErrNotFound
	}
	switch req.(type) {
	case *pb.ListRequest, *pb.CountWaitsRequest, *pb.ListAuditRecordsRequest:
	default:
		if org == process.AllOrgs {
			return nil, process.Invalid("org", `"-" is only for listing processes and audit records`)
		}
	}
	return next(context.WithValue(ctx, callerKey{}, caller), req)
}

func authorizationOf(ctx context.Context) string {
	return strings.Join(metadata.ValueFromIncomingContext(ctx, "authorization"), ",")
}

// identify returns who an Authorization header speaks for, and counts the call against their rate.
func (s *Server) identify(ctx context.Context, authorization string, limit limiter) (process.Caller, error) {
	scheme, token, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return process.Caller{}, fail(codes.Unauthenticated, unauthenticated, `send a token in the header "Authorization: Bearer ..."`)
	}
	caller, err := s.tokens.Verify(ctx, strings.TrimSpace(token))
	if err != nil {
		return caller, fail(codes.Unauthenticated, unauthenticated, "the token is not valid: %s", err)
	}
	welcome(ctx)
	if !caller.HasRole() {
		return caller, fail(codes.PermissionDenied, roleRequired, "the token has no role that counts in org %s", caller.Org)
	}
	return caller, limit.admit(process.ActorKey(caller.Actor()))
}

// visibleRecord reads a record by its id, or else by its reference, if the caller may know of it.
func (s *Server) visibleRecord(ctx context.Context, org, id string) (store.Record, error) {
	staff := callerOf(ctx).IsStaff()
	switch found, err := s.db.Find(ctx, process.Org(org), process.ID(id), staff); {
	case err != nil:
		return store.Record{}, err
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return store.Record{}, process.Invalid("id", "is both a %s and a %s: give the reference of one, %s or %s",
			process.TraitsOf(found[0].Status).Word, process.TraitsOf(found[1].Status).Word, found[0].GetReference(), found[1].GetReference())
	}
	record, err := s.db.RecordByReference(ctx, process.Reference(id))
	if err == nil && (record.GetOrg() != org || process.KeyOf(record.Status).Hidden && !staff) {
		return store.Record{}, store.ErrNotFound
	}
	return record, err
}
