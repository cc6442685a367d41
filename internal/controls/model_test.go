package controls_test

import (
	"fmt"
	"slices"
)

// row is a payment of whole euros.
type row struct {
	payee, euros int
	memo         string
}

// verdict is what the controls make of a payment or a batch.
type verdict string

const (
	passes   verdict = "passes"
	waits    verdict = "needs approval"
	rejected verdict = "is past the daily total"
)

// order is a payment or a batch, and what Sluice made of it.
type order struct {
	id           string
	rows         []row
	asksApproval bool
	got          verdict
}

func (o *order) String() string { return fmt.Sprintf("%+v", *o) }

// model is the rules as docs/controls.md gives them, for one org within one day.
type model struct {
	threshold, dailyUnapproved, dailyTotal int
	counted                                []*order
}

func (m model) weigh(o *order) verdict {
	total, unapproved, byPayee, seen := 0, 0, map[int]int{}, map[row]bool{}
	for _, earlier := range m.counted {
		for _, r := range earlier.rows {
			if total, seen[r] = total+r.euros, true; earlier.got == passes {
				unapproved, byPayee[r.payee] = unapproved+r.euros, byPayee[r.payee]+r.euros
			}
		}
	}
	own, doubtful := 0, o.asksApproval
	for _, r := range o.rows {
		own, byPayee[r.payee] = own+r.euros, byPayee[r.payee]+r.euros
		doubtful = doubtful || byPayee[r.payee] >= m.threshold || r.memo != "" && seen[r]
		seen[r] = true
	}
	switch {
	case total+own > m.dailyTotal:
		return rejected
	case doubtful || own >= m.threshold || unapproved+own > m.dailyUnapproved:
		return waits
	default:
		return passes
	}
}

// event is the start of an order, or its release.
type event struct {
	*order
	release bool
}

func (e event) String() string { return fmt.Sprintf("\n%v release:%t", e.order, e.release) }

// explain looks for a sequence of the events in which the model says of each what Sluice did, and returns the model after it.
func (m model) explain(events []event) (model, bool) {
	for i, e := range events {
		next := m
		switch {
		case e.release:
			next.counted = slices.DeleteFunc(slices.Clone(m.counted), func(o *order) bool { return o == e.order })
		case m.weigh(e.order) != e.got:
			continue
		case e.got != rejected:
			next.counted = append(slices.Clone(m.counted), e.order)
		}
		if last, ok := next.explain(slices.Concat(events[:i], events[i+1:])); ok {
			return last, true
		}
	}
	return m, len(events) == 0
}
