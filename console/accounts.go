package console

import (
	"cmp"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

type accountsView struct {
	Accounts []*pb.Account
	// Orgs is set on the page where staff begin, whose accounts are the platform's books.
	Orgs      []string
	MoreBooks bool
	Pager     pager
	Actions   []link
}

func (v *visit) accountsPage() error {
	org, title := string(v.Caller.Org), "Accounts"
	if v.Caller.IsStaff() {
		if org = v.asked("org"); org == "" {
			return v.orgsPage()
		}
		title += " of " + org
	}
	res, err := v.accounts.ListAccounts(v.ctx, &pb.ListAccountsRequest{Org: org, PageToken: v.pageToken()})
	if err != nil {
		return err
	}
	return v.show("accounts", screen{Title: title, Follow: v.refreshed(), Body: accountsView{
		Accounts: res.GetAccounts(), Pager: v.pager(res.GetNextPageToken()), Actions: v.formLinks("onboarding"),
	}})
}

func (v *visit) orgsPage() error {
	orgs, errOrgs := v.accounts.ListOrgs(v.ctx, &pb.ListOrgsRequest{PageToken: v.pageToken()})
	books, errBooks := v.accounts.ListAccounts(v.ctx, &pb.ListAccountsRequest{Org: string(v.Caller.Org)})
	if err := cmp.Or(errOrgs, errBooks); err != nil {
		return err
	}
	return v.show("orgs", screen{Title: "Accounts", Follow: v.refreshed(), Body: accountsView{
		Orgs: orgs.GetOrgs(), Pager: v.pager(orgs.GetNextPageToken()), Accounts: books.GetAccounts(), MoreBooks: books.GetNextPageToken() != "",
	}})
}

// orgFilter is a choice of the orgs, or a box to type in if they are too many or cannot be listed.
func (v *visit) orgFilter() field {
	f := field{Name: "org", Label: "Organisation"}
	res, _ := v.accounts.ListOrgs(v.ctx, &pb.ListOrgsRequest{PageSize: maxChoices})
	if orgs := res.GetOrgs(); len(orgs) > 0 && res.GetNextPageToken() == "" {
		f.Options = []option{{Text: "Any"}}
		for _, org := range orgs {
			f.Options = append(f.Options, option{Value: org, Text: org})
		}
	}
	return f
}

// maxChoices bounds the accounts or orgs that a field offers.
const maxChoices = 500
