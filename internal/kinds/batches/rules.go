// Package batches is the kind that pays each row of a file. Its steps are in internal/batch.
package batches

import (
	"cmp"
	"context"
	"errors"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/bank"
)

// Traits implements process.Kind.
func (Kind) Traits() process.Traits {
	return process.Traits{
		Enum: pb.Kind_KIND_BATCH, Message: &pb.Batch{}, Word: "batch", Workflow: "batch", HasItems: true,
		Queue: &process.Queue{Name: "batches", Title: "Batches", About: "Many payments from one file.", Empty: "No batch has been started."},
	}
}

// Starter implements process.Kind.
func (Kind) Starter(*pb.Status) process.Role { return process.Maker }

// Normalise implements process.Kind.
func (Kind) Normalise(s *pb.Status, problems *process.Problems) {
	b := s.GetBatch()
	problems.Check("batch.account", process.CheckName(b.GetAccount()))
	b.File = problems.File("batch.file", b.GetFile())
	b.Name = problems.Line("batch.name", b.GetName(), process.MaxMemo)
	b.Purpose = problems.Optional("batch.purpose", b.GetPurpose(), bank.ParsePurpose)
	b.ExecuteOn = problems.Optional("batch.executeOn", b.GetExecuteOn(), payments.ParseDay)
	if b.GetExpectedCount() < 0 {
		problems.Add("batch.expectedCount", "must be greater than zero")
	}
	if b.GetExpectedTotal() != nil {
		b.ExpectedTotal = problems.Money("batch.expectedTotal", b.GetExpectedTotal())
	}
}

// Admit implements process.Kind. How many must approve is settled once the total is known.
func (Kind) Admit(ctx context.Context, s *pb.Status, world process.World) error {
	b := s.GetBatch()
	account := process.AccountOf(s, b.GetAccount())
	currency, err := world.ExistingAccount(ctx, "batch.account", account)
	if err != nil {
		return err
	}
	if expected := b.GetExpectedTotal(); expected != nil && money.Of(expected).Currency != currency {
		return process.Invalid("batch.expectedTotal.currency", "is %s, and account %q holds %s", expected.GetCurrency(), b.GetAccount(), currency)
	}
	if err := checkDay(b.GetExecuteOn(), currency, world); err != nil {
		return err
	}
	if s.Policy, err = payments.NewPolicy(ctx, world, account.Org, currency); err != nil {
		return err
	}
	if stored, err := world.HasFile(ctx, account.Org, b.GetFile()); err != nil || !stored {
		return cmp.Or(err, process.Invalid("batch.file", "no such file has been uploaded"))
	}
	b.Payer, err = world.Holder(ctx, account)
	s.Cancellable, b.Phase = true, pb.Phase_PHASE_READING
	return err
}

// checkDay refuses at Start a day that would make every row a bad one.
func checkDay(day string, currency money.Currency, world process.World) error {
	if day == "" {
		return nil
	}
	_, err := world.Router.Schedule(&pb.Payment{ExecuteOn: day, Scheme: pb.Scheme_SCHEME_BOOK, Amount: money.Amount{Currency: currency}.Proto()}, time.Now())
	if problems, ok := errors.AsType[process.Problems](err); ok {
		return process.Invalid("batch.executeOn", "%s", problems[0].Text)
	}
	return err
}

// Weigh settles how many must approve a valid batch. twin is the id of another with the same rows, or empty.
func Weigh(s *pb.Status, twin string) {
	b := s.GetBatch()
	if b.SameFileAs = twin; twin != "" {
		b.Warnings = append(b.Warnings, pb.Warning_WARNING_DUPLICATE)
	}
	s.Policy.Approvals = payments.Approvals(s.GetPolicy(), money.Of(b.GetTotal()), b.GetRequireApproval() || twin != "")
}

// Early implements process.Kind.
func (Kind) Early(s *pb.Status, d *pb.Decision) bool {
	return process.StillToOpen(s, d, pb.Wait_WAIT_APPROVAL)
}

// AfterTermination implements process.Kind.
func (Kind) AfterTermination(*pb.Status, bool) []pb.Verdict {
	return []pb.Verdict{process.Retry, process.Reject}
}
