package filerail

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/kinds/reconciliations"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

// reconcileFile stores a reconciliation that has its report at once.
func (b *bank) reconcileFile(ctx context.Context, file store.FileHash, name string) (process.Reference, error) {
	b.reconciled.Add(1)
	s := reconciliations.FromInbox(b.Partner, ourIBAN, string(file), name)
	process.End(s, process.Completed, time.Now())
	if err := b.DB.Write(ctx, func(tx store.Tx) error { _, err := tx.Claim(ctx, s); return err }); err != nil {
		return "", err
	}
	record, err := b.DB.Claimant(ctx, s)
	return process.ReferenceOf(record.Status), err
}

// sendStatement also gives up waiting for payments, which no worker ends here.
func (b *bank) sendStatement(content string) {
	b.send(content)
	b.poll(longestWait + time.Second)
	require.NoFileExists(b.t, b.path(fileName))
}

func camt053(id string, entries ...string) string {
	return strings.NewReplacer("DbtCdtNtfctn", "Stmt", "Ntfctn", "Stmt").Replace(camt054(id, entries...))
}

func mt940(lines ...string) string {
	closing := 1000
	for _, line := range lines {
		var mark rune
		var euros int
		_, _ = fmt.Sscanf(line, ":61:2603010301%c%d", &mark, &euros)
		closing += map[rune]int{'C': euros, 'D': -euros}[mark]
	}
	return fmt.Sprintf(":20:S\n:25:%s\n:60F:C260228EUR1000,\n%s:62F:C260301EUR%d,\n", ourIBAN, strings.Join(lines, ""), closing)
}

func mtLine(amount, references, narrative string) string {
	return ":61:2603010301" + amount + "," + references + "\n:86:" + narrative + "\n"
}

func TestAStatementIsReconciledOnceItsMoneyRests(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	b.send(camt053("s", entry("DBIT", "100", "D", detail(ours, "")), entry("DBIT", "7", "X", detail("SL0000000000000000000000000B", ""))))
	b.poll(time.Minute)
	require.Len(t, b.taken, 1, "it is read once")
	assert.Zero(t, b.reconciled.Load(), "the payment has not ended")

	require.NoError(t, b.DB.Write(t.Context(), func(tx store.Tx) error {
		record, err := tx.Lock(t.Context(), ours)
		require.NoError(t, err)
		process.End(record.Status, process.Completed, b.now)
		return tx.Save(t.Context(), 0, record.Status)
	}))
	b.poll(0)
	assert.EqualValues(t, 1, b.reconciled.Load())
	assert.Len(t, filesIn(t, b.path(doneFolder)), 1)
}

func TestOnlyAStatementOfTheBanksOwnAccountCounts(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	other := strings.ReplaceAll(camt053("s", entry("CRDT", "5", "E", paidBy("Ada", "5", ""))), ourIBAN, "NL91ABNA0417164300")
	b.sendStatement(other)
	b.sendStatement("date,amount,currency,account,text\n2026-03-01,5.00,EUR," + ourIBAN + ",acme/eur\n")
	require.Len(t, b.notes(), 2)
	assert.Contains(t, strings.Join(b.notes(), ""), "another account")
	assert.Contains(t, strings.Join(b.notes(), ""), "sluice reconcile")
	assert.Zero(t, b.reconciled.Load())

	b.sendStatement(tag("Both", other, camt053("t")))
	assert.Len(t, b.notes(), 2)
	assert.EqualValues(t, 1, b.reconciled.Load())
	assert.Empty(t, b.taken)
}

func TestAStatementThatContradictsItselfIsOnlyReconciled(t *testing.T) {
	t.Parallel()
	balance := func(code, value string) string {
		return tag("Bal", tag("Tp", tag("CdOrPrtry", tag("Cd", code))), `<Amt Ccy="EUR">`+value+"</Amt>", tag("CdtDbtInd", "CRDT"))
	}
	camt := camt053("s", balance("OPBD", "100"), balance("CLBD", "7"), entry("DBIT", "100", "D", detail(ours, "")))
	mt := mt940(mtLine("C5", "NTRFNONREF//1", "acme/eur"))
	for file, cause := range map[string]string{
		camt:                                   "make 0.00 EUR, and the closing balance is 7.00 EUR",
		strings.Replace(mt, "C5,", "C500,", 1): "make 1500.00 EUR",
		strings.NewReplacer("C5,", "C50,", ":62F:", ":62M:").Replace(mt):                             "make 1050.00 EUR",
		strings.Replace(bai2("195,500,Z,A,,acme/usd"), "195,500", "195,900", 1):                      "the control total is 500",
		strings.NewReplacer("BkToCstmrStmt", "BkToCstmrAcctRpt", "Stmt", "Rpt").Replace(camt):        "",
		strings.Replace(camt, `"EUR">100</Amt><CdtDbtInd>DBIT`, `"USD">100</Amt><CdtDbtInd>DBIT`, 1): "",
	} {
		b := newBank(t)
		b.sendStatement(file)
		assert.EqualValues(t, 1, b.reconciled.Load(), file)
		if cause == "" {
			assert.Len(t, b.taken, 1, "an interim report need not list all, and two currencies have no sum: %s", file)
			continue
		}
		assert.Empty(t, b.taken, cause)
		assert.Contains(t, strings.Join(b.notes(), ""), cause)
	}
}

