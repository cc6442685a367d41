package export

import (
	"context"
	"encoding/csv"
	"io"
	"strconv"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Report writes the lines of a reconciliation that a request asks for.
func Report(ctx context.Context, out io.Writer, api pb.ReconciliationServiceClient, req *pb.ListReportLinesRequest) error {
	w, req := csv.NewWriter(out), proto.CloneOf(req)
	// The writer keeps its first error, and holds this row back until a page has come.
	_ = w.Write([]string{
		"number", "result", "date", "bank amount", "bank currency", "ledger amount", "ledger currency",
		"reference", "process", "place", "text", "why", "resolved by", "note",
		"entry", "org", "account", "payment", "book", "ledger entry",
	})
	return Pages(ctx, "", func(ctx context.Context, token string) (*pb.ListReportLinesResponse, error) {
		req.PageSize, req.PageToken = LargestPage, token
		return api.ListReportLines(ctx, req)
	}, func(page *pb.ListReportLinesResponse) error {
		for _, l := range page.GetLines() {
			_ = w.Write([]string{
				strconv.FormatInt(l.GetNumber(), 10), process.Word(l.GetResult()), l.GetDate(),
				l.GetBankAmount().GetValue(), l.GetBankAmount().GetCurrency(), l.GetLedgerAmount().GetValue(), l.GetLedgerAmount().GetCurrency(),
				Text(l.GetReference()), l.GetProcess(), Text(l.GetPlace()), Text(l.GetText()), l.GetWhy(), Text(l.GetResolvedBy()), Text(l.GetNote()),
				count(l.GetEntry()), Text(l.GetOrg()), Text(l.GetAccount()), Text(l.GetPayment()), l.GetBook(), count(l.GetLedgerEntry()),
			})
		}
		w.Flush()
		return w.Error()
	})
}
