package controls

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"strings"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
)

// slot numbers the ten minutes in which a payment counts. A window takes in whole slots, so it is never too short.
type slot int64

const (
	slotLength      = 10 * time.Minute
	day        slot = slot(24 * time.Hour / slotLength)
	week            = 7 * day
)

func slotAt(t time.Time) slot { return slot(t.Unix() / int64(slotLength.Seconds())) }

// outgoing is a payment as the controls see it.
type outgoing struct {
	payment   *pb.Payment
	reference process.Reference
	org       process.Org
	account   string
	amount    money.Amount
	likeness  int64
	// slot is that of its day if it is scheduled, or a year of payments could be made to leave together.
	slot      slot
	scheduled bool
}

func outgoingOf(statuses []*pb.Status) (all []outgoing) {
	now := time.Now()
	for _, s := range statuses {
		if !counts(s) {
			continue
		}
		p := s.GetPayment()
		o := outgoing{
			payment: p, reference: process.ReferenceOf(s), org: process.Org(s.GetOrg()), account: payments.AccountPaid(p.GetBeneficiary()),
			amount: money.Of(p.GetAmount()), slot: slotAt(now),
		}
		if due := s.GetPolicy().GetDue().AsTime(); due.After(now) {
			o.slot, o.scheduled = slotAt(due), true
		}
		// A creditor's reference stands in a memo's place. The sum is stored, so its making must not change.
		memo := cmp.Or(strings.ToLower(strings.Join(strings.Fields(p.GetMemo()+" "+p.GetCreditorReference()), " ")), "\n"+s.GetReference())
		sum := sha256.Sum256([]byte(s.GetOrg() + "\n" + o.account + "\n" + o.amount.String() + "\n" + memo))
		o.likeness = int64(binary.BigEndian.Uint64(sum[:]))
		all = append(all, o)
	}
	return all
}

// window is the slots within a reach of the payment's, before it and after it. Those of two scheduled payments are
// midnights, and one that is exactly a day or a week away is outside.
func (o outgoing) window(reach slot) (first, last slot) {
	if o.scheduled {
		return o.slot - reach + 1, o.slot + reach - 1
	}
	return o.slot - reach, o.slot + reach
}
