package console

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/limits"
	"github.com/sluice-gateway/sluice/internal/money/limit"
	"github.com/sluice-gateway/sluice/internal/platform/export"
	"github.com/sluice-gateway/sluice/internal/process"
)

const limitsForm, noLimit = "limits", "none"

var limitMeanings = map[limit.Name]string{
	limit.ApprovalFrom:     "A payment of this much needs approval.",
	limit.TwoApproversFrom: "A payment of this much needs two approvers.",
	limit.DailyUnapproved:  "Past this in 24 hours, payments need approval.",
	limit.DailyTotal:       "Past this in 24 hours, payments are rejected.",
}

type currencyLimits struct {
	Currency string
	Rows     []limitRow
}

type limitRow struct {
	limits.Line
	// Change is empty if the user cannot ask for one.
	Meaning, Change string
}

// Amount does not say "none", which could be read as nothing to spend.
func (r limitRow) Amount() string {
	if r.Value == noLimit {
		return "No limit"
	}
	return r.Value
}

type limitsView struct {
	settings
	InForce []currencyLimits
	Open    []*pb.Status
}

func (v *visit) limitsPage() error {
	view := limitsView{settings: v.customerSettings("An organisation can tighten its limits, and only operators can loosen the platform's. A second person approves each change.")}
	if view.Org != "" {
		if err := view.Filters.mark(v.readLimits(&view)); err != nil {
			return err
		}
	}
	return v.show("limits", screen{Title: "Limits", Code: view.Filters.code(), Body: view})
}

func (v *visit) readLimits(view *limitsView) error {
	res, err := v.limits.ListLimits(v.ctx, &pb.ListLimitsRequest{Org: view.Org})
	if err != nil {
		return err
	}
	view.Actions = v.formLinks(limitsForm)
	for i := range view.Actions {
		view.Actions[i].URL = inOrg(view.Actions[i].URL, view.Org)
	}
	for _, inForce := range res.GetLimits() {
		shown := currencyLimits{Currency: inForce.GetCurrency()}
		for i, line := range limits.Lines(inForce) {
			row := limitRow{Line: line, Meaning: limitMeanings[limit.Names[i]]}
			for _, blank := range view.Actions {
				row.Change = blank.URL + "&" + prefilled(inForce, limit.Names[i]).Encode()
			}
			shown.Rows = append(shown.Rows, row)
		}
		view.InForce = append(view.InForce, shown)
	}
	view.Open, err = v.openChanges(view.Org)
	return err
}

// prefilled names one limit alone, since any that a change names stops following the platform's.
func prefilled(l *pb.LimitsInForce, name limit.Name) url.Values {
	m := l.ProtoReflect()
	value := m.Get(m.Descriptor().Fields().ByJSONName(string(name))).String()
	return url.Values{"limits.currency": {l.GetCurrency()}, "limits." + string(name): {cmp.Or(value, noLimit)}}
}

func (v *visit) openChanges(org string) ([]*pb.Status, error) {
	open := func(page *pb.ListResponse) []*pb.Status { return slices.DeleteFunc(page.GetStatuses(), process.Ended) }
	return export.All(v.ctx, open, func(ctx context.Context, token string) (*pb.ListResponse, error) {
		return v.processes.List(ctx, &pb.ListRequest{Org: org, Kind: limits.Kind{}.Traits().Enum, PageSize: export.LargestPage, PageToken: token})
	})
}
