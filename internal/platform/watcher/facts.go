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

// These take the latest to go wrong, however old the process. A run that waits too long for its own
// approval is no trouble of the platform's. "kind IN" the other kinds would read every ended record.
const (
	latestFailed  = `WHERE NOT ended AND kind <> $1 AND state = $2 ORDER BY since DESC LIMIT $3`
	latestOverdue = `WHERE NOT ended AND kind <> $1 AND deadline BETWEEN 1 AND $2 ORDER BY deadline DESC LIMIT $3`
)

// troubled adds the failed and the overdue processes: all in the counts, and the latest in the lists.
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
	list := func(into *[]summary, query string, argument int64) error {
		statuses, err := w.DB.Statuses(ctx, query, int32(pb.Kind_KIND_WATCHER), argument, limit)
		for _, s := range statuses {
			*into = append(*into, summarise(s, showNames))
		}
		return err
	}
	return errors.Join(errCounts, list(&f.Failed, latestFailed, int64(pb.State_STATE_FAILED)), list(&f.Overdue, latestOverdue, now.UnixMicro()))
}

func (w *Watcher) partners(ctx context.Context, f *facts) (err error) {
	f.Partners, err = w.DB.PartnerCallsSince(ctx, time.Now().Add(-15*time.Minute))
	return err
}

// failingPartners have failed five times or more, and in one call of five.
func (f facts) failingPartners() []store.PartnerCalls {
	return slices.DeleteFunc(slices.Clone(f.Partners), func(p store.PartnerCalls) bool { return p.Failures < 5 || 5*p.Failures < p.Calls })
}
