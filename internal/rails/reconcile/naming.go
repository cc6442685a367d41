package reconcile

import (
	"cmp"
	"context"
	"errors"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// name adds whose money a break is about. Looking it up as the report is read keeps the cost off the lines that match.
func (r Run) name(ctx context.Context, l line, shown *pb.ReportLine) error {
	reference := cmp.Or(l.item.reference, process.Reference(ours.FindString(l.reference+" "+l.quoted)))
	if l.result <= pb.Result_RESULT_SEEN_BEFORE || l.result == pb.Result_RESULT_OTHER_ACCOUNT || reference == "" {
		return nil
	}
	if l.item.amount.Currency != "" {
		entry, err := ledger.Crossing(ctx, r.DB, reference, money.Amount{Minor: -l.item.amount.Minor, Currency: l.item.amount.Currency})
		if unlessAbsent(err) != nil {
			return err
		}
		shown.Book, shown.LedgerEntry = string(entry.Account.ID), entry.Number
	}
	record, err := r.DB.RecordByReference(ctx, reference)
	if _, damaged := errors.AsType[*store.DamageError](err); damaged {
		// One damaged record must not keep a whole report from being read.
		return nil
	} else if err != nil {
		return unlessAbsent(err)
	}
	shown.Org = record.GetOrg()
	shown.Account = cmp.Or(record.GetPayment().GetAccount(), record.GetReturn().GetAccount(), record.GetPayIn().GetAccount(), record.GetCase().GetAccount())
	shown.Payment = cmp.Or(record.GetReturn().GetPayment(), record.GetCase().GetAbout(), record.GetId())
	return nil
}