func TestAStatementBooksWhatNoOtherFileHas(t *testing.T) {
	t.Parallel()
	ada, bo := paidBy("Ada", "5", ""), paidBy("Bo", "4", "")
	in := func(reference string) string { return entry("CRDT", "5", reference, ada) }
	mt := func(reference string) string {
		return mtLine("C5", "NTRFNONREF//"+reference, "/NAME/Ada/REMI/for acme/eur")
	}
	interest := strings.Replace(in("I"), "<Sts>", tag("BkTxCd", tag("Domn", tag("Fmly", tag("SubFmlyCd", "INTR"))))+"<Sts>", 1)
	b := newBank(t)
	for name, c := range map[string]struct {
		notified, statement string
		booked, asked       string
	}{
		"the same entry":              {in("E"), camt053("s", in("E")), "5 Ada", ""},
		"no references":               {in(""), camt053("s", in("")), "5 Ada", ""},
		"a twin that was not told":    {in("E"), camt053("s", in("F"), in("E")), "5 Ada,5 Ada", ""},
		"twins with no references":    {in(""), camt053("s", in(""), in("")), "5 Ada,5 Ada", ""},
		"another reference":           {in("E"), camt053("s", in("F")), "5 Ada", "5 Ada"},
		"a sum of details":            {entry("CRDT", "9", "E", ada, bo), camt053("s", entry("CRDT", "9", "E")), "4 Bo,5 Ada", ""},
		"MT940":                       {in("E"), mt940(mt("E")), "5 Ada", ""},
		"MT940, its own references":   {in("E"), mt940(mt("1")), "5 Ada", ""},
		"MT940, with a twin":          {in("E"), mt940(mt("1"), mt("2")), "5 Ada,5 Ada", ""},
		"MT940, a sum":                {entry("CRDT", "9", "E", ada, bo), mt940(mtLine("C9", "NTRFNONREF//E", "Batch")), "4 Bo,5 Ada", ""},
		"MT940, a return":             {entry("CRDT", "5", "E", returned("5", "")), mt940(mtLine("C5", "NRTINONREF//1", "/EREF/"+ours)), "5 back", ""},
		"MT940, the name in its text": {in("E"), mt940(mtLine("C5", "NTRFNONREF//1", "/NAME/A Lovelace/REMI/acme/eur")), "", "either"},
		"interest":                    {interest, mt940(mtLine("C5", "NINTNONREF//1", "acme/eur")), "", ""},
	} {
		files := []string{camt054("n", c.notified), c.statement}
		for range 2 {
			k := newTaker(b)
			for _, file := range slices.Concat(files, files) {
				b.sendStatement(file)
			}
			booked, asked := k.standing()
			if c.asked == "either" {
				assert.Equal(t, []int{1, 1}, []int{len(booked), len(asked)}, name)
			} else {
				assert.Equal(t, c.booked, strings.Join(slices.Sorted(slices.Values(booked)), ","), name)
				assert.Equal(t, c.asked, strings.Join(asked, ","), name)
			}
			forgetCredits(t, b)
			slices.Reverse(files)
		}
	}
	assert.Empty(t, b.notes())
}

func TestAReturnHasItsCodeInEachFormat(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	for i, file := range []string{
		camt053("s", entry("CRDT", "5", "E", returned("5", ""))), mt940(mtLine("C6", "NTRFNONREF//1", "/RTRN/AC04/EREF/"+ours)),
	} {
		b.sendStatement(file)
		require.Len(t, b.taken, i+1)
		assert.Equal(t, fmt.Sprint(callback.TransferReturned, "AC04"), fmt.Sprint(b.taken[i].Type, b.taken[i].Code))
	}
}

func TestAZipOfStatementsIsActedOnAndReconciledAsOneFile(t *testing.T) {
	t.Parallel()
	var archive strings.Builder
	w := zip.NewWriter(&archive)
	for name, content := range map[string]string{
		"1.xml": camt053("s", entry("DBIT", "100", "D", detail(ours, "")), entry("CRDT", "5", "E", paidBy("Ada", "5", ""))),
		"2.sta": mt940(mtLine("C5", "NTRFNONREF//1", "/NAME/Ada/REMI/acme/eur")),
	} {
		member, err := w.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(member, content)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	b := newBank(t)
	b.sendStatement(archive.String())
	assert.Len(t, b.taken, 2, "the settlement, and one pay-in")
	assert.EqualValues(t, 1, b.reconciled.Load())
	assert.Empty(t, b.notes())
}
