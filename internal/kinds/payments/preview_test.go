package payments_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
)

func TestAnOutlookPromisesOnlyWhatIsKnown(t *testing.T) {
	t.Parallel()
	limits := &pb.LimitsInForce{Currency: "EUR", ApprovalFrom: "100.00", TwoApproversFrom: "1000.00", DailyTotal: "5000.00"}
	eur := func(value string) *pb.Money { return &pb.Money{Value: value, Currency: "EUR"} }
	for _, c := range []struct {
		outlook payments.Outlook
		want    string
	}{
		{payments.Outlook{Limits: limits, Amount: eur("99.99")}, `^It is below the approval threshold of 100.00 EUR, so it leaves at once.* may still need approval`},
		{payments.Outlook{Limits: limits, Amount: eur("99.99"), Own: true}, `called back\.$`},
		{payments.Outlook{Limits: limits, Amount: eur("1"), Day: "2027-01-28"}, `leaves for 2027-01-28`},
		{payments.Outlook{Limits: limits, Amount: eur("1"), Asked: true}, `^An approver must`},
		{payments.Outlook{Limits: limits, Amount: eur("100")}, `^An approver must`},
		{payments.Outlook{Limits: limits, Amount: eur("5000")}, `^Two approvers must`},
		{payments.Outlook{Limits: limits, Amount: eur("5000.01")}, `^It will be rejected`},
		{payments.Outlook{Limits: limits, Amount: eur("5000.01"), Own: true}, `^Two approvers must`},
		{payments.Outlook{Limits: limits}, `^A total of 100.00 EUR or more must be approved`},
		{payments.Outlook{Limits: limits, Asked: true}, `^It must be approved`},
		{payments.Outlook{Limits: &pb.LimitsInForce{Currency: "EUR"}, Amount: eur("0.01")}, `^An approver must`},
	} {
		assert.Regexp(t, c.want, c.outlook.String())
	}
}
