package process

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// addBankWords puts on a payment what its bank may say at any time, even once the workflow has gone.
// That is stored only in the decisions, which no later write of the record can overtake.
func addBankWords(s *pb.Status) {
	p := s.GetPayment()
	if p == nil {
		return
	}
	p.Changes = changesIn(s)
	for _, d := range s.GetDecisions() {
		if p.GetBankReason() == nil && s.GetReason() == pb.Reason_REASON_SETTLEMENT_DECLINED {
			p.BankReason = d.GetBankReason()
		}
	}
}

// changesIn lists the notices of change, each once however often it was sent.
func changesIn(s *pb.Status) (all []*pb.ChangeNotice) {
	for i, d := range s.GetDecisions() {
		repeats := func(earlier *pb.Decision) bool { return proto.Equal(earlier.GetChange(), d.GetChange()) }
		if d.GetChange() != nil && !slices.ContainsFunc(s.GetDecisions()[:i], repeats) {
			change := proto.CloneOf(d.GetChange())
			change.Time = d.GetTime()
			all = append(all, change)
		}
	}
	return all
}

// changeEvent is in the id of the event for a notice of change.
const changeEvent = "change_"

// ToldOfChange reports whether any of these events' ids is that of a notice of change.
func ToldOfChange(ids []string) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return strings.Contains(id, "_"+changeEvent) })
}

// hideConfidentialReasons leaves a status as if the bank had given no reason.
func hideConfidentialReasons(s *pb.Status) {
	if p := s.GetPayment(); p.GetBankReason().GetConfidential() {
		p.BankReason = nil
	}
	if back := s.GetReturn(); back.GetBankReason().GetConfidential() {
		back.BankReason = nil
	}
}

// ReasonWords is a bank's reason in a line, or empty for none.
func ReasonWords(r *pb.BankReason) string {
	switch {
	case r == nil:
		return ""
	case r.GetConfidential():
		return r.GetCode() + ": " + r.GetText() + " The customer is not told."
	default:
		return r.GetCode() + ": " + r.GetText()
	}
}
