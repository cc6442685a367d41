package batches

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/process"
)

// maxID leaves room for a staff number or an invoice's.
const maxID = 64

// Check makes a row's payment what Start would make it, or says all that is wrong with it. The status that it
// returns has only what the row adds to its batch.
func Check(ctx context.Context, batch *pb.Status, world process.World, row int32, id string, p *pb.Payment) (_ *pb.Status, problem string, err error) {
	b := batch.GetBatch()
	p.Account, p.ExecuteOn = b.GetAccount(), b.GetExecuteOn()
	p.Purpose, p.Scheme = cmp.Or(p.GetPurpose(), b.GetPurpose()), cmp.Or(p.GetScheme(), b.GetScheme())
	var problems process.Problems
	s := &pb.Status{
		Org: batch.GetOrg(), Process: &pb.Status_Payment{Payment: p}, Policy: &pb.Policy{},
		InBatch: &pb.InBatch{Row: row, Id: cmp.Or(problems.Line("id", id, maxID), fmt.Sprint("row-", row))},
	}
	if (payments.Kind{}).Normalise(s, &problems); len(problems) == 0 {
		var invalid bool
		err = payments.Plan(ctx, s, world, batch.GetStartedAt().AsTime())
		if problems, invalid = errors.AsType[process.Problems](err); invalid {
			err = nil
		}
	}
	for i := range problems {
		problems[i].Field = strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(problems[i].Field, "payment."), "beneficiary."), ".value")
	}
	if len(problems) > 0 {
		// It is shown as it stands.
		s.InBatch.Id, p.Memo = process.Tidy(s.GetInBatch().GetId(), maxID), process.Tidy(p.GetMemo(), process.MaxMemo)
		if to := p.GetBeneficiary(); to != nil {
			to.Name = process.Tidy(to.GetName(), process.MaxName)
		}
	}
	return s, problems.Error(), err
}

// Open makes the first status of a checked row. The batch's approval stands for its own.
func Open(batch, row *pb.Status) *pb.Status {
	s := process.Begin(payments.Of(batch, row.GetInBatch().GetId(), row.GetPayment()))
	s.InBatch, s.Policy, s.Cancellable, s.StartedAt = row.GetInBatch(), row.GetPolicy(), true, timestamppb.New(batch.GetStartedAt().AsTime())
	s.InBatch.Reference, s.GetPayment().Payer = batch.GetReference(), batch.GetBatch().GetPayer()
	of := batch.GetPolicy()
	s.Policy.ComplianceTimeout, s.Policy.SettlementTimeout, s.Policy.CaseTimeout = of.GetComplianceTimeout(), of.GetSettlementTimeout(), of.GetCaseTimeout()
	return s
}

// ItemOf is an item's status in short, as its org may see it.
func ItemOf(s *pb.Status) *pb.Item {
	p := s.GetPayment()
	item := &pb.Item{
		Id: s.GetInBatch().GetId(), Row: s.GetInBatch().GetRow(), Reference: s.GetReference(), Amount: p.GetAmount(), Beneficiary: p.GetBeneficiary(),
		State: s.GetState(), Reason: s.GetReason(), Memo: p.GetMemo(), Warnings: p.GetWarnings(),
	}
	if s.GetInBatch().GetApart() {
		item.Payment = s.GetId()
	}
	if !p.GetBankReason().GetConfidential() {
		item.BankReason = p.GetBankReason()
	}
	return item
}
