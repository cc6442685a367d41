package payins_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payins"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

func received(d callback.Data) *pb.Status {
	d.Amount = money.Amount{Minor: 100, Currency: "EUR"}
	return &pb.Status{Process: &pb.Status_PayIn{PayIn: payins.Received("bank", d)}}
}

func screened(t *testing.T, s *pb.Status) (texts []string) {
	t.Helper()
	parties := payins.Kind{}.Parties(s)
	require.Len(t, parties, 1)
	for _, text := range parties[0].Texts {
		texts = append(texts, text.Field+"="+text.Text)
	}
	return texts
}

func TestEveryTextOfAPayInIsScreened(t *testing.T) {
	t.Parallel()
	full := strings.Repeat("x", 32) + " Mo"
	s := received(callback.Data{
		Sender:           callback.Sender{Name: "דוד\u200f Ltd", Address: "1 Road", Country: "irn", IBAN: "cu12 34", BIC: "abcdkp22"},
		UltimateCreditor: callback.Party{Name: "Ed"}, Others: []callback.Party{{Role: "senderBank", Name: "Melli"}}, Remittance: full + "\r\nrey\nend",
	})
	assert.Equal(t, []string{
		"sender.name=דוד Ltd", "sender.address=1 Road", "sender.country=IR", "sender.iban=CU", "sender.bic=KP", "ultimateCreditor.name=Ed",
		"senderBank.name=Melli", "remittance=" + full + " rey end", "remittance=" + full + "rey end",
	}, screened(t, s))
	assert.True(t, payins.Screenable(s.GetPayIn()))
}

func TestWhatScreeningCannotVouchForIsNotClean(t *testing.T) {
	t.Parallel()
	ann := callback.Sender{Name: "Ann"}
	for want, told := range map[string]callback.Data{
		"remittance=for Morey":            {Remittance: "for Morey"},
		"sender.name=Logan Morey":         {Sender: callback.Sender{Name: "\u202eyeroM nagoL"}},
		"remittance=for Logan Morey, Esq": {Sender: ann, Remittance: "for Logan \u202eyeroM\u202c, Esq"},
		"ultimateDebtor.name=Morey":       {Sender: ann, UltimateDebtor: callback.Party{Name: "\u202by\u200fe\u200fr\u200fo\u200fM\u202c"}},
		"sender.name=Ann":                 {Sender: ann, Remittance: strings.Repeat("padding\n", 700) + "Morey"},
		"sender.name=Bob":                 {Sender: callback.Sender{Name: "Bob", Country: "Iran"}},
	} {
		s := received(told)
		assert.Contains(t, screened(t, s), want)
		assert.False(t, payins.Screenable(s.GetPayIn()), want)
	}
}

func TestAPayInWithoutDetailsIsRepeatedByOneWithThem(t *testing.T) {
	t.Parallel()
	told := received(callback.Data{ID: "1", Sender: callback.Sender{Name: "Ann\u200e Lee", Country: "GB"}, Remittance: "Rent"})
	stored := received(callback.Data{ID: "1", Sender: callback.Sender{Name: "Ann Lee"}})
	assert.False(t, payins.Repeats(stored, told) || process.SameRequest(stored, told), "it had its details, and they were others")
	stored.GetPayIn().Details, stored.GetPayIn().Sender.Name = nil, "Ann\u200e Lee"
	assert.True(t, payins.Repeats(stored, told))
	stored.GetPayIn().Account = "other"
	assert.False(t, payins.Repeats(stored, told))
	assert.False(t, payins.Repeats(nil, told))
}
