package filerail

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

func TestAStatusReachesJustThePaymentsThatItNames(t *testing.T) {
	t.Parallel()
	in := Inbox{Partner: "bank", DB: storetest.Open(t)}
	// File F has A, B and C in its first block, and D in its second. S has a file of its own.
	for i, row := range [][3]string{{"A", "F", "F-1"}, {"B", "F", "F-1"}, {"C", "F", "F-1"}, {"D", "F", "F-2"}, {"S", "S", "S"}} {
		require.NoError(t, in.DB.Exec(t.Context(),
			`INSERT INTO file_drafts (reference, name, partner, file, block, trace) VALUES ($1, '', 'bank', $2, $3, $4)`, row[0], row[1], row[2], i))
	}
	group := func(id, status string, more ...string) string {
		return tag("OrgnlGrpInfAndSts", tag("OrgnlMsgId", id), tag("GrpSts", status), strings.Join(more, ""))
	}
	block := func(id, status string, more ...string) string {
		return tag("OrgnlPmtInfAndSts", tag("OrgnlPmtInfId", id), tag("PmtInfSts", status), strings.Join(more, ""))
	}
	tx := func(id, status string, more ...string) string {
		return tag("TxInfAndSts", tag("OrgnlEndToEndId", id), tag("TxSts", status), strings.Join(more, ""))
	}
	count := func(n, status string) string {
		return tag("NbOfTxsPerSts", tag("DtldNbOfTxs", n), tag("DtldSts", status))
	}
	part, closed := group("F", "PART"), tx("B", "RJCT", because("AC04"))

	for _, c := range [][2]string{
		{group("f", "RJCT", because("FF01")), "A declined FF01, B declined FF01, C declined FF01, D declined FF01"},
		{part + block("F-2", "RJCT"), "D declined"},
		{part + block("F-1", "PART", closed), "B declined AC04"},
		{part, ""},
		{group("F", "") + block("F-1", "RJCT", closed), "A declined, B declined AC04, C declined"},
		{group("F", "RJCT") + block("F-1", "", closed), "A declined, B declined AC04, C declined, D declined"},
		{part + block("F-1", "ACSC"), "A settled, B settled, C settled"},
		{group("F", "ACSC") + block("F-1", "", closed) + block("F-2", "PDNG"), "A settled, B declined AC04, C settled"},
		{group("F", "ACSC") + block("F-1", "PART", closed), "B declined AC04, D settled"},
		{part + block("F-1", "ACSC", tx("A", "ACSC")) + block("F-1", "ACSC", closed), "A settled, B declined AC04, C settled"},
		{group("F", "RVCM") + block("F-1", "", tx("A", "RVNM")), "A noted"},
		{group("S", "") + block("S", "", tx("NOTPROVIDED", "RJCT")), "S declined"},
		{group("OLD", "RJCT") + block("OLD", "", tx("OLD", "")), "OLD declined"},

		{group("F", "PART", count("1", "RJCT"), count("3", "ACSP")) + block("F-1", "PART", closed), "B declined AC04"},
		{group("F", "PART", count("3", "RJCT")) + block("F-1", "RJCT"), "A declined, B declined, C declined"},
		{group("F", "PART", count("2", "RJCT")) + block("F-1", "PART", closed), "B declined AC04, doubt"},
		{group("F", "RJCT", count("1", "RJCT"), count("3", "ACSP")), "doubt"},
		{part + block("F-1", "RJCT", tag("OrgnlNbOfTxs", "3"), count("1", "RJCT"), closed), "B declined AC04, doubt"},
		{group("F", "ACSC", count("1", "RJCT")), "doubt"},

		{group("F", "RJCT", because("DU01")), "doubt"},
		{part + block("F-1", "RJCT", tx("A", "RJCT", because("AM05"))), "doubt, doubt"},
		{part + block("F-1", "PART", tx("A", "ACSC"), tx("A", "RJCT")), "A settled, doubt"},
		{part + block("F-1", "RJCT", tx("A", "ACSP"), closed), "B declined AC04, doubt"},
		{group("F", "RJCT") + block("F-1", "ACCP"), "doubt"},
		{part + block("F-1", "PART", tx("NOTPROVIDED", "RJCT")), "doubt"},
		{part + block("", "RJCT"), "doubt"},
		{part + block("F-1", "ACSC", tx("GARBLED", "RJCT")), "GARBLED declined, doubt"},
		{part + block("F-1", "ACSC", tx("A", "ACSC")) + block("F-1", "RJCT", closed), "A settled, B declined AC04, doubt"},
	} {
		report, err := read([]byte(tag("CstmrPmtStsRpt", c[0])), "")
		require.NoError(t, err)
		single, err := in.perPayment(t.Context(), report)
		require.NoError(t, err)
		var words []string
		for _, n := range single {
			if n.doubt != "" {
				words = append(words, "doubt")
			} else if n.kind != "" {
				words = append(words, table.OneLine(string(n.reference), strings.TrimPrefix(string(n.kind), "transfer."), n.code))
			}
		}
		slices.Sort(words)
		assert.Equal(t, c[1], strings.Join(words, ", "), c[0])
	}
}
