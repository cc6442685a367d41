package chaos

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// invariant is one thing that the campaign checks.
type invariant string

const (
	checkStarts     invariant = "every acknowledged Start ended or waits for a person"
	checkDecisions  invariant = "every acknowledged decision is in its record, and judged"
	checkObeyed     invariant = "one decision won each wait, and was obeyed"
	checkLimits     invariant = "nothing got past the limits, or was paid again, with no approval"
	checkOnce       invariant = "no transfer was made twice"
	checkArrived    invariant = "each payment reached its house bank"
	checkFiles      invariant = "every file was whole, and used no id or trace number again"
	checkReleases   invariant = "nothing was released that had left"
	checkLedger     invariant = "the ledger balances"
	checkBooks      invariant = "the ledger agrees with the partner's books"
	checkCredits    invariant = "each of the bank's credits was booked once"
	checkAccounts   invariant = "each bank account's book equals that bank's books"
	checkStatements invariant = "each of a house bank's files was read, and each statement reconciled with no false break"
	checkReasons    invariant = "each payment has its bank's reason and notice of change"
	checkHolds      invariant = "the holds equal the open payments and pay-ins"
	checkHits       invariant = "every hit that was left unjudged has exactly one case"
	checkScreened   invariant = "a payment was screened again between its review and its send"
	checkBlocked    invariant = "the blocked book equals what analysts blocked"
	checkRows       invariant = "each approved row was paid, unless it was dropped, declined or became a payment"
	checkBatches    invariant = "each batch ended, with an item for each row, and counts that agree with them"
	checkDay        invariant = "nothing was sent before its day"
	checkAnswers    invariant = "every call got an answer that the API allows"
)

// aftermath is all that Sluice and the partners have on record.
type aftermath struct {
	processes []*pb.Status
	// byName has each process under its id and under its reference.
	byName    map[string]*pb.Status
	transfers map[string][]rail.Answer
	deposits  map[money.Amount]*deposit
	// items are by the id of their batch.
	items map[string][]*pb.Item
}

func (c *campaign) survey() aftermath {
	a := aftermath{byName: map[string]*pb.Status{}, transfers: map[string][]rail.Answer{}, items: map[string][]*pb.Item{}}
	for req := (&pb.ListRequest{Org: "-", PageSize: 500}); ; {
		page, err := rpc(c, c.operators[0], pb.NewWorkflowServiceClient, pb.WorkflowServiceClient.List, req)
		require.NoError(c.t, err)
		a.processes = append(a.processes, page.GetStatuses()...)
		if req.PageToken = page.GetNextPageToken(); req.GetPageToken() == "" {
			break
		}
	}
	c.surveyItems(&a)
	for _, s := range a.processes {
		a.byName[s.GetId()], a.byName[s.GetReference()] = s, s
	}
	var books sandbox.Books
	require.NoError(c.t, c.partner.direct.Get(c.ctx, "/transfers", &books))
	byFile, deposits := c.books.read()
	a.deposits = deposits
	for _, transfer := range slices.Concat(books.Transfers, byFile) {
		a.transfers[string(transfer.Reference)] = append(a.transfers[string(transfer.Reference)], transfer)
	}
	return a
}

// awaitRest returns once two surveys in a row are the same with nothing left to do, or nothing has
// changed for so long that what is left is stuck.
func (c *campaign) awaitRest() aftermath {
	var last string
	for began, changed := time.Now(), time.Now(); ; c.pause(time.Second) {
		busy := c.underWay.Load() + c.bank.carrier.backlog()
		for _, b := range c.houses {
			busy += b.backlog()
		}
		a, versions := c.survey(), int64(0)
		for _, s := range a.processes {
			versions += s.GetVersion() + int64(len(s.GetDecisions()))
			if !process.Ended(s) && !forAPerson(s) || c.awaitsItsFile(s) || slices.Contains(testbed.Outcomes(s), process.Pending) {
				busy++
			}
		}
		if now := fmt.Sprint(busy, versions, len(a.transfers)); now != last && time.Since(began) < stuckAfter {
			last, changed = now, time.Now()
		} else if busy == 0 || time.Since(changed) > testbed.Patience {
			return a
		}
	}
}

func (c *campaign) checkStarts(a aftermath) {
	promised := map[string]bool{}
	for _, p := range c.promises.starts {
		promised[p.id] = true
		if s := a.byName[p.id]; s == nil {
			c.found(checkStarts, "%s is gone", p.id)
		} else if p.reference != "" && p.reference != s.GetReference() {
			c.found(checkStarts, "%s was acknowledged as %s, and is %s", p.id, p.reference, s.GetReference())
		}
	}
	for _, s := range a.processes {
		switch _, byBank := creditedByBank(s); {
		case !promised[s.GetId()] && s.GetInBatch() == nil && !byBank && !isHitCase(s) && s.GetReconciliation() == nil: // other checks have those
			c.found(checkStarts, "nobody started %s: %s", s.GetId(), s.GetCase().GetTitle())
		case s.GetRecoveries() > 0 && !c.promises.terminated[s.GetId()]:
			c.found(checkStarts, "%s lost its workflow: %s", s.GetId(), testbed.Story(s))
		case process.Ended(s):
		case !forAPerson(s):
			c.found(checkStarts, "%s is stuck: %s", s.GetId(), testbed.Story(s))
		default:
			c.checkAlive(s)
		}
	}
}

