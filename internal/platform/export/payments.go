package export

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"regexp"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Payments writes a row for each payment that a request's filters pass, batch items included.
func Payments(ctx context.Context, out io.Writer, api pb.WorkflowServiceClient, req *pb.ListRequest) error {
	if kind := req.GetKind(); kind != pb.Kind_KIND_UNSPECIFIED && kind != pb.Kind_KIND_PAYMENT {
		return process.Invalid("kind", "must be left out: this file has only payments")
	}
	req = proto.CloneOf(req)
	req.Kind, req.WithItems = pb.Kind_KIND_PAYMENT, true
	w := NewSheet(out)
	// The writer keeps its first error, and holds this row back until a page has come.
	_ = w.Write([]string{
		"id", "reference", "started", "ended", "execution date", "amount", "currency", "account", "payee", "payee account",
		"memo", "state", "reason", "bank reason", "batch", "metadata", "org",
	})
	return listed(ctx, api, req, func(page *pb.ListResponse) error {
		for _, s := range page.GetStatuses() {
			_ = w.Write(paymentRow(s))
		}
		w.Flush()
		return w.Error()
	})
}

func paymentRow(s *pb.Status) []string {
	var reason, batch string
	if s.GetReason() != pb.Reason_REASON_UNSPECIFIED {
		reason = process.Word(s.GetReason())
	}
	if s.GetInBatch() != nil {
		batch = s.GetParent()
	}
	p := s.GetPayment()
	return []string{
		verbatim(s.GetId()), s.GetReference(), moment(s.GetStartedAt()), moment(s.GetEndedAt()), p.GetExecutionDate(),
		p.GetAmount().GetValue(), p.GetAmount().GetCurrency(), verbatim(p.GetAccount()), verbatim(p.GetBeneficiary().GetName()), verbatim(payeeAccount(p.GetBeneficiary())),
		verbatim(p.GetMemo()), process.Word(s.GetState()), reason, verbatim(process.ReasonWords(p.GetBankReason())), verbatim(batch), object(s.GetMetadata()), verbatim(s.GetOrg()),
	}
}

// payeeAccount puts the bank's number before the account's. No spreadsheet takes that for a number, so every digit stays.
func payeeAccount(to *pb.Beneficiary) string {
	if to.GetAccountNumber() == "" {
		return cmp.Or(to.GetIban(), to.GetAccount())
	}
	return to.GetRoutingNumber() + to.GetSortCode() + "/" + to.GetAccountNumber()
}

// altered matches what a spreadsheet would take for a number and show otherwise: with leading zeros, long, or with an exponent.
var altered = regexp.MustCompile(`^(0\d+|\d{12,}|\d+[eE]\d+)$`)

// verbatim is Text for a cell that may be all digits.
func verbatim(words string) string {
	if altered.MatchString(words) {
		return "'" + words
	}
	return Text(words)
}

// moment is in UTC, in the form that spreadsheets take for a time.
func moment(t *timestamppb.Timestamp) string {
	if t == nil {
		return ""
	}
	return t.AsTime().Format(time.DateTime)
}

func object(metadata map[string]string) string {
	if len(metadata) == 0 {
		return ""
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(metadata)
	return strings.TrimSpace(text.String())
}
