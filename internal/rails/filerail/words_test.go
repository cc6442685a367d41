package filerail

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/process"
)

func TestABanksWordsAreTakenInSets(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	b.sentIn(100, 1, "EUR", 1, 2, 3)
	var statuses, entries, details string
	for n := 1; n <= 3; n++ {
		named := tag("Refs", tag("EndToEndId", numbered(n)))
		statuses += tag("TxInfAndSts", tag("OrgnlEndToEndId", numbered(n)), tag("TxSts", "ACSC"))
		entries += entry("DBIT", fmt.Sprint(n), fmt.Sprint("E", n), tag("TxDtls", named))
		details += tag("TxDtls", named, fmt.Sprintf(`<Amt Ccy="EUR">%d</Amt>`, n))
	}
	for _, content := range []string{
		tag("CstmrPmtStsRpt", tag("OrgnlGrpInfAndSts", tag("OrgnlMsgId", numbered(100)), tag("GrpSts", "ACSC"))),
		tag("CstmrPmtStsRpt", statuses),
		camt054("n", entries),
		camt054("n", entry("DBIT", "6", "D", details)),
		camt054("n", lumpSum("6", "MsgId", numbered(100))),
	} {
		b.sets = 0
		b.send(content)
		assert.Equal(t, []int{1, 2, 3}, b.newlySettled(), content)
		assert.Equal(t, 1, b.sets, content)
	}
}

func TestAWordThatCannotBePlacedSpoilsNoOtherOfItsSet(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	b.sentIn(100, 1, "EUR", 1, 2, 3)
	take := b.Take
	b.Take = func(ctx context.Context, e Event) error {
		if e.Reference == process.Reference(numbered(2)) {
			return Unplaced("refused")
		}
		return take(ctx, e)
	}
	status := func(n int) string {
		return tag("TxInfAndSts", tag("OrgnlEndToEndId", numbered(n)), tag("TxSts", "ACSC"))
	}
	all, err := read([]byte(tag("CstmrPmtStsRpt", status(9), status(2), strings.Repeat(status(1), atOnce), status(3))), "")
	require.NoError(t, err)
	done, err := b.handOver(t.Context(), all)
	require.NoError(t, err)
	require.Len(t, done.causes, 2)
	assert.Contains(t, done.causes[0], "no payment with this reference")
	assert.Contains(t, done.causes[1], "refused")
	assert.Equal(t, 2, b.sets)
	assert.Equal(t, []int{1, 3}, b.newlySettled()[atOnce-1:])
}
