package e2e

import (
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

func toOwn(account string) func(*pb.Payment) {
	return func(p *pb.Payment) { p.Beneficiary = &pb.Beneficiary{Account: account} }
}

func TestATransferBetweenOwnAccountsIsOneMovement(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, "accounts: [{org: demo, id: savings, currency: EUR}, {org: other, id: theirs, currency: EUR}]"))
	for _, account := range []string{"eur", "usd", "theirs"} {
		_, err := w.Maker.TryPay("wrong", toOwn(account))
		assert.Contains(t, testbed.RequireError(t, err, codes.InvalidArgument, "INVALID_REQUEST"), "payment.beneficiary.account")
	}

	w.MustSluice("start", "payment", "at-once", "--account", "eur", "--amount", "100", "--to-account", "savings")
	s := w.Operator.AwaitEnd("at-once", process.Completed)
	assert.Equal(t, pb.Scheme_SCHEME_BOOK, s.GetPayment().GetScheme())
	require.Len(t, s.GetEntries(), 2)
	assert.Equal(t, s.GetEntries()[0].GetMovement(), s.GetEntries()[1].GetMovement())
	w.KeepHistory("own-accounts", s)

	w.Maker.Pay("too-much", toOwn("eur"), testbed.Amount("100.01"), func(p *pb.Payment) { p.Account = "savings" })
	w.Maker.AwaitEnd("too-much", process.Rejected(pb.Reason_REASON_INSUFFICIENT_FUNDS))
	for _, id := range []string{"approved", "cancelled", "frozen"} {
		w.Maker.Pay(id, toOwn("savings"), testbed.NeedsApproval)
		w.Maker.AwaitWait(id, approval)
	}
	w.Maker.AssertBalance("eur", "999600.00", "300.00")
	w.Approver.Decide("approved", approval, approve)
	w.KeepHistory("own-accounts-approved", w.Maker.AwaitEnd("approved", process.Completed))
	w.Maker.Decide("cancelled", noWait, cancel)
	w.Maker.AwaitEnd("cancelled", process.Cancelled)

	w.Analyst.Start(testbed.CaseOf("freeze", &pb.Case{Account: "savings"}))
	w.Analyst.Resolve(w.Analyst.AwaitWait("freeze", compliance), reject)
	w.Analyst.AwaitEnd("freeze", process.Rejected(pb.Reason_REASON_ACCOUNT_FROZEN))
	w.Approver.Decide("frozen", approval, approve)
	w.Maker.AwaitEnd("frozen", process.Rejected(pb.Reason_REASON_ACCOUNT_FROZEN))

	w.Maker.AssertBalance("eur", "999800.00", "0.00")
	w.Maker.AssertBalance("savings", "200.00", "0.00")
	assert.Empty(t, w.Transfers())
}

func TestSluiceChoosesTheSchemeAndARepeatMayLeaveItOut(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, "accounts: [{org: demo, id: pounds, currency: GBP, opening: 500}]"))
	first := w.Maker.Pay("p")
	assert.Equal(t, pb.Scheme_SCHEME_SEPA, first.GetPayment().GetScheme())
	assert.NotEmpty(t, w.Maker.AwaitEnd("p", process.Completed).GetPayment().GetExecutionDate())
	pasted := w.Maker.Pay("p", func(p *pb.Payment) { p.Beneficiary.Iban = "\u202aDE89 3704\u200e 0044 0532 0130 00\u202c" })
	assert.Equal(t, first.GetStartedAt().AsTime(), pasted.GetStartedAt().AsTime())
	_, err := w.Maker.TryPay("p", func(p *pb.Payment) { p.Scheme = pb.Scheme_SCHEME_SEPA_INSTANT })
	testbed.RequireError(t, err, codes.AlreadyExists, "ID_REUSED")

	out, err := w.Sluice("start", "payment", "us", "--account", "eur", "--amount", "1", "--to", "Ada", "--routing-number", "021000021", "--account-number", "1")
	require.Error(t, err)
	assert.Contains(t, out, "payment.beneficiary.routingNumber: cannot be paid in EUR")
	w.MustSluice("start", "payment", "uk", "--account", "pounds", "--amount", "1", "--to", "Ada", "--sort-code", "60-16-13", "--account-number", "31926819", "--scheme", "uk")
	assert.Equal(t, "601613", w.Maker.Status("uk").GetPayment().GetBeneficiary().GetSortCode())
}
