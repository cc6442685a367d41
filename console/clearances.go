package console

import (
	"context"
	"net/url"
	"slices"

	"golang.org/x/text/cases"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/export"
	"github.com/sluice-gateway/sluice/internal/process"
)

type clearanceRow struct {
	*pb.Clearance
	// Revoke is empty if the user cannot.
	Revoke string
}

// Covers says where the name is cleared.
func (c clearanceRow) Covers() string {
	if c.GetAccount() == "" {
		return "As a holder or a sender, and no payment"
	}
	return "Payments to " + c.GetAccount()
}

// Ended is empty while it is in force.
func (c clearanceRow) Ended() string {
	switch {
	case c.GetRevokedAt() != nil:
		return "Revoked by " + c.GetRevokedBy() + " on " + clock(c.GetRevokedAt())
	case c.GetLapsedAt() != nil:
		return "Lapsed on " + clock(c.GetLapsedAt()) + ", as the list's entry had changed"
	default:
		return ""
	}
}

func (v *visit) clearancesPage() error {
	if !v.Caller.IsStaff() {
		return errNoPage
	}
	var view struct {
		settings
		Rows  []clearanceRow
		Pages pager
	}
	view.settings = v.customerSettings("Names that an analyst has found not to be the listed party. These hits no longer wait for compliance.",
		field{Name: "all", Label: "State", Options: []option{{Text: "In force"}, {Value: "on", Text: "Ended ones too"}}})
	if view.Org != "" {
		res, err := v.clearances.ListClearances(v.ctx, &pb.ListClearancesRequest{Org: view.Org, All: v.r.FormValue("all") != "", PageToken: v.pageToken()})
		if err := view.Filters.mark(err); err != nil {
			return err
		}
		for _, c := range res.GetClearances() {
			row := clearanceRow{Clearance: c}
			if v.Caller.Is(process.Compliance) && row.Ended() == "" {
				row.Revoke = "/clearances/" + url.PathEscape(view.Org) + "/" + c.GetId() + "/revoke"
			}
			view.Rows = append(view.Rows, row)
		}
		view.Pages = v.pager(res.GetNextPageToken())
	}
	return v.show("clearances", screen{Title: "Clearances", Code: view.Filters.code(), Body: view})
}

// allClearances is how to find one, and those that end with it: the API reads none by its id.
func (v *visit) allClearances(org string) (rows []clearanceRow, _ error) {
	all, err := export.All(v.ctx, (*pb.ListClearancesResponse).GetClearances, func(ctx context.Context, token string) (*pb.ListClearancesResponse, error) {
		return v.clearances.ListClearances(ctx, &pb.ListClearancesRequest{Org: org, All: true, PageSize: export.LargestPage, PageToken: token})
	})
	for _, c := range all {
		rows = append(rows, clearanceRow{Clearance: c})
	}
	return rows, err
}

func (v *visit) revocation() (change, error) {
	if !v.Caller.IsStaff() {
		return change{}, errNoPage
	}
	if err := v.need(process.Compliance); err != nil {
		return change{}, err
	}
	org, id := v.r.PathValue("org"), v.r.PathValue("id")
	all, err := v.allClearances(org)
	if err != nil {
		return change{}, err
	}
	i := slices.IndexFunc(all, func(c clearanceRow) bool { return c.GetId() == id })
	if i < 0 {
		return change{}, errNoPage
	}
	asked, list := all[i], inOrg("/clearances", org)
	c := change{
		Title: "Revoke a clearance", Effect: "From now on this name waits for compliance again, on every account. What has been screened goes on.",
		Back: list, then: list + "&all=on", org: org, is: recordOf(pb.Action_ACTION_REVOKE_CLEARANCE, id),
		make: func(ctx context.Context) error {
			_, err := v.clearances.RevokeClearance(ctx, &pb.RevokeClearanceRequest{Org: org, Id: id})
			return err
		},
	}
	c.Facts.Add("Organisation", org)
	c.Facts.Add("Name", asked.GetName())
	c.Facts.Add("List entry", asked.GetHitId())
	c.Facts.Add("Covers", asked.Covers())
	c.Facts.Add("Cleared by", asked.GetClearedBy())
	c.Facts.Add("Reason", asked.GetComment())
	if asked.Ended() != "" {
		c.Moot = sentence(asked.Ended())
		return c, nil
	}
	fold := cases.Fold().String
	for _, other := range slices.Delete(all, i, i+1) {
		if other.Ended() == "" && other.GetHitId() == asked.GetHitId() && fold(other.GetName()) == fold(asked.GetName()) {
			c.Facts.Add("Also ends", other.Covers())
		}
	}
	return c, nil
}
