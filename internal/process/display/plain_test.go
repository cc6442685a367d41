package display_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

func TestPlainRewordsOurNamesAndNobodyElses(t *testing.T) {
	t.Parallel()
	for said, want := range map[string]string{
		"VERDICT_ANSWER is no answer to WAIT_APPROVAL":             "“answer” is no answer to “approval”",
		"give a routingNumber, or an iban":                         "give a routing number, or an IBAN",
		"payment.beneficiary.sortCode: SEPA_INSTANT takes none.":   "beneficiary sort code: SEPA instant takes none.",
		"onboarding.owners[0].birthDate: is in the future":         "owner 1 birth date: is in the future",
		`give --date-order "dmy" or --date-order "mdy"`:            "give “Order of dates: Day first” or “Order of dates: Month first”",
		"the row has no currency: give --currency, or another":     "the row has no currency: give “Currency”, or another",
		"name it with --ours, or with --account":                   "name it with “Ours”, or with “Bank account”",
		"is over the limit of 65536 bytes":                         "is too large",
		"must be the SHA-256 that uploading the file answered":     "is required: choose a file",
		"the deadline passed at 2027-01-04T09:30:00Z":              "the deadline passed at 09:30:00 UTC on 4 Jan 2027",
		`"routingNumber --x" of johnSmith's pay--run in file.xlsx`: `"routingNumber --x" of johnSmith's pay--run in file.xlsx`,
	} {
		assert.Equal(t, want, display.Plain(said))
	}
}

func TestNoStateSaysItselfTwice(t *testing.T) {
	t.Parallel()
	for number := range pb.Reason_name {
		s := &pb.Status{Kind: pb.Kind_KIND_PAYMENT, State: pb.State_STATE_REJECTED, Reason: pb.Reason(number), EndedAt: timestamppb.Now()}
		if s.GetReason() == pb.Reason_REASON_RECORDING_FAILED {
			s.State, s.EndedAt = pb.State_STATE_FAILED, nil
		}
		assert.Equal(t, 1, strings.Count(display.State(s), process.Word(s.GetState())), display.State(s))
	}
}
