package console

import (
	"maps"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

var ages = [...]string{"under an hour", "under a day", "under a week", "older"}

// bar is one kind of wait in the chart. Its lengths are percentages of the longest bar.
type bar struct {
	Wait         pb.Wait
	All, Overdue int64
	Segments     [len(ages)]struct {
		Age      string
		Count    int64
		X, Width float64
	}
}

func chart(counts []*pb.WaitCount) (bars []bar) {
	byWait, longest := map[pb.Wait]bar{}, int64(1)
	for _, c := range counts {
		b := byWait[c.GetWait()]
		b.Wait, b.All, b.Overdue = c.GetWait(), b.All+c.GetAll(), b.Overdue+c.GetOverdue()
		for i, n := range []int64{c.GetUnderAnHour(), c.GetUnderADay(), c.GetUnderAWeek(), c.GetOlder()} {
			b.Segments[i].Count += n
		}
		byWait[b.Wait], longest = b, max(longest, b.All)
	}
	for _, wait := range slices.Sorted(maps.Keys(byWait)) {
		b, x := byWait[wait], 0.0
		for i := range b.Segments {
			s := &b.Segments[i]
			s.Age, s.X, s.Width = ages[i], x, 100*float64(s.Count)/float64(longest)
			x += s.Width
		}
		bars = append(bars, b)
	}
	return bars
}

func (v *visit) overview() error {
	counts, err := v.processes.CountWaits(v.ctx, &pb.CountWaitsRequest{Org: v.scope()})
	if err != nil {
		return err
	}
	body := struct {
		Bars          []bar
		Ages          [len(ages)]string
		Accounts      []*pb.Account
		Inbox, Recent listing
		Actions       []link
	}{Bars: chart(counts.GetCounts()), Ages: ages, Actions: v.formLinks("payment")}
	if body.Inbox, err = v.fetch(&pb.ListRequest{Decidable: true, OldestFirst: true, PageSize: 5}, ""); err != nil {
		return err
	}
	if body.Recent, err = v.fetch(&pb.ListRequest{PageSize: 8}, "Nothing has happened yet."); err != nil {
		return err
	}
	if !v.Caller.IsStaff() {
		res, err := v.accounts.ListAccounts(v.ctx, &pb.ListAccountsRequest{Org: v.scope(), PageSize: 6})
		if err != nil {
			return err
		}
		body.Accounts = res.GetAccounts()
	}
	return v.show("overview", screen{Title: "Overview", Body: body, Follow: v.refreshed()})
}
