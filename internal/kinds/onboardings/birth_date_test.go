package onboardings_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/onboardings"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestBirthDates(t *testing.T) {
	t.Parallel()
	for typed, want := range map[string]string{
		"1962-11-23": "1962-11-23", " 1962 ": "1962", "3 nov 1962": "1962-11-03", "1962/2/3": "1962-02-03",
		"03/04/1962": "", "1962-02-30": "", "62": "", "1862": "", "2999": "", "1962-11": "", "19621123": "",
	} {
		o := &pb.Onboarding{Account: "a", Currency: "GBP", Holder: &pb.Party{Name: "Acme", Country: "GB"}}
		giveOwner(o, "Lee, Ann, country=GB, born "+typed)
		var problems process.Problems
		s := &pb.Status{Process: &pb.Status_Onboarding{Onboarding: o}}
		onboardings.Kind{}.Normalise(s, &problems)
		if want == "" {
			require.Len(t, problems, 1, typed)
			assert.Equal(t, "onboarding.owners[0].birthDate", problems[0].Field)
			continue
		}
		require.Empty(t, problems, typed)
		assert.Equal(t, process.Screenable{Field: "owners[0].name", Sort: process.Name, Text: "Lee, Ann", Country: "GB", BirthDate: want},
			onboardings.Kind{}.Parties(s)[1].Texts[0])
	}
}

func giveOwner(o *pb.Onboarding, typed string) {
	for _, field := range (onboardings.Kind{}).Forms()[0].Fields {
		if field.Flag == "owner" {
			field.Read(o, typed)
		}
	}
}

func TestAnOwnersCountryIsNeverGuessed(t *testing.T) {
	t.Parallel()
	for typed, want := range map[string][3]string{
		"Siemens, AG": {"Siemens, AG"}, "Smith, Country Homes Ltd": {"Smith, Country Homes Ltd"},
		"Siemens, AG, country=DE": {"Siemens, AG", "DE"}, "Ann Lee, born Nov 3, 1962, country=GB": {"Ann Lee", "GB", "Nov 3, 1962"},
	} {
		o := &pb.Onboarding{}
		giveOwner(o, typed)
		owner := o.GetOwners()[0]
		assert.Equal(t, want, [3]string{owner.GetName(), owner.GetCountry(), owner.GetBirthDate()}, typed)
	}
}
