package console

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/singleflight"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/export"
	"github.com/sluice-gateway/sluice/internal/process"
)

// change is something outside a process that cannot be undone. Its calls take no idempotency key, so its page
// notes where the audit trail ended, and it is not made if the trail has since come to tell of it.
type change struct {
	Title, Effect string
	Facts         process.Facts
	// Moot says why there is nothing left to do.
	Moot string
	// Back is the page that offered it, and then is the one that follows it.
	Back, then string

	org  string
	is   func(*pb.AuditRecord) bool
	make func(context.Context) error
	// after follows the change, and each repeat by the same person.
	after func() error
}

// trailEnd is the parameter that holds the time of the org's newest audit record when the change was put up.
const trailEnd = "seen"

func (v *visit) need(role process.Role) error {
	if !v.Caller.Is(role) {
		return status.Errorf(codes.PermissionDenied, "this needs the role %s", role)
	}
	return nil
}

func recordOf(action pb.Action, target string) func(*pb.AuditRecord) bool {
	return func(r *pb.AuditRecord) bool { return r.GetAction() == action && r.GetTarget() == target }
}

// ask puts a change up for confirming.
func ask(describe func(*visit) (change, error)) page {
	return func(v *visit) error {
		c, err := describe(v)
		if err != nil {
			return err
		}
		if c.Moot == "" && !v.r.Form.Has(trailEnd) {
			// In the address, it makes Back lead to the same form, and not to a new one.
			res, err := v.audit.ListAuditRecords(v.ctx, &pb.ListAuditRecordsRequest{Org: c.org, PageSize: 1})
			if err != nil {
				return err
			}
			end := time.Unix(0, 0).UTC()
			for _, newest := range res.GetRecords() {
				end = newest.GetTime().AsTime()
			}
			return v.redirect(v.withQuery(trailEnd, end.Format(time.RFC3339Nano)))
		}
		if c.Moot == "" {
			made, err := v.made(v.ctx, c)
			if err != nil {
				return err
			}
			if made != nil {
				c.Moot = "This was done by " + actorOf(made) + " on " + clock(made.GetTime()) + ", and is not done again."
			}
		}
		return v.show("change", screen{Title: c.Title, Body: struct {
			change
			Action string
		}{c, v.r.URL.RequestURI()}})
	}
}

// underWay makes a double click wait for its first half, which the trail cannot tell of yet.
var underWay singleflight.Group

// carryOut makes a change that has been confirmed.
func carryOut(describe func(*visit) (change, error)) page {
	return func(v *visit) error {
		c, err := describe(v)
		if err != nil {
			return err
		}
		here := v.r.URL.RequestURI()
		if c.Moot != "" {
			return v.redirect(here)
		}
		ours, err, _ := underWay.Do(v.Token+here, func() (any, error) {
			// The browser hangs up on the first half.
			ctx, cancel := context.WithTimeout(context.WithoutCancel(v.ctx), pageTime)
			defer cancel()
			if made, err := v.made(ctx, c); made != nil || err != nil {
				return made.GetActor() == v.Caller.Subject, err
			}
			return true, c.make(ctx)
		})
		switch {
		case err != nil:
			return err
		case ours == false:
			return v.redirect(here)
		case c.after != nil:
			if err := c.after(); err != nil {
				return err
			}
		}
		return v.redirect(c.then)
	}
}

// made is the newest record of the change since it was put up, or nil.
func (v *visit) made(ctx context.Context, c change) (*pb.AuditRecord, error) {
	end, err := time.Parse(time.RFC3339Nano, v.r.FormValue(trailEnd))
	if err != nil {
		return nil, errNoPage
	}
	since, err := export.All(ctx, (*pb.ListAuditRecordsResponse).GetRecords, func(ctx context.Context, token string) (*pb.ListAuditRecordsResponse, error) {
		return v.audit.ListAuditRecords(ctx,
			&pb.ListAuditRecordsRequest{Org: c.org, From: timestamppb.New(end.Add(time.Nanosecond)), PageSize: export.LargestPage, PageToken: token})
	})
	if i := slices.IndexFunc(since, c.is); i >= 0 {
		return since[i], nil
	}
	return nil, err
}
