package statement_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

const camtMentions = `<TxDtls><Amt Ccy="EUR">1</Amt><RltdPties>
<Dbtr><Pty><Nm>Ann</Nm><PstlAdr><TwnNm>Havana</TwnNm><Ctry>CU</Ctry><AdrLine>c/o Bob</AdrLine></PstlAdr><CtryOfRes>KP</CtryOfRes>
<CtctDtls><Nm>Cy</Nm></CtctDtls></Pty></Dbtr><DbtrAcct><Id><IBAN>IR01</IBAN></Id></DbtrAcct>
<UltmtDbtr><Pty><Nm>Di</Nm></Pty></UltmtDbtr><UltmtCdtr><Pty><Nm>Ed</Nm></Pty></UltmtCdtr></RltdPties>
<RltdAgts><DbtrAgt><FinInstnId><BICFI>BMJIIRTH</BICFI><Nm>Melli</Nm></FinInstnId></DbtrAgt></RltdAgts>
<RmtInf><Ustrd>one</Ustrd><Ustrd>two</Ustrd><Strd><CdtrRefInf><Ref>three</Ref></CdtrRefInf><AddtlRmtInf>four</AddtlRmtInf></Strd></RmtInf>
<AddtlTxInf>five</AddtlTxInf></TxDtls>`

func TestCamtGivesEveryPartyAndTextOfACredit(t *testing.T) {
	t.Parallel()
	want := &statement.Credit{
		Sender: statement.Party{Role: "debtor", Name: "Ann", Address: "Havana c/o Bob", Country: "CU", Residence: "KP", IBAN: "IR01"},
		Others: []statement.Party{
			{Role: "otherParty", Name: "Cy"}, {Role: "ultimateDebtor", Name: "Di"}, {Role: "ultimateCreditor", Name: "Ed"},
			{Role: "senderBank", Name: "Melli", BIC: "BMJIIRTH"},
		},
		Remittance: "one\ntwo\nthree\nfour\nfive\nsix",
	}
	early := strings.NewReplacer("<Pty>", "", "</Pty>", "", "BICFI", "BIC").Replace(camtMentions)
	agent := strings.NewReplacer("<Pty>", "<Agt><FinInstnId>", "</Pty>", "</FinInstnId></Agt>").Replace(camtMentions)
	for _, transfers := range []string{camtMentions, early, agent, camtMentions + early} {
		entry := `<Ntry><Amt Ccy="EUR">2</Amt><CdtDbtInd>CRDT</CdtDbtInd><NtryDtls>` + transfers + `</NtryDtls><AddtlNtryInf>six</AddtlNtryInf></Ntry>`
		for _, part := range mustRead(t, camtOf(entry), statement.Options{}).lines[0].Written() {
			assert.Equal(t, want, part.Credit)
			assert.Equal(t, "Ann", part.Counterparty)
		}
	}
}
