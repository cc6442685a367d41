package console

import (
	"regexp"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// starter is a form that starts a process.
type starter struct {
	title, about, submit string
	// prefix begins the ids that it makes.
	prefix string
	role   process.Role
	// account names a first field, which offers the user's accounts.
	account string
	fields  []field
	build   func(*visit, *pb.StartRequest) error
}

var starters = map[string]starter{
	"payment": {
		title: "New payment", submit: "Send payment", prefix: "pay", role: process.Maker, account: "payment.account", build: buildPayment,
		about: "The money is held at once. A payment that needs no approval leaves at once too, and cannot be called back.",
		fields: []field{
			{Name: "payment.amount.value", Label: "Amount", Hint: "In the account's currency, such as 1250.50.", Type: "decimal", Required: true},
			{Name: "payment.beneficiary.name", Label: "Beneficiary name", Required: true},
			{Name: "payment.beneficiary.iban", Label: "IBAN", Hint: "For a US bank, leave this empty and give the two numbers below."},
			{Name: "payment.beneficiary.routingNumber", Label: "Routing number", Half: true},
			{Name: "payment.beneficiary.accountNumber", Label: "Account number", Half: true},
			{Name: "payment.memo", Label: "Memo", Hint: "Goes to the bank with the payment."},
			{Name: "payment.requireApproval", Label: "Ask for approval, even below the threshold", Type: "checkbox"},
		},
	},
	"onboarding": {
		title: "Open an account", submit: "Start onboarding", prefix: "onb", role: process.Maker, build: buildOnboarding,
		about: "Onboarding verifies and screens the holder, and then opens the account.",
		fields: []field{
			{Name: "onboarding.account", Label: "Account id", Hint: "Such as payroll-gbp.", Required: true, Half: true},
			{Name: "onboarding.currency", Label: "Currency", Hint: "Such as GBP.", Required: true, Half: true},
			{Name: "onboarding.holder.name", Label: "Holder name", Required: true},
			{Name: "onboarding.holder.country", Label: "Country", Hint: "Two letters, such as GB.", Required: true},
			{Name: "onboarding.owners", Label: "Owners", Hint: "One on each line. A country may follow a comma: Ann Lee, GB", Type: "textarea"},
		},
	},
	"case": {
		title: "Open a case", submit: "Open case", prefix: "case", role: process.Compliance, build: buildCase,
		about: "An investigation ends with the account cleared or frozen.",
		fields: []field{
			{Name: "case.title", Label: "Title", Required: true},
			{Name: "org", Label: "Organisation", Required: true, Half: true},
			{Name: "case.account", Label: "Account id", Required: true, Half: true},
			{Name: "case.unfreeze", Label: "Unfreeze the account if this case is cleared", Type: "checkbox"},
		},
	},
	"correction": {
		title: "Propose a correction", submit: "Propose correction", prefix: "fix", role: process.Operator, build: buildCorrection,
		about:  "Nothing is booked until a second operator approves it.",
		fields: append([]field{{Name: "case.title", Label: "Title", Required: true}}, correctionFields("case.correction")...),
	},
	"reconciliation": {
		title: "Upload a statement", submit: "Reconcile", prefix: "rec", role: process.Operator, build: buildReconciliation,
		about: "A camt, MT940, CSV or JSON statement. The options are only for what a file leaves open.",
		fields: []field{
			{Name: "reconciliation.file", Label: "Statement file", Type: "file", Required: true},
			{Name: "currency", Label: "Currency", Half: true},
			{Name: "dateOrder", Label: "Order of dates", Half: true, Options: []option{{"", "Detect"}, {"dmy", "Day first"}, {"mdy", "Month first"}}},
		},
	},
	"watcher": {
		title: "Run the watcher", submit: "Start run", prefix: "watch", role: process.Operator,
		about:  "The watcher only reads. A critical alert waits for an operator's approval.",
		fields: []field{{Name: "watcher.instruction", Label: "Instruction", Hint: "What to pay attention to, if anything.", Type: "textarea"}},
		build: func(v *visit, req *pb.StartRequest) error {
			req.Process = &pb.StartRequest_Watcher{Watcher: &pb.Watcher{Instruction: v.typed("watcher.instruction")}}
			return nil
		},
	},
}

func buildPayment(v *visit, req *pb.StartRequest) error {
	p := &pb.Payment{
		Account: v.typed("payment.account"), Memo: v.typed("payment.memo"), RequireApproval: v.typed("payment.requireApproval") != "",
		Beneficiary: &pb.Beneficiary{
			Name: v.typed("payment.beneficiary.name"), Iban: v.typed("payment.beneficiary.iban"),
			RoutingNumber: v.typed("payment.beneficiary.routingNumber"), AccountNumber: v.typed("payment.beneficiary.accountNumber"),
		},
	}
	res, err := v.accounts.GetAccount(v.ctx, &pb.GetAccountRequest{Org: req.GetOrg(), Id: p.GetAccount()})
	if status.Code(err) == codes.NotFound {
		return status.Errorf(codes.InvalidArgument, "you have no account %q", p.GetAccount())
	}
	p.Amount = &pb.Money{Value: v.typed("payment.amount.value"), Currency: res.GetAccount().GetCurrency()}
	req.Process = &pb.StartRequest_Payment{Payment: p}
	return err
}

var ownerWithCountry = regexp.MustCompile(`^(.+),\s*([A-Z]{2})$`)

func buildOnboarding(v *visit, req *pb.StartRequest) error {
	o := &pb.Onboarding{
		Account: v.typed("onboarding.account"), Currency: v.typed("onboarding.currency"),
		Holder: &pb.Party{Name: v.typed("onboarding.holder.name"), Country: v.typed("onboarding.holder.country")},
	}
	for line := range strings.Lines(v.typed("onboarding.owners")) {
		line = strings.TrimSpace(line)
		if parts := ownerWithCountry.FindStringSubmatch(line); parts != nil {
			o.Owners = append(o.Owners, &pb.Party{Name: parts[1], Country: parts[2]})
		} else if line != "" {
			o.Owners = append(o.Owners, &pb.Party{Name: line})
		}
	}
	req.Process = &pb.StartRequest_Onboarding{Onboarding: o}
	return nil
}

func buildCase(v *visit, req *pb.StartRequest) error {
	req.Org = v.typed("org")
	req.Process = &pb.StartRequest_Case{Case: &pb.Case{
		Title: v.typed("case.title"), Account: v.typed("case.account"), Unfreeze: v.typed("case.unfreeze") != "",
	}}
	return nil
}

func buildCorrection(v *visit, req *pb.StartRequest) error {
	req.Process = &pb.StartRequest_Case{Case: &pb.Case{Title: v.typed("case.title"), Correction: v.correction("case.correction")}}
	return nil
}

func correctionFields(path string) []field {
	return []field{
		{Name: path + ".from", Label: "From account", Hint: "Such as platform/suspense-eur.", Half: true},
		{Name: path + ".to", Label: "To account", Hint: "Such as demo/eur.", Half: true},
		{Name: path + ".amount.value", Label: "Amount", Type: "decimal", Half: true},
		{Name: path + ".amount.currency", Label: "Currency", Half: true},
	}
}

func (v *visit) correction(path string) *pb.Correction {
	return &pb.Correction{
		From: v.typed(path + ".from"), To: v.typed(path + ".to"),
		Amount: &pb.Money{Value: v.typed(path + ".amount.value"), Currency: v.typed(path + ".amount.currency")},
	}
}
