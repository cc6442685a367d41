package export

import (
	"context"
	"encoding/csv"
	"io"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// EachPage visits every page of the items that a request asks for.
func EachPage(ctx context.Context, api pb.BatchServiceClient, req *pb.ListItemsRequest, visit func(*pb.ListItemsResponse) error) error {
	req = proto.CloneOf(req)
	return Pages(ctx, req.GetPageToken(), func(ctx context.Context, token string) (*pb.ListItemsResponse, error) {
		req.PageSize, req.PageToken = LargestPage, token
		return api.ListItems(ctx, req)
	}, visit)
}

// Items writes the items that a request asks for.
func Items(ctx context.Context, out io.Writer, api pb.BatchServiceClient, req *pb.ListItemsRequest) error {
	w := csv.NewWriter(out)
	// The writer keeps its first error, and holds this row back until a page has come.
	_ = w.Write([]string{
		"row", "id", "reference", "name", "amount", "currency", "iban", "routingNumber", "sortCode", "accountNumber", "memo",
		"state", "reason", "bank reason", "problem", "warnings", "payment",
	})
	return EachPage(ctx, api, req, func(page *pb.ListItemsResponse) error {
		for _, item := range page.GetItems() {
			_ = w.Write(itemRow(item))
		}
		w.Flush()
		return w.Error()
	})
}

func itemRow(item *pb.Item) []string {
	var reason string
	if item.GetReason() != pb.Reason_REASON_UNSPECIFIED {
		reason = process.Word(item.GetReason())
	}
	var warnings []string
	for _, warning := range item.GetWarnings() {
		warnings = append(warnings, process.Word(warning))
	}
	to := item.GetBeneficiary()
	row := []string{
		count(int64(item.GetRow())), item.GetId(), item.GetReference(), to.GetName(), item.GetAmount().GetValue(), item.GetAmount().GetCurrency(),
		to.GetIban(), to.GetRoutingNumber(), to.GetSortCode(), to.GetAccountNumber(), item.GetMemo(),
		process.Word(item.GetState()), reason, process.ReasonWords(item.GetBankReason()), item.GetProblem(), strings.Join(warnings, ", "), item.GetPayment(),
	}
	// In a bad row, even the amount is whatever somebody typed.
	for i, cell := range row {
		row[i] = Text(cell)
	}
	return row
}
