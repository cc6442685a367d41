package server

import (
	"context"
	"errors"
	"math"

	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/webhook"
	"github.com/sluice-gateway/sluice/internal/process"
)

type endpointRequest interface {
	GetOrg() string
	GetId() string
}

func endpointKey(req endpointRequest) (webhook.Key, error) {
	var problems process.Problems
	problems.Check("id", process.CheckName(req.GetId()))
	return webhook.Key{Org: process.Org(req.GetOrg()), ID: req.GetId()}, problems.Err()
}

// endpointToChange is endpointKey, for a caller who may change endpoints.
func endpointToChange(ctx context.Context, req endpointRequest) (webhook.Key, error) {
	if !callerOf(ctx).Is(process.Maker) {
		return webhook.Key{}, fail(codes.PermissionDenied, roleRequired, "changing an endpoint takes the role maker")
	}
	return endpointKey(req)
}

// CreateEndpoint registers an endpoint.
func (s *Server) CreateEndpoint(ctx context.Context, req *pb.CreateEndpointRequest) (*pb.CreateEndpointResponse, error) {
	key, err := endpointToChange(ctx, req)
	if err != nil {
		return nil, err
	}
	if err := webhook.Guard(s.config.Webhooks.AllowPrivate).CheckURL(req.GetUrl()); err != nil {
		return nil, process.Invalid("url", "%s", err)
	}
	e, secret, err := webhook.Create(ctx, s.db, s.keys, key, req.GetUrl(), callerOf(ctx).Person())
	if errors.Is(err, webhook.ErrOtherURL) || errors.Is(err, webhook.ErrOthersSecret) {
		return nil, fail(codes.AlreadyExists, idReused, "%s", err)
	}
	return &pb.CreateEndpointResponse{Endpoint: e.Proto(), Secret: secret}, err
}

// ListEndpoints lists an org's endpoints.
func (s *Server) ListEndpoints(ctx context.Context, req *pb.ListEndpointsRequest) (*pb.ListEndpointsResponse, error) {
	all, err := webhook.List(ctx, s.db, process.Org(req.GetOrg()))
	res := &pb.ListEndpointsResponse{}
	for _, e := range all {
		res.Endpoints = append(res.Endpoints, e.Proto())
	}
	return res, err
}

// DeleteEndpoint removes an endpoint.
func (s *Server) DeleteEndpoint(ctx context.Context, req *pb.DeleteEndpointRequest) (*pb.DeleteEndpointResponse, error) {
	key, err := endpointToChange(ctx, req)
	if err != nil {
		return nil, err
	}
	return &pb.DeleteEndpointResponse{}, webhook.Delete(ctx, s.db, key, callerOf(ctx).Person())
}

// RotateSecret gives an endpoint a new secret.
func (s *Server) RotateSecret(ctx context.Context, req *pb.RotateSecretRequest) (*pb.RotateSecretResponse, error) {
	key, err := endpointToChange(ctx, req)
	if err != nil {
		return nil, err
	}
	secret, err := webhook.Rotate(ctx, s.db, s.keys, key, callerOf(ctx).Person())
	return &pb.RotateSecretResponse{Secret: secret}, err
}

// Resend sends an event again.
func (s *Server) Resend(ctx context.Context, req *pb.ResendRequest) (*pb.ResendResponse, error) {
	key, err := endpointToChange(ctx, req)
	if err != nil {
		return nil, err
	}
	err = webhook.Resend(ctx, s.db, key, req.GetEventNumber(), callerOf(ctx).Person())
	if errors.Is(err, webhook.ErrNoEvent) {
		return nil, fail(codes.NotFound, notFound, "org %s has no event %d", key.Org, req.GetEventNumber())
	}
	return &pb.ResendResponse{}, err
}

// ListDeliveries reads an endpoint's log.
func (s *Server) ListDeliveries(ctx context.Context, req *pb.ListDeliveriesRequest) (*pb.ListDeliveriesResponse, error) {
	key, err := endpointKey(req)
	if err != nil {
		return nil, err
	}
	e, err := webhook.Get(ctx, s.db, key)
	if err != nil {
		return nil, err
	}
	deliveries, next, err := pageByNumber(req, math.MaxInt64, (*pb.Delivery).GetEventNumber, func(before int64, limit int) ([]*pb.Delivery, error) {
		return webhook.Log(ctx, s.db, e, before, limit)
	})
	return &pb.ListDeliveriesResponse{Deliveries: deliveries, NextPageToken: next}, err
}
