package onboardings

import (
	"regexp"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Forms implements process.Kind.
func (Kind) Forms() []process.Form {
	return []process.Form{{
		Name: "onboarding", Title: "Open an account", Submit: "Start onboarding", Prefix: "onb", Role: process.Maker,
		About:   "Onboarding verifies and screens the holder, and then opens the account.",
		Short:   "Check an applicant, and open their account",
		Example: `  sluice start onboarding acme-gbp --org acme --account gbp --currency GBP --holder "Acme Ltd" --country GB`,
		Fields: []process.Field{
			{Path: "onboarding.account", Label: "Account id", Hint: "Such as payroll-gbp.", Required: true, Half: true, Flag: "account", Usage: "the new account's id"},
			{Path: "onboarding.currency", Label: "Currency", Hint: "Such as GBP.", Required: true, Half: true, Flag: "currency", Usage: "its currency"},
			{Path: "onboarding.holder.name", Label: "Holder name", Required: true, Flag: "holder", Usage: "the holder's name"},
			{Path: "onboarding.holder.country", Label: "Country", Hint: "Two letters, such as GB.", Required: true, Flag: "country", Usage: "the holder's country, such as GB"},
			{
				Path: "onboarding.holder.birthDate", Label: "Birth date", Hint: "If the holder is a person: 1962-11-23, or only the year.",
				Flag: "birth-date", Usage: "the holder's birth date, such as 1962-11-23, or only the year",
			},
			{Path: "onboarding.owners", Label: "Owners", Hint: "One on each line. A country and a birth date may follow: Ann Lee, GB, born 1962-11-23", Type: process.TextArea, Read: readOwners},
			{Path: "onboarding.owners.name", Flag: "owner", Usage: `the name of an owner, or "Ann Lee, born 1962-11-23"; give it once for each`, Read: readOwner},
		},
	}}
}

var (
	withCountry = regexp.MustCompile(`^(.+),\s*([A-Z]{2})$`)
	// A whole date needs no "born", so that it never becomes part of a name.
	withBirthDate = regexp.MustCompile(`(?i)^(.+?),\s*(?:born\s+(.*\d.*)|(\d+[-./]\d+[-./]\d+))$`)
)

func owner(typed string) *pb.Party {
	if parts := withBirthDate.FindStringSubmatch(strings.TrimSpace(typed)); parts != nil {
		return &pb.Party{Name: parts[1], BirthDate: parts[2] + parts[3]}
	}
	return &pb.Party{Name: strings.TrimSpace(typed)}
}

func readOwner(message proto.Message, typed string) {
	o := message.(*pb.Onboarding)
	o.Owners = append(o.Owners, owner(typed))
}

func readOwners(message proto.Message, typed string) {
	o := message.(*pb.Onboarding)
	for line := range strings.Lines(typed) {
		party := owner(line)
		if parts := withCountry.FindStringSubmatch(party.GetName()); parts != nil {
			party.Name, party.Country = parts[1], parts[2]
		}
		if party.GetName() != "" {
			o.Owners = append(o.Owners, party)
		}
	}
}
