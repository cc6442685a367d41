package console

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	severalPath = "/decide"
	// maxTogether is a page of the inbox.
	maxTogether = 50
	callsAtOnce = 8
)

// pick is one of several payments, at the wait that its approver saw.
type pick struct {
	// Name is ORG/REFERENCE/WAITID.
	Name, org, reference, waitID string
	// Status is nil if there is no such process.
	Status *pb.Status
	// Said is why it is left out of a review, or what became of it. Tone is the class of that.
	Said, Tone string
}

// Warnings are the payment's, in words.
func (p pick) Warnings() []string { return process.BriefOf(p.Status).Warnings }

// Maker is who started it.
func (p pick) Maker() string { return process.StarterOf(p.Status).String() }

// LeavesOne reports whether another approver must follow this one.
func (p pick) LeavesOne() bool { return leavesOne(p.Status) }

func picksOf(names []string) (picks []*pick, err error) {
	for _, name := range names {
		parts := strings.Split(name, "/")
		if len(parts) != 3 || slices.Contains(parts, "") || name != strings.ToValidUTF8(name, "") {
			return nil, status.Error(codes.InvalidArgument, "the address does not name payments. Tick them in the inbox")
		}
		if !slices.ContainsFunc(picks, func(p *pick) bool { return p.org == parts[0] && p.reference == parts[1] }) {
			picks = append(picks, &pick{Name: name, org: parts[0], reference: parts[1], waitID: parts[2]})
		}
		if len(picks) > maxTogether {
			return nil, status.Errorf(codes.InvalidArgument, "at most %d payments are decided at once. Go back, and tick fewer", maxTogether)
		}
	}
	return picks, nil
}

func eachPick(picks []*pick, do func(*pick) error) error {
	var calls errgroup.Group
	calls.SetLimit(callsAtOnce)
	for _, p := range picks {
		calls.Go(func() error { return do(p) })
	}
	return calls.Wait()
}

// picked reads the processes that the address names.
func (v *visit) picked() ([]*pick, error) {
	picks, err := picksOf(v.r.URL.Query()["process"])
	if err != nil {
		return nil, err
	}
	return picks, eachPick(picks, func(p *pick) error {
		res, err := v.processes.GetStatus(v.ctx, &pb.GetStatusRequest{Org: p.org, Id: p.reference})
		if p.Status = res.GetStatus(); status.Code(err) == codes.NotFound {
			return nil
		}
		return err
	})
}

func queryOf(picks []*pick) url.Values {
	query := url.Values{}
	for _, p := range picks {
		query.Add("process", p.Name)
	}
	return query
}

// obstacle says why a pick cannot be decided with others, or nothing.
func (v *visit) obstacle(p *pick) string {
	s := p.Status
	switch {
	case s == nil:
		return "There is no such payment, or it is not yours to see."
	case !process.TraitsOf(s).Transfers:
		return "This is no single payment, so it is decided on its own page."
	case s.GetWait().GetKind() != pb.Wait_WAIT_APPROVAL || s.GetWait().GetId() != p.waitID:
		return "It no longer waits for approval."
	case !slices.ContainsFunc(v.Caller.Offers(s, time.Now()), func(o process.Offer) bool { return o.Verdict == process.Approve }):
		return "Its approval is not yours to give, or not any more."
	default:
		return ""
	}
}
