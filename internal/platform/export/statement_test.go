package export_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/export"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

// pagedStatement gives a line a page, and fails at a nil one.
type pagedStatement struct {
	pb.AccountServiceClient
	heading *pb.AccountStatement
	lines   []*pb.StatementLine
}

func (p pagedStatement) GetStatement(_ context.Context, req *pb.GetStatementRequest, _ ...grpc.CallOption) (*pb.GetStatementResponse, error) {
	i, _ := strconv.Atoi(req.GetPageToken())
	res := &pb.GetStatementResponse{Statement: p.heading}
	if i < len(p.lines) {
		if p.lines[i] == nil {
			return nil, errors.New("the database has gone")
		}
		res.Lines, res.NextPageToken = p.lines[i:i+1], strconv.Itoa(i+1)
	}
	return res, nil
}

func (p pagedStatement) write(t *testing.T, format export.StatementFormat) (string, error) {
	t.Helper()
	var out strings.Builder
	err := export.Statement(t.Context(), &out, format, p, &pb.GetStatementRequest{})
	return out.String(), err
}

func sample(currency money.Currency, lines int) pagedStatement {
	minor := func(n int64) *pb.Money { return money.Amount{Minor: n, Currency: currency}.Proto() }
	p := pagedStatement{lines: []*pb.StatementLine{
		{Kind: pb.EntryKind_ENTRY_KIND_POST, Amount: minor(-1000), Description: `<b> & "co" ]]>`, Counterparty: "Müller & Söhne", CounterpartyAccount: "DE89370400440532013000", Reference: "SL1", ProcessId: "p1"},
		{Kind: pb.EntryKind_ENTRY_KIND_RETURN, Amount: minor(1000), Description: "Return of p1", Counterparty: "Müller & Söhne", CounterpartyAccount: "021000021 123", Reference: "SL2", ProcessId: strings.Repeat("r", 60)},
		{Kind: pb.EntryKind_ENTRY_KIND_PAY_IN, Amount: minor(money.MaxMinor), Description: strings.Repeat("zwölf Äpfel, ", 40) + "Ende", Counterparty: strings.Repeat("李", 140), Reference: "SL3"},
		{Kind: pb.EntryKind_ENTRY_KIND_CORRECTION, Amount: minor(-1), Description: "Correction"},
	}[:lines]}
	closing := int64(-5)
	for i, l := range p.lines {
		l.Number, l.Time, closing = int64(2*i+1), timestamppb.New(time.Date(2027, 1, 2+i, 23, 59, 59, 0, time.UTC)), closing+money.Of(l.GetAmount()).Minor
	}
	p.heading = &pb.AccountStatement{
		Org: strings.Repeat("o", 64), Account: strings.Repeat("a", 64), Holder: "A <&> B", From: "2027-01-01", To: "2027-01-31",
		OpeningBalance: minor(-5), ClosingBalance: minor(closing), CreatedAt: timestamppb.Now(),
	}
	return p
}

type readBack struct {
	statement.Statement
	lines []statement.Line
}

func (r *readBack) Line(_ statement.Statement, l statement.Line) error {
	r.lines = append(r.lines, l)
	return nil
}
func (r *readBack) End(s statement.Statement) error { r.Statement = s; return nil }

func (p pagedStatement) assertReadBack(t *testing.T, file string) (r readBack) {
	t.Helper()
	require.NoError(t, statement.Read(func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(file)), nil }, statement.Options{Decimal: "."}, &r), file)
	require.Len(t, r.lines, len(p.lines))
	for i, got := range r.lines {
		want := p.lines[i]
		assert.Equal(t, money.Of(want.GetAmount()), got.Amount)
		assert.Equal(t,
			[]string{want.GetTime().AsTime().Format(time.DateOnly), want.GetReference(), want.GetCounterparty(), want.GetDescription()},
			[]string{got.Date.Format(time.DateOnly), got.Reference, got.Counterparty, got.Text})
	}
	return r
}

func assertValid(t *testing.T, file string) {
	t.Helper()
	lint := exec.CommandContext(t.Context(), testenv.Program(t, "xmllint"), "--noout", "--schema", testenv.Data(t, "xsd", "camt.053.001.08.xsd"), "-")
	lint.Stdin = strings.NewReader(file)
	out, err := lint.CombinedOutput()
	require.NoError(t, err, "%s\n%s", out, file)
}

func TestAStatementValidatesAndReadsBack(t *testing.T) {
	t.Parallel()
	for _, p := range []pagedStatement{sample("EUR", 4), sample("JPY", 4), sample("KWD", 4), sample("KWD", 2), sample("EUR", 0)} {
		file, err := p.write(t, export.StatementCSV)
		require.NoError(t, err)
		p.assertReadBack(t, file)

		file, err = p.write(t, export.StatementXML)
		require.NoError(t, err)
		r := p.assertReadBack(t, file)
		assert.Equal(t, []money.Amount{money.Of(p.heading.GetOpeningBalance()), money.Of(p.heading.GetClosingBalance())}, []money.Amount{*r.Opening, *r.Closing})
		for i, l := range r.lines {
			assert.Equal(t, [3]bool{i == 1}, [3]bool{l.Reversal, l.Fee, l.Interest})
		}
		assertValid(t, file)
	}
}

func TestAStatementsTextStaysText(t *testing.T) {
	t.Parallel()
	for text, cell := range map[string]string{
		"=1+1": "'=1+1", "@x": "'@x", "00123": "'00123", "1-2": "'1-2", "1e5": "'1e5", "March 2027": "'March 2027", "12345678901234567": "'12345678901234567",
		"7 Oak Road": "7 Oak Road", "a\uffff\x01b": "a\uffff\x01b", strings.Repeat("é", 300): strings.Repeat("é", 300),
	} {
		p := sample("EUR", 1)
		p.lines[0].Description, p.lines[0].Counterparty, p.lines[0].CounterpartyAccount = text, text, text
		file, err := p.write(t, export.StatementCSV)
		require.NoError(t, err)
		body, marked := bytes.CutPrefix([]byte(file), []byte("\ufeff"))
		assert.True(t, marked)
		rows, err := csv.NewReader(bytes.NewReader(body)).ReadAll()
		require.NoError(t, err)
		require.Len(t, rows, 4)
		assert.Equal(t, []string{"2027-01-01", "Opening balance", "", "", "EUR", "-0.05", ""}, rows[1][:7])
		assert.Equal(t, []string{"2027-01-02", cell, cell, "-10.00", "EUR", "-10.05", cell}, rows[2][:7])
		assert.Equal(t, []string{"2027-01-31", "Closing balance", "", "", "EUR", "-10.05", ""}, rows[3][:7])

		file, err = p.write(t, export.StatementXML)
		require.NoError(t, err)
		assertValid(t, file)
	}
}

func TestAStatementThatFailsHasNoEnd(t *testing.T) {
	t.Parallel()
	cut, wrong := sample("EUR", 2), sample("EUR", 2)
	for range 1000 {
		cut.lines = append(cut.lines, cut.lines[:2]...)
	}
	wrong.lines, cut.lines = append(slices.Clone(cut.lines), cut.lines[0]), append(cut.lines, nil)
	for cause, p := range map[string]pagedStatement{"has gone": cut, "not to its closing balance": wrong} {
		for end, format := range map[string]export.StatementFormat{"Closing balance": export.StatementCSV, "</Stmt>": export.StatementXML} {
			file, err := p.write(t, format)
			require.ErrorContains(t, err, cause)
			assert.NotEmpty(t, file)
			assert.NotContains(t, file, end)
		}
	}
}
