package console

import (
	"cmp"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

func (v *visit) accountsPage() error {
	org := cmp.Or(strings.TrimSpace(v.r.FormValue("org")), string(v.options.Sandbox.Org), string(v.Caller.Org))
	res, err := v.accounts.ListAccounts(v.ctx, &pb.ListAccountsRequest{Org: org, PageToken: v.r.FormValue("page")})
	if err != nil {
		return err
	}
	return v.show("accounts", screen{Title: "Accounts", Follow: v.refreshed(), Body: struct {
		Org      field
		Accounts []*pb.Account
		More     string
		Actions  []link
	}{
		field{Name: "org", Label: "Organisation", Value: org}, res.GetAccounts(),
		v.withQuery("page", res.GetNextPageToken()), v.formLinks("onboarding"),
	}})
}

func (v *visit) accountPage() error {
	org, id := v.r.PathValue("org"), v.r.PathValue("id")
	account, err := v.accounts.GetAccount(v.ctx, &pb.GetAccountRequest{Org: org, Id: id})
	if err != nil {
		return err
	}
	entries, err := v.accounts.ListEntries(v.ctx, &pb.ListEntriesRequest{Org: org, Id: id, PageToken: v.r.FormValue("page")})
	if err != nil {
		return err
	}
	actions := v.formLinks("payment", "case")
	for i := range actions {
		actions[i].URL += "?org=" + org + "&payment.account=" + id + "&case.account=" + id
	}
	return v.show("account", screen{Title: "Account " + id, Follow: v.refreshed(), Body: struct {
		Account *pb.Account
		Entries []*pb.Entry
		Older   string
		Actions []link
	}{account.GetAccount(), entries.GetEntries(), v.withQuery("page", entries.GetNextPageToken()), actions}})
}

// maxChoices bounds the accounts that a form offers.
const maxChoices = 500

// ownAccounts is a choice of the user's accounts, or a box to type in if there are too many.
func (v *visit) ownAccounts() (options []option, err error) {
	res, err := v.accounts.ListAccounts(v.ctx, &pb.ListAccountsRequest{Org: string(v.Caller.Org), PageSize: maxChoices})
	if res.GetNextPageToken() == "" {
		for _, a := range res.GetAccounts() {
			options = append(options, option{Value: a.GetId(), Text: a.GetId() + " · " + display.Amount(a.GetAvailable()) + " available"})
		}
	}
	return options, err
}
