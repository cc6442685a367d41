package display

import (
	"strconv"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Count reads "1 row" or "1,200 rows".
func Count(n int32, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return grouped(n) + " " + noun
}

func grouped(n int32) string { return Number(&pb.Money{Value: strconv.Itoa(int(n))}) }

// ItemState says where the items in a state are. Those of an invalid batch were never payments.
func ItemState(b *pb.Batch, state pb.State) string {
	switch invalid := b.GetProblem() != ""; {
	case invalid && state == pb.State_STATE_REJECTED:
		return "bad"
	case invalid || state == pb.State_STATE_RUNNING:
		return "not sent"
	default:
		return process.Word(state)
	}
}

// Progress counts a batch's items by their state. It is empty for any other process.
func Progress(b *pb.Batch) string {
	var parts []string
	for _, t := range b.GetStates() {
		if t.GetCount() > 0 {
			parts = append(parts, grouped(t.GetCount())+" "+ItemState(b, t.GetState()))
		}
	}
	return strings.Join(parts, ", ")
}

// BankDetails is where a beneficiary is paid.
func BankDetails(to *pb.Beneficiary) string {
	return Joined(" ", to.GetIban(), to.GetRoutingNumber(), to.GetSortCode(), to.GetAccountNumber())
}

var itemWarnings = map[pb.Warning]string{
	pb.Warning_WARNING_DUPLICATE:   "repeats an earlier row or payment",
	pb.Warning_WARNING_SPLIT:       "with others to this account, reaches the approval threshold",
	pb.Warning_WARNING_DAILY_LIMIT: "past the daily limit of unapproved payments",
	pb.Warning_WARNING_NEW_DETAILS: "new bank details for this name",
}

// ItemNote is all that is amiss with an item.
func ItemNote(item *pb.Item) string {
	notes := []string{Plain(item.GetProblem())}
	if reason := item.GetReason(); reason != pb.Reason_REASON_UNSPECIFIED && reason != pb.Reason_REASON_BATCH_INVALID {
		notes = append(notes, process.Word(reason))
	}
	notes = append(notes, process.ReasonWords(item.GetBankReason()))
	for _, warning := range item.GetWarnings() {
		notes = append(notes, itemWarnings[warning])
	}
	if item.GetPayment() != "" {
		notes = append(notes, "now the payment "+item.GetPayment())
	}
	return Joined("; ", notes...)
}
