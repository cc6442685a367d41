package payins

import (
	"slices"
	"strings"
	"unicode/utf8"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/bank"
)

// Parties implements process.Kind. All texts make one party, and so one step.
func (Kind) Parties(s *pb.Status) []process.Party {
	var all process.Party
	add := func(field string, sort process.TextSort, text string) {
		all.Add(process.Screenable{Field: field, Sort: sort, Text: text})
	}
	details := s.GetPayIn().GetDetails()
	all.Add(process.Screenable{Field: "sender.name", Sort: process.Name, Text: s.GetPayIn().GetSender().GetName(), Country: senderIn(details).GetCountry()})
	for _, p := range details.GetParties() {
		all.Add(process.Screenable{Field: p.GetRole() + ".name", Sort: process.Name, Text: p.GetName(), Country: p.GetCountry()})
		add(p.GetRole()+".address", process.Prose, p.GetAddress())
		add(p.GetRole()+".country", process.Country, p.GetCountry())
		add(p.GetRole()+".residence", process.Country, p.GetResidence())
		add(p.GetRole()+".iban", process.Country, bank.CountryOfIBAN(p.GetIban()))
		add(p.GetRole()+".bic", process.Country, bank.CountryOfBIC(p.GetBic()))
	}
	add("senderReference", process.Prose, details.GetSenderReference())
	for _, reading := range readings(details.GetRemittance()) {
		add("remittance", process.Prose, reading)
	}
	for _, doubt := range details.GetDoubts() {
		sort := process.Prose
		if strings.HasSuffix(doubt.GetField(), ".name") {
			sort = process.Name
		}
		add(doubt.GetField(), sort, doubt.GetShown())
	}
	return []process.Party{all}
}

func senderIn(details *pb.PayInDetails) *pb.PayInParty {
	if parties := details.GetParties(); len(parties) > 0 && parties[0].GetRole() == sender {
		return parties[0]
	}
	return nil
}

// readings joins lines with spaces. Banks cut a text after 35, 70 or 140 characters, also within a word,
// so where a line is that long there is a second reading, without the space.
func readings(lines []string) []string {
	var glued strings.Builder
	for _, line := range lines {
		if glued.WriteString(line); utf8.RuneCountInString(line)%35 != 0 {
			glued.WriteByte(' ')
		}
	}
	return slices.Compact([]string{strings.Join(lines, " "), strings.TrimSpace(glued.String())})
}

// Screenable reports whether a screening without a hit shows that a pay-in is clean.
func Screenable(in *pb.PayIn) bool {
	return process.IsName(in.GetSender().GetName()) && len(in.GetDetails().GetDoubts()) == 0
}
