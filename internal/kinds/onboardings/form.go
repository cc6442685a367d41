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
			{Path: "onboarding.owners", Label: "Owners", Hint: "Those who own or control the holder. A country is two letters, and a birth date 1962-11-23 or only the year.",
				Rows: &process.Rows{Most: maxOwners, More: "More owners", Columns: []process.Field{
					{Path: "name", Label: "Owner %d name"}, {Path: "country", Label: "Owner %d country"}, {Path: "birthDate", Label: "Owner %d birth date"},
				}}},
			{Path: "onboarding.owners.name", Flag: "owner", Read: readOwner,
				Usage: `the name of an owner, or "Ann Lee, country=GB, born 1962-11-23"; give it once for each`},
		},
		Preview: func(s *pb.Status, _ *pb.LimitsInForce) process.Preview {
			return process.Preview{
				Summary: Kind{}.Summary(s), Facts: Kind{}.Facts(s), Follows: "The account is opened once the holder is verified, and all these names are screened.",
			}
		},
	}}
}

var (
	// A country needs its word, since a name such as "Siemens, AG" ends as if it had one.
	withCountry = regexp.MustCompile(`(?i),\s*country\s*=([^,]*)`)
	// A whole date needs no "born", so that it never becomes part of a name.
	withBirthDate = regexp.MustCompile(`(?i)^(.+?),\s*(?:born\s+(.*\d.*)|(\d+[-./]\d+[-./]\d+))$`)
)

func readOwner(message proto.Message, typed string) {
	owner := &pb.Party{Name: strings.TrimSpace(typed)}
	if parts := withCountry.FindStringSubmatch(typed); parts != nil {
		owner.Name, owner.Country = strings.TrimSpace(strings.Replace(typed, parts[0], "", 1)), parts[1]
	}
	if parts := withBirthDate.FindStringSubmatch(owner.GetName()); parts != nil {
		owner.Name, owner.BirthDate = parts[1], parts[2]+parts[3]
	}
	o := message.(*pb.Onboarding)
	o.Owners = append(o.Owners, owner)
}
