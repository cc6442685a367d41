// Package reconciliations is the kind that checks the ledger against a bank's statement.
package reconciliations

import (
	"context"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Kind is the reconciliation.
type Kind struct{ process.NoRules }

// Traits implements process.Kind.
func (Kind) Traits() process.Traits {
	return process.Traits{
		Enum: pb.Kind_KIND_RECONCILIATION, Message: &pb.Reconciliation{}, Word: "reconciliation", Workflow: "reconciliation", Hidden: true,
		Queue: &process.Queue{Name: "reconciliations", Title: "Reconciliations", About: "Bank statements, checked against the ledger.", Empty: "No statement has been uploaded."},
	}
}

// Starter implements process.Kind.
func (Kind) Starter(*pb.Status) process.Role { return process.Operator }

// Normalise implements process.Kind.
func (Kind) Normalise(s *pb.Status, problems *process.Problems) {
	r := s.GetReconciliation()
	problems.InPlatform(s)
	r.Name = problems.Line("reconciliation.name", r.GetName(), process.MaxMemo)
	r.File = problems.File("reconciliation.file", r.GetFile())
	checkBankAccounts(problems, "reconciliation.ownAccounts", r.GetOwnAccounts())
	checkBankAccounts(problems, "reconciliation.otherAccounts", r.GetOtherAccounts())
	if r.GetOptions() == nil {
		r.Options = &pb.ReadOptions{}
	}
}

const maxBankAccounts = 100

func checkBankAccounts(problems *process.Problems, field string, accounts []string) {
	if len(accounts) > maxBankAccounts {
		problems.Add(field, "has %d accounts, and the limit is %d", len(accounts), maxBankAccounts)
		return
	}
	for i, account := range accounts {
		if accounts[i] = problems.Line(field, account, process.MaxName); accounts[i] == "" {
			problems.Add(field, "has an empty account")
		}
	}
}

// Admit implements process.Kind.
func (Kind) Admit(ctx context.Context, s *pb.Status, world process.World) error {
	if err := world.CheckReadOptions(s.GetReconciliation().GetOptions()); err != nil {
		return process.Invalid("reconciliation.options", "%s", err)
	}
	stored, err := world.HasFile(ctx, process.Platform, s.GetReconciliation().GetFile())
	if err == nil && !stored {
		err = process.Invalid("reconciliation.file", "no such file has been uploaded")
	}
	return err
}
