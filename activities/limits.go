package activities

import (
	"context"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/limits"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/money/limit"
	"github.com/sluice-gateway/sluice/internal/orglimits"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Limits changes orgs' limits.
type Limits struct {
	DB    *store.DB
	Rules process.Rules
}

// LimitsReceipt has the result ledger.Done for a change that was applied.
type LimitsReceipt struct {
	ledger.Receipt
	// Settings are the org's afterwards. From the history, they can be put back after a restore without being judged again.
	Settings limit.Settings
}

// LimitsOvertaken is how a change ends that is no longer what was approved.
var LimitsOvertaken = process.Rejected(pb.Reason_REASON_LIMITS_CHANGED)

// ChangeLimits applies an approved change, or finds it overtaken. Either way it ends the record in the same
// transaction, and every other attempt follows that.
func (l *Limits) ChangeLimits(ctx context.Context, approver process.Person, c Closing, s *pb.Status) (receipt LimitsReceipt, err error) {
	err = l.DB.Write(ctx, func(tx store.Tx) error {
		record, err := tx.Lock(ctx, process.ReferenceOf(s))
		if err != nil {
			return err
		}
		if record.GetRecoveries() > s.GetRecoveries() {
			return store.ErrTerminated
		}
		ended := record.Status
		settings, err := orglimits.Update(ctx, tx, process.Org(s.GetOrg()), limits.CurrencyOf(s), func(settings limit.Settings) limit.Settings {
			if process.Ended(ended) {
				return settings
			}
			now, ending := time.Now(), c.Ending
			settings, applied := limits.Apply(s, approver, settings, l.Rules, now)
			if !applied {
				ending = LimitsOvertaken
			}
			process.End(s, ending, now)
			ended = s
			return settings
		})
		if err != nil {
			return err
		}
		if receipt.At = ended.GetEndedAt().AsTime(); ended.GetState() == c.Ending.State {
			receipt.Result, receipt.Settings = ledger.Done, settings
		}
		if process.Ended(record.Status) {
			return nil
		}
		return tx.Save(ctx, c.HistoryLength, s)
	})
	return receipt, err
}
