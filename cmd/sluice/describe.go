package main

import (
	"cmp"
	"fmt"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// describe says what a process is about: in a line, and in labelled rows.
func describe(s *pb.Status) (summary string, details [][]string) {
	add := func(label, value string) { details = append(details, []string{label, value}) }
	var hits []*pb.Hit
	if p := s.GetPayment(); p != nil {
		to := p.GetBeneficiary()
		summary = fmt.Sprintf("%s from %s to %s", amountText(p.GetAmount()), p.GetAccount(), to.GetName())
		add("To", cmp.Or(to.GetIban(), to.GetRoutingNumber()+" "+to.GetAccountNumber()))
		add("Memo", p.GetMemo())
		if settled := p.GetSettledAmount(); settled != nil && amountText(settled) != amountText(p.GetAmount()) {
			add("Rail moved", amountText(settled))
		}
		hits = p.GetHits()
	}
	for _, hit := range hits {
		add("Hit "+hit.GetId(), fmt.Sprintf("%s resembles %s (%.2f): %s", hit.GetScreened(), hit.GetName(), hit.GetScore(), hit.GetWhy()))
	}
	return summary, slices.DeleteFunc(details, func(row []string) bool { return row[1] == "" })
}
