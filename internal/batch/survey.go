package batch

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"hash/maphash"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/batches"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// FlaggedShown is how many of the rows with a warning a status has.
const FlaggedShown = 20

const largestShown = 5

// survey sees each row once, and puts into the batch's status what its approver must know.
type survey struct {
	status *pb.Status
	batch  *pb.Batch
	total  money.Amount
	// ids and payouts keep only hashes, which is some 40 bytes a row.
	ids, payouts map[uint64]int32
	seed         maphash.Seed
	content      hash.Hash
	// immediate is set once a row is due at once.
	immediate bool
}

// newSurvey begins one, for a batch that has not been read.
func newSurvey(s *pb.Status, currency money.Currency) *survey {
	return &survey{
		status: s, batch: s.GetBatch(), total: money.Amount{Currency: currency},
		ids: map[uint64]int32{}, payouts: map[uint64]int32{}, seed: maphash.MakeSeed(), content: sha256.New(),
	}
}

// earlier returns the first row that had a key, or 0 if that is this one.
func (v *survey) earlier(seen map[uint64]int32, key string, row int32) int32 {
	sum := maphash.String(v.seed, key)
	first := seen[sum]
	seen[sum] = cmp.Or(first, row)
	return first
}

// add counts a checked row, and gives it its warnings. It returns the row's problem, which it may have found itself.
func (v *survey) add(row *pb.Status, problem string, newDetails bool) string {
	v.batch.Count++
	p, place := row.GetPayment(), row.GetInBatch()
	if first := v.earlier(v.ids, place.GetId(), place.GetRow()); first > 0 {
		problem = display.Joined("; ", problem, fmt.Sprintf("id: row %d has the same, and each row needs its own", first))
	}
	if problem == "" && money.Of(p.GetAmount()).Minor > money.MaxMinor-v.total.Minor {
		problem = "amount: takes the total past what an account can hold"
	}
	if problem != "" {
		v.batch.BadRows++
		return problem
	}
	v.total.Minor += money.Of(p.GetAmount()).Minor
	payout := payments.AccountPaid(p.GetBeneficiary()) + p.GetBeneficiary().GetAccount() + "\n" + p.GetAmount().GetValue()
	v.content.Write([]byte(payout + "\n" + p.GetMemo() + "\n"))
	if v.earlier(v.payouts, payout, place.GetRow()) > 0 {
		v.batch.RepeatedRows, p.Warnings = v.batch.GetRepeatedRows()+1, append(p.Warnings, pb.Warning_WARNING_DUPLICATE)
	}
	if newDetails {
		v.batch.NewDetailsRows, p.Warnings = v.batch.GetNewDetailsRows()+1, append(p.Warnings, pb.Warning_WARNING_NEW_DETAILS)
	}
	v.show(batches.ItemOf(row))
	v.schedule(row)
	return ""
}

func (v *survey) show(item *pb.Item) {
	if len(item.GetWarnings()) > 0 && len(v.batch.GetFlagged()) < FlaggedShown {
		v.batch.Flagged = append(v.batch.Flagged, item)
	}
	largest, at := v.batch.GetLargest(), len(v.batch.GetLargest())
	for at > 0 && money.Of(largest[at-1].GetAmount()).Minor < money.Of(item.GetAmount()).Minor {
		at--
	}
	v.batch.Largest = slices.Insert(largest, at, item)[:min(len(largest)+1, largestShown)]
}

// schedule makes the batch due with its first row, since the money of all is reserved together.
func (v *survey) schedule(row *pb.Status) {
	if day := row.GetPayment().GetExecutionDate(); day != "" {
		v.batch.ExecutionDate = min(day, cmp.Or(v.batch.GetExecutionDate(), day))
	}
	sooner := func(a, b *timestamppb.Timestamp) *timestamppb.Timestamp {
		if a == nil || b.AsTime().Before(a.AsTime()) {
			return b
		}
		return a
	}
	policy := v.status.GetPolicy()
	policy.Due, policy.LastTry = sooner(policy.GetDue(), row.GetPolicy().GetDue()), sooner(policy.GetLastTry(), row.GetPolicy().GetLastTry())
	if v.immediate = v.immediate || row.GetPolicy().GetDue() == nil; v.immediate {
		policy.Due, policy.LastTry = nil, nil
	}
}

// conclude gives the batch its total, and its problem if it has one. unreadable is what is wrong with the file as a whole.
func (v *survey) conclude(unreadable string) {
	b := v.batch
	if b.Total = v.total.Proto(); b.GetNewDetailsRows() > 0 {
		b.Warnings = append(b.Warnings, pb.Warning_WARNING_NEW_DETAILS)
	}
	switch {
	case unreadable != "":
		b.Problem = unreadable
	case b.GetCount() == 0:
		b.Problem = "the file has no rows to pay"
	case b.GetBadRows() > 0:
		b.Problem = fmt.Sprintf("%d of its %d rows cannot be paid", b.GetBadRows(), b.GetCount())
	case b.GetExpectedCount() != 0 && b.GetExpectedCount() != b.GetCount():
		b.Problem = fmt.Sprintf("the file has %d rows, and %d were expected", b.GetCount(), b.GetExpectedCount())
	case b.GetExpectedTotal() != nil && money.Of(b.GetExpectedTotal()) != v.total:
		b.Problem = fmt.Sprintf("the rows add up to %s, and %s was expected", v.total, money.Of(b.GetExpectedTotal()))
	}
}

// digest is the same for two files that pay the same accounts the same, however they were saved.
func (v *survey) digest() string { return hex.EncodeToString(v.content.Sum(nil)) }