// checkAlive makes sure that a workflow stands behind a record that says it is waiting.
func (c *campaign) checkAlive(record *pb.Status) {
	live, err := c.read(&pb.GetStatusRequest{Org: record.GetOrg(), Id: record.GetId()})
	for giveUp := time.Now().Add(testbed.Patience); live.GetStale() && time.Now().Before(giveUp) && c.pause(100*time.Millisecond); {
		live, err = c.read(&pb.GetStatusRequest{Org: record.GetOrg(), Id: record.GetId()})
	}
	if err != nil || live.GetStale() || live.GetRecoveries() > 0 || live.GetWait().GetId() != record.GetWait().GetId() {
		c.found(checkStarts, "%s is recorded at %s, and its workflow says %v (%v)", record.GetId(), testbed.Story(record), live, err)
	}
}

func (c *campaign) checkDecisions(a aftermath) {
	for _, p := range c.promises.decisions {
		recorded := slices.DeleteFunc(slices.Clone(a.byName[p.process].GetDecisions()), func(d *pb.Decision) bool {
			return d.GetDecisionId() != p.id || d.GetActor().GetSubject() != p.actor
		})
		switch final := p.told == process.Applied || p.told == process.Refused; {
		case len(recorded) != 1 || recorded[0].GetVerdict() != p.verdict:
			c.found(checkDecisions, "%+v is recorded as %v", p, recorded)
		case final && recorded[0].GetOutcome() != p.told:
			c.found(checkDecisions, "%+v has become %v", p, recorded[0])
		}
	}
	for _, s := range a.processes {
		for _, d := range s.GetDecisions() {
			if d.GetOutcome() == process.Pending || d.GetOutcome() == process.Held && process.Ended(s) {
				c.found(checkDecisions, "%s (%s) never judged %v", s.GetId(), process.Word(s.GetState()), d)
			}
		}
	}
}

func (c *campaign) checkObeyed(a aftermath) {
	for _, s := range a.processes {
		waits, won, stopped := map[pb.Wait]int{}, map[pb.Wait]int{}, false
		for _, item := range s.GetTimeline() {
			waits[item.GetWait()]++
		}
		for _, d := range s.GetDecisions() {
			switch {
			case d.GetOutcome() != process.Applied:
			case d.GetVerdict() == process.Reject && s.GetPayment() != nil && d.GetActor().GetOrg() == string(process.Platform) && d.GetWait() != pb.Wait_WAIT_COMPLIANCE:
				// An operator's release can be overtaken by the rail, or fail to find a second operator.
				won[d.GetWait()]++
				stopped = stopped || isLastWord(s, d)
			case d.GetVerdict() == process.Cancel || d.GetVerdict() == process.Reject || d.GetVerdict() == process.Block:
				stopped = true
			case d.GetActor().GetPartner() && d.GetWait() == pb.Wait_WAIT_SETTLEMENT:
				// It may have answered a resolution instead.
			default:
				won[d.GetWait()]++
			}
		}
		for wait, n := range won {
			if n > waits[wait] {
				c.found(checkObeyed, "%s took %d answers to %s: %s", s.GetId(), n, wait, testbed.Story(s))
			}
		}
		if stopped && s.GetState() != pb.State_STATE_REJECTED && s.GetState() != pb.State_STATE_CANCELLED {
			c.found(checkObeyed, "%s was stopped, and is %s", s.GetId(), s.GetState())
		}
		if lifted := s.GetCase().GetUnfreeze() && s.GetState() == pb.State_STATE_COMPLETED; lifted && analystsWord(s).GetActor().GetSubject() != c.analysts[1].name {
			c.found(checkObeyed, "%s unfroze an account without a second analyst: %s", s.GetId(), testbed.Story(s))
		}
		unapproved := s.GetPayment().GetRequireApproval() && won[pb.Wait_WAIT_APPROVAL] == 0 || hasHit(s) && won[pb.Wait_WAIT_COMPLIANCE] == 0
		if unapproved && a.transfers[s.GetReference()] != nil {
			c.found(checkObeyed, "%s was sent without its approval: %s", s.GetId(), testbed.Story(s))
		}
	}
}

// isLastWord reports whether a process has ended with no later wait than the one that a decision answered.
func isLastWord(s *pb.Status, d *pb.Decision) bool {
	last := ""
	for _, item := range s.GetTimeline() {
		last = cmp.Or(item.GetWaitId(), last)
	}
	return process.Ended(s) && d.GetWaitId() == last
}

func (c *campaign) checkTransfers(a aftermath, entries map[string][]*pb.Entry) {
	for reference, made := range a.transfers {
		s := a.byName[reference]
		if len(made) > 1 {
			c.found(checkOnce, "%s was paid %d times", s.GetId(), len(made))
		}
		released := slices.ContainsFunc(entries[reference], func(e *pb.Entry) bool { return e.GetKind() == pb.EntryKind_ENTRY_KIND_RELEASE })
		// A transfer that is still pending may yet leave.
		if made[0].State != rail.Declined && (released || process.Ended(s) && !payments.Paid(s)) {
			c.found(checkReleases, "%s was released, and the partner has it as %s", s.GetId(), made[0].State)
		}
		ordered := money.Of(s.GetPayment().GetAmount())
		if made[0].Amount != ordered && !strings.Contains(s.GetPayment().GetMemo(), "wrong-amount") {
			c.found(checkBooks, "the partner moved %s for %s, and %s was ordered", made[0].Amount, reference, ordered)
		}
		if made[0].State != rail.Pending && !process.Ended(s) && s.GetReason() != pb.Reason_REASON_SETTLEMENT_MISMATCH {
			c.found(checkBooks, "%s is open, and the partner has said %s: %s", s.GetId(), made[0].State, testbed.Story(s))
		}
	}
}
