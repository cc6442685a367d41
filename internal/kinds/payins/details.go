package payins

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

// The limits of what is kept and screened. More is a doubt, since money that has arrived cannot be refused.
const (
	maxRemittance = 5000
	maxParties    = 25
)

const sender = "sender"

// Received is the pay-in that a rail tells of.
func Received(rail process.Partner, told callback.Data) *pb.PayIn {
	r := reader{&pb.PayInDetails{}}
	name := r.text("sender.name", told.Sender.Name, process.MaxMemo)
	told.Sender.Name = ""
	told.Sender.Role, told.UltimateDebtor.Role, told.UltimateCreditor.Role = sender, "ultimateDebtor", "ultimateCreditor"
	for _, party := range slices.Concat([]callback.Party{told.Sender, told.UltimateDebtor, told.UltimateCreditor}, told.Others) {
		if len(r.Parties) == maxParties {
			r.doubt("parties", fmt.Sprintf("are more than %d, and the rest were not screened", maxParties), "")
			break
		}
		r.party(party)
	}
	r.SenderReference = r.text("senderReference", told.SenderReference, process.MaxMemo)
	r.remittance(told.Remittance)
	return &pb.PayIn{
		Rail: string(rail), TransferId: process.Tidy(told.ID, process.MaxMemo), Amount: told.Amount.Proto(),
		StatementReference: process.Tidy(string(told.Reference), process.MaxName),
		Org:                process.Tidy(string(told.Org), process.MaxName), Account: process.Tidy(string(told.Account), process.MaxName),
		Sender: &pb.Party{Name: name}, Resembles: told.Resembles, Details: r.PayInDetails,
	}
}

// reader makes a rail's words fit to store, and notes what that hides.
type reader struct{ *pb.PayInDetails }

func (r reader) doubt(field, why, shown string) {
	r.Doubts = append(r.Doubts, &pb.Doubt{Field: field, Why: why, Shown: shown})
}

func (r reader) text(field, text string, limit int) string {
	if shown, reordered := asShown(text); reordered {
		r.doubt(field, "has control characters that change the order of its letters", process.Tidy(shown, limit))
	}
	if utf8.RuneCountInString(process.Tidy(text, limit+1)) > limit {
		r.doubt(field, fmt.Sprintf("has over %d characters, and the rest were not screened", limit), "")
	}
	return process.Tidy(text, limit)
}

func (r reader) remittance(text string) {
	left := utf8.RuneCountInString(r.text("remittance", text, maxRemittance))
	for line := range strings.Lines(text) {
		if line = process.Tidy(line, max(0, left)); line != "" {
			r.Remittance, left = append(r.Remittance, line), left-utf8.RuneCountInString(line)-1
		}
	}
}

func (r reader) country(field, text string) string {
	var problems process.Problems
	code := problems.Country(field, process.Tidy(text, process.MaxName))
	if len(problems) > 0 {
		r.doubt(field, problems[0].Text, "")
		return ""
	}
	return code
}

func (r reader) party(p callback.Party) {
	code := func(field, text string) string {
		return strings.ToUpper(strings.ReplaceAll(r.text(p.Role+field, text, process.MaxName), " ", ""))
	}
	party := &pb.PayInParty{
		Name: r.text(p.Role+".name", p.Name, process.MaxMemo), Address: r.text(p.Role+".address", p.Address, process.MaxMemo),
		Country: r.country(p.Role+".country", p.Country), Residence: r.country(p.Role+".residence", p.Residence),
		Iban: code(".iban", p.IBAN), Bic: code(".bic", p.BIC),
	}
	if proto.Size(party) > 0 {
		party.Role = p.Role
		r.Parties = append(r.Parties, party)
	}
}

// Repeats reports whether a pay-in that was stored without details is the one that is now told of with them.
// Such a one may have direction controls in its sender's name, or spaces in their place.
func Repeats(stored, told *pb.Status) bool {
	if stored.GetPayIn() == nil || stored.GetPayIn().GetDetails() != nil {
		return false
	}
	bare := func(s *pb.Status) *pb.Status {
		in := proto.CloneOf(s.GetPayIn())
		in.Details, in.Sender = nil, &pb.Party{Name: strings.ReplaceAll(process.Tidy(in.GetSender().GetName(), process.MaxMemo), " ", "")}
		return &pb.Status{Process: &pb.Status_PayIn{PayIn: in}}
	}
	return process.SameRequest(bare(stored), bare(told))
}
