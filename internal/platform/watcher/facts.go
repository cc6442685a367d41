package watcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/doctor"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// facts is what the tools tell. Each fills in its own part.
type facts struct {
	FailedCount  int64                `json:"failedCount,omitempty"`
	Failed       []summary            `json:"failed,omitempty"`
	OverdueCount int64                `json:"overdueCount,omitempty"`
	Overdue      []summary            `json:"overdue,omitempty"`
	DoctorCount  int                  `json:"doctorCount,omitempty"`
	Doctor       []doctor.Finding     `json:"doctorFindings,omitempty"`
	Partners     []store.PartnerCalls `json:"partnersInTheLast15Minutes,omitempty"`
	// Error says why a tool could not answer.
	Error string `json:"error,omitempty"`
}

// summary is a process without a word that a customer chose, unless names are shown.
type summary struct {
	Reference process.Reference `json:"reference"`
	Kind      string            `json:"kind"`
	State     string            `json:"state"`
	Reason    string            `json:"reason,omitempty"`
	Wait      string            `json:"wait,omitempty"`
	Since     time.Time         `json:"since,omitzero"`
	Amount    string            `json:"amount,omitempty"`

	ID          string `json:"id,omitempty"`
	Beneficiary string `json:"beneficiary,omitempty"`
	Memo        string `json:"memo,omitempty"`

	waitID string
}

func (s summary) String() string {
	return fmt.Sprintf("the %s %s (%s)", s.Kind, s.Reference, cmp.Or(s.Reason, s.Wait))
}

func summarise(s *pb.Status, showNames bool) summary {
	sum := summary{Reference: process.ReferenceOf(s), Kind: process.TraitsOf(s).Word, State: process.Word(s.GetState())}
	if s.GetReason() != pb.Reason_REASON_UNSPECIFIED {
		sum.Reason = process.Word(s.GetReason())
	}
	if wait := s.GetWait(); wait != nil {
		sum.Wait, sum.Since, sum.waitID = process.Word(wait.GetKind()), wait.GetSince().AsTime().Truncate(time.Second), wait.GetId()
	}
	if amount := cmp.Or(s.GetPayment().GetAmount(), s.GetPayIn().GetAmount(), s.GetReturn().GetAmount()); amount != nil {
		sum.Amount = money.Of(amount).String()
	}
	if showNames {
		sum.ID, sum.Beneficiary, sum.Memo = s.GetOrg()+"/"+s.GetId(), s.GetPayment().GetBeneficiary().GetName(), s.GetPayment().GetMemo()
	}
	return sum
}

// troubled adds the failed and the overdue processes: all in the counts, and the latest in the lists.
// A run that waits too long for its own approval is no trouble of the platform's.
func (w *Watcher) troubled(ctx context.Context, f *facts, limit int, showNames bool) error {
	now := time.Now()
	counts, errCounts := w.DB.Census(ctx, store.Filter{WithHidden: true}, now)
	for _, c := range counts {
		if c.GetKind() == pb.Kind_KIND_WATCHER {
			continue
		}
		if f.OverdueCount += c.GetOverdue(); c.GetState() == pb.State_STATE_FAILED {
			f.FailedCount += c.GetAll()
		}
	}
	failed, errFailed := w.DB.LatestFailed(ctx, pb.Kind_KIND_WATCHER, limit)
	for _, s := range failed {
		f.Failed = append(f.Failed, summarise(s, showNames))
	}
	overdue, errOverdue := w.DB.LatestOverdue(ctx, pb.Kind_KIND_WATCHER, now, limit)
	for _, s := range overdue {
		f.Overdue = append(f.Overdue, summarise(s, showNames))
	}
	return errors.Join(errCounts, errFailed, errOverdue)
}

func (w *Watcher) partners(ctx context.Context, f *facts) (err error) {
	f.Partners, err = w.DB.PartnerCallsSince(ctx, time.Now().Add(-15*time.Minute))
	return err
}

// failingPartners have failed five times or more, and in one call of five.
func (f facts) failingPartners() []store.PartnerCalls {
	return slices.DeleteFunc(slices.Clone(f.Partners), func(p store.PartnerCalls) bool { return p.Failures < 5 || 5*p.Failures < p.Calls })
}
