package batches

import (
	"cmp"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// Forms implements process.Kind.
func (Kind) Forms() []process.Form {
	return []process.Form{{
		Name: "batch", Title: "New batch", Submit: "Start batch", Prefix: "batch", Role: process.Maker,
		About:   "Pays each row of a spreadsheet. If any row is bad, none is paid.",
		Short:   "Pay each row of a spreadsheet",
		Example: "  sluice start batch payroll-01 --account eur --rows payroll.xlsx --purpose SALA --watch",
		Fields:  fields, Preview: preview,
	}}
}

// preview comes before the file is read, so only an expected total tells what the batch will pay.
func preview(s *pb.Status, limits *pb.LimitsInForce) process.Preview {
	b := s.GetBatch()
	p := process.Preview{Summary: "The rows of " + cmp.Or(b.GetName(), "a file") + ", in " + limits.GetCurrency()}
	p.Facts.Count("Expected rows", int64(b.GetExpectedCount()))
	p.Facts.Add("Expected total", cmp.Or(display.Amount(b.GetExpectedTotal()), "None given: whatever the file adds up to is paid"))
	p.Facts.Add("Purpose", b.GetPurpose())
	p.Facts.Add("Scheme", display.Scheme(b.GetScheme()))
	p.Facts.Add("Pay on", cmp.Or(b.GetExecuteOn(), "The earliest day"))
	p.Follows = payments.Outlook{Limits: limits, Amount: b.GetExpectedTotal(), Asked: b.GetRequireApproval(), Day: b.GetExecuteOn()}.String()
	return p
}

var fields = []process.Field{
	{Path: "batch.account", Label: "From account", Type: process.OwnAccount, Required: true, Flag: "account", Usage: "the account to pay from"},
	{Path: "batch.file", Label: "Spreadsheet", Hint: "CSV or xlsx, with a name, an amount and bank details in each row.", Type: process.File, Required: true,
		Flag: "rows", Usage: "a CSV or xlsx `file` with a row for each payment"},
	{Path: "batch.expectedCount", Label: "Expected rows", Hint: "A file with another number is refused.", Half: true,
		Flag: "expected-count", Usage: "refuse a file with another number of rows"},
	{Path: "batch.expectedTotal.value", Label: "Expected total", Hint: "A file with another total is refused.", Type: process.Decimal, Half: true,
		Flag: "expected-total", Usage: "refuse a file with another total, such as 912000.00"},
	{Path: "batch.executeOn", Label: "Pay on", Hint: "Such as 2027-01-28. Empty is the earliest day.", Half: true,
		Flag: "execute-on", Usage: "the day on which the bank is to pay, such as 2027-01-28 (default the earliest)"},
	{Path: "batch.purpose", Label: "Purpose", Hint: "Such as SALA for salaries.", Half: true, Flag: "purpose", Usage: "an ISO 20022 purpose code, such as SALA"},
	process.SchemeField("batch.scheme"),
	{Path: "batch.requireApproval", Label: "Ask for approval, even below the threshold", Type: process.Checkbox,
		Flag: "require-approval", Usage: "ask for approval whatever the total"},
}
