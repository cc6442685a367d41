package reconciliations

import (
	"cmp"
	"fmt"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Summary implements process.Kind.
func (Kind) Summary(s *pb.Status) string {
	return "Statement " + cmp.Or(s.GetReconciliation().GetName(), s.GetId())
}

// Account implements process.Kind.
func (Kind) Account(*pb.Status) string { return "" }

// Facts implements process.Kind.
func (Kind) Facts(s *pb.Status) (f process.Facts) {
	r := s.GetReconciliation()
	t := r.GetTally()
	f.Add("Unreadable", r.GetProblem())
	f.Add("Checked", fmt.Sprintf("%d of %d lines", r.GetChecked(), r.GetLines()))
	f.Count("Matched", t.GetMatched())
	f.Count("Seen before", t.GetSeenBefore())
	f.Count("Not booked yet", r.GetPending())
	f.Count("Another amount", t.GetOtherAmount())
	f.Count("At the bank only", t.GetBankOnly())
	f.Count("In the ledger only", t.GetLedgerOnly())
	f.Count("Duplicate", t.GetDuplicate())
	f.Count("Out of balance", t.GetOutOfBalance())
	f.Count("Not our account", t.GetOtherAccount())
	f.Count("Open breaks", t.GetOpenBreaks())
	f.Count("Open elsewhere", t.GetOpenElsewhere())
	for _, id := range t.GetOpenIn() {
		f.Link("Open in", id, s.GetOrg(), id)
	}
	return f
}

// Money implements process.Kind.
func (Kind) Money(*pb.Status) string { return process.NoMoney }

// Stages implements process.Kind.
func (Kind) Stages(*pb.Status) []process.Stage {
	return []process.Stage{{Step: pb.Step_STEP_READ}, {Step: pb.Step_STEP_MATCH}, {Step: pb.Step_STEP_REPORT}}
}

// Choices implements process.Kind.
func (Kind) Choices(*pb.Status) process.Choices {
	return process.Choices{
		Approve: process.Meaning{Label: "Resolve breaks", Effect: "The breaks given, or else all that are open, are marked as resolved. No money moves."},
		Reject:  process.Meaning{Label: "Reject"},
		Fields:  []process.Field{{Path: "breaks", Label: "Break numbers", Hint: "Such as 7, 9. Empty resolves all that are open."}},
	}
}

// Whose names a break's customer, as ORG/ACCOUNT. It is empty if none is known.
func Whose(l *pb.ReportLine) string { return strings.TrimSuffix(l.GetOrg()+"/"+l.GetAccount(), "/") }

// Where says which entries a break is about, in the file and in the ledger.
func Where(l *pb.ReportLine) string {
	var places []string
	if l.GetEntry() > 0 {
		places = append(places, fmt.Sprintf("entry %d (%s)", l.GetEntry(), l.GetPlace()))
	} else if l.GetPlace() != "" {
		places = append(places, l.GetPlace())
	}
	if l.GetBook() != "" {
		places = append(places, fmt.Sprintf("%s entry %d", l.GetBook(), l.GetLedgerEntry()))
	}
	return strings.Join(places, ", ")
}
