package console

import (
	"net/url"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// accountView is one account, and a page of its entries between the days of its filters.
type accountView struct {
	filters
	Account *pb.Account
	Path    string
	Entries []entryRow
	Pager   pager
	Actions []link
	// Unfreeze is the address of the form that does, for those who may send it.
	Unfreeze string
}

type entryRow struct {
	*pb.Entry
	// Path is its process's page, if the user may see one.
	Path string
}

func (v *visit) accountPage() error {
	// A change of user can leave someone at an address of the last one's org.
	if !v.Caller.Sees(process.Org(v.r.PathValue("org"))) {
		return v.redirect("/accounts")
	}
	return v.showAccount(nil)
}

// showAccount takes the refusal of a statement, if one was asked for.
func (v *visit) showAccount(refusal error) error {
	res, err := v.accounts.GetAccount(v.ctx, &pb.GetAccountRequest{Org: v.r.PathValue("org"), Id: v.r.PathValue("id")})
	if err != nil {
		return err
	}
	a := res.GetAccount()
	view := accountView{filters: v.filters(dayFields()), Account: a, Path: "/accounts/" + a.GetOrg() + "/" + a.GetId()}
	view.Actions, view.Unfreeze = v.accountLinks(a)

	var problems process.Problems
	if v.days(&problems); len(problems) > 0 {
		refusal = problems
	} else if refusal == nil {
		view.Entries, view.Pager, refusal = v.entries(a)
	}
	if err := view.mark(refusal); err != nil {
		return err
	}
	s := screen{Title: "Account " + a.GetId(), Code: view.code(), Body: view, Here: view.Path}
	if !view.Refused {
		s.Follow = v.refreshed()
	}
	return v.show("account", s)
}

func (v *visit) accountLinks(a *pb.Account) (actions []link, unfreeze string) {
	for _, form := range v.formLinks("payment") {
		actions = append(actions, link{Text: form.Text, URL: withValues(form.URL, url.Values{"payment.account": {a.GetId()}})})
	}
	for _, form := range v.formLinks("case") {
		query := url.Values{"org": {a.GetOrg()}, "case.account": {a.GetId()}}
		actions = append(actions, link{Text: form.Text, URL: withValues(form.URL, query)})
		query.Set("case.unfreeze", "on")
		query.Set("case.title", "Unfreeze account "+a.GetId())
		unfreeze = withValues(form.URL, query)
	}
	return actions, unfreeze
}

func (v *visit) entries(a *pb.Account) (rows []entryRow, _ pager, _ error) {
	res, err := v.accounts.ListEntries(v.ctx, &pb.ListEntriesRequest{
		Org: a.GetOrg(), Id: a.GetId(), From: v.asked("from"), To: v.asked("to"), PageToken: v.pageToken(),
	})
	for _, e := range res.GetEntries() {
		row := entryRow{Entry: e}
		switch {
		case e.GetProcessId() == "":
		case v.Caller.IsStaff():
			// To staff, an id may name both a case and a payment.
			row.Path = pathOf(&pb.Status{Org: e.GetProcessOrg(), Reference: e.GetReference()})
		default:
			// To a customer, the reference may be that of another org's pay-in.
			row.Path = "/processes/" + e.GetProcessOrg() + "/" + url.PathEscape(e.GetProcessId())
		}
		rows = append(rows, row)
	}
	return rows, v.pager(res.GetNextPageToken()), err
}
