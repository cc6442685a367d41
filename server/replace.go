package server

import (
	"context"
	"fmt"
	"slices"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payins"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/filerail"
)

// replace has the pay-ins of vaguer reports take their money back, and reports whether it is free to be booked
// as the event tells. Until they have answered, the file stays in the inbox.
func (s *Server) replace(ctx context.Context, partner process.Partner, e filerail.Event) (free bool, err error) {
	for _, id := range e.Replaces {
		vague, err := s.withdrawReport(ctx, event{partner: partner}, id)
		if err != nil {
			return false, err
		}
		if vague.GetReason() == pb.Reason_REASON_BOOKED_ELSEWHERE {
			continue
		}
		if e.Type == "" {
			return false, filerail.Unplaced(fmt.Sprintf("shows that the pay-in %s/%s is money that is booked under another report too; "+
				"only a correction can take it back", vague.GetOrg(), vague.GetId()))
		}
		in := vague.GetPayIn()
		sameSender := e.Sender.Name == "" || in.GetSender().GetName() == process.Tidy(e.Sender.Name, process.MaxMemo)
		sameAccount := e.Org == "" || in.GetOrg() == string(e.Org) && in.GetAccount() == string(e.Account)
		if sameSender && sameAccount && in.GetSender().GetName() != "" {
			return false, nil
		}
		next := "if the sender or the account given here changes anything, open a case"
		if !process.Ended(vague) {
			next = "move this file back into the inbox once that has been decided"
		}
		return false, filerail.Unplaced(fmt.Sprintf("is money of the pay-in %s/%s, and was not booked again; %s", vague.GetOrg(), vague.GetId(), next))
	}
	return true, nil
}

// withdrawReport rejects a pay-in's waits in the bank's name. It returns the pay-in once that has ended,
// or has a wait that is not the bank's to end.
func (s *Server) withdrawReport(ctx context.Context, e event, id string) (*pb.Status, error) {
	for {
		// It is not found while the file that tells of it is still in the inbox.
		record, err := s.db.Claimant(ctx, payins.New(&pb.PayIn{Rail: string(e.partner), TransferId: id}, s.world.Rules))
		if err != nil || process.Ended(record.Status) {
			return record.Status, err
		}
		if wait := record.GetWait(); wait != nil {
			hasHit := wait.GetKind() == pb.Wait_WAIT_COMPLIANCE && len(process.OpenHits(record.Status)) > 0
			if hasHit || !slices.Contains(wait.GetAllowedVerdicts(), process.Reject) {
				return record.Status, nil
			}
			if _, err := s.accept(ctx, process.ReferenceOf(record.Status), &pb.Decision{
				DecisionId: "replaced-" + wait.GetId(), Actor: e.actor(), Wait: wait.GetKind(), WaitId: wait.GetId(), Verdict: process.Reject,
				Comment: "a later report tells more of this money",
			}); err != nil {
				return nil, err
			}
		}
		if !s.changes.await(ctx, process.ReferenceOf(record.Status), record.GetVersion(), replaceWithin) {
			return nil, fmt.Errorf("no worker has taken back the pay-in %s yet", record.GetReference())
		}
	}
}

// replaceWithin keeps a worker's outage from holding up the inbox's other files for long.
const replaceWithin = 3 * time.Second
