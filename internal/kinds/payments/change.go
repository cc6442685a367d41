package payments

import (
	"cmp"
	"regexp"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
	"github.com/sluice-gateway/sluice/internal/rails/bank"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

var changeCode = regexp.MustCompile(`^C\d\d$`)

// changeTexts are for Nacha's change codes.
var changeTexts = map[string]string{
	"C01": "Use another account number from now on.",
	"C02": "Use another routing number from now on.",
	"C03": "Use another routing number and account number from now on.",
	"C04": "The account is in another name. Ask the beneficiary for it.",
	"C05": "Use another account type from now on.",
	"C06": "Use another account number and account type from now on.",
	"C07": "Use another routing number, account number and account type from now on.",
}

// ChangeNotice checks what a rail's note asks to have changed, since the customer will read it. It is nil for a mere remark.
func ChangeNotice(code string, c callback.Change) (notice *pb.ChangeNotice, err error) {
	if code = strings.ToUpper(strings.TrimSpace(code)); !changeCode.MatchString(code) {
		code = ""
	}
	if code == "" && c == (callback.Change{}) {
		return notice, err
	}
	var problems process.Problems
	notice = &pb.ChangeNotice{
		Code: code, Text: cmp.Or(changeTexts[code], "The beneficiary's bank asks for other details from now on."),
		RoutingNumber: problems.Optional("data.change.routingNumber", c.RoutingNumber, bank.ParseRoutingNumber),
		AccountNumber: problems.Optional("data.change.accountNumber", c.AccountNumber, bank.ParseAccountNumber),
		AccountType:   pb.AccountType(pb.AccountType_value["ACCOUNT_TYPE_"+strings.ToUpper(c.AccountType)]),
	}
	if c.AccountType != "" && display.AccountType(notice.GetAccountType()) == "" {
		problems.Add("data.change.accountType", "must be checking or savings")
	}
	return notice, problems.Err()
}
