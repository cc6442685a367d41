package filerail

import (
	"context"
	"slices"
	"strings"

	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

// scope is how much of what its id names a status is for. A notice's place begins with it.
type scope string

const (
	oneTransaction scope = "a transaction's "
	// theWhole is a file or block with no levels within it, and theRest what those levels leave of one.
	theWhole scope = "the overall "
	theRest  scope = "the remaining transfers' "
	// somePart has no id of its own, only that of a level around it.
	somePart scope = "an unnamed part's "
)

func (n notice) has(s scope) bool { return strings.HasPrefix(n.place, string(s)) }

// perPayment turns the notices of one status report into those for single payments. The innermost word on a
// payment decides. Where it is not certain which payments are meant, none is touched and a person is asked.
func (in *Inbox) perPayment(ctx context.Context, report []notice) ([]notice, error) {
	x := expansion{members: map[process.Reference][]process.Reference{}, done: map[process.Reference]bool{}, said: map[process.Reference]notice{}}
	for _, n := range report {
		if _, known := x.members[n.reference]; !known && !n.has(oneTransaction) {
			members, err := Members(ctx, in.DB, in.Partner, string(n.reference))
			if err != nil {
				return nil, err
			}
			x.members[n.reference] = members
		}
	}
	x.findStrays(report)
	// A bank may repeat a block for each of its transactions, so all of those come first.
	for _, outer := range []bool{false, true} {
		for _, n := range report {
			if outer == (n.has(theWhole) || n.has(theRest)) {
				x.take(n)
			}
		}
	}
	return x.withoutConflicts(), nil
}

type expansion struct {
	// members are the payments of each file and block that the report names.
	members map[process.Reference][]process.Reference
	// strays are the kinds of the statuses that cannot be tied to payments.
	strays []callback.Type
	// done has the files and blocks whose payments have all had their word, and said has that word.
	done   map[process.Reference]bool
	said   map[process.Reference]notice
	single []notice
}

func (x *expansion) findStrays(report []notice) {
	ours := map[process.Reference]bool{}
	for id, members := range x.members {
		ours[id] = len(members) > 0
	}
	for _, members := range x.members {
		for _, member := range members {
			ours[member] = true
		}
	}
	for _, n := range report {
		if (!ours[n.reference] || n.has(somePart) && len(x.members[n.reference]) > 1) && !slices.Contains(x.strays, n.kind) {
			x.strays = append(x.strays, n.kind)
		}
	}
}

func (x *expansion) take(n notice) {
	members := x.members[n.reference]
	switch {
	case n.has(oneTransaction), len(members) == 0 && !n.has(theRest):
		// An id with no members is a payment's own, or is found to be nobody's.
		x.say(n, n.reference)
		return
	case n.has(somePart) && len(members) > 1:
		if n.kind != "" && n.doubt == "" {
			n.doubt = "does not say which of the transfers it means: ask the bank"
		}
		x.single = append(x.single, n)
		return
	}
	if x.done[n.reference] {
		return
	}
	x.done[n.reference] = true
	open := slices.DeleteFunc(slices.Clone(members), func(member process.Reference) bool { return x.said[member].reference != "" })
	if len(open) > 0 && n.has(theRest) && n.doubt == "" && x.isUnsafe(n.kind, members) {
		n.doubt = "does not agree with the statuses within it: ask the bank"
	}
	if len(open) > 0 && n.doubt != "" {
		// One note serves for them all.
		x.single = append(x.single, n)
		n = notice{}
	}
	for _, member := range open {
		x.say(n, member)
	}
}

func (x *expansion) say(n notice, payment process.Reference) {
	n.reference = payment
	x.said[payment], x.single = n, append(x.single, n)
}

// isUnsafe reports whether a level's status may be untrue of the transfers that it does not list.
func (x *expansion) isUnsafe(kind callback.Type, members []process.Reference) bool {
	if kind != callback.TransferDeclined && kind != callback.TransferSettled {
		return false
	}
	// A rejection is of everything or of nothing, so one transfer that fares otherwise belies it. A duplicate does too.
	spared := func(member process.Reference) bool {
		n, said := x.said[member]
		return said && n.kind != kind
	}
	return slices.ContainsFunc(x.strays, func(stray callback.Type) bool { return stray != kind }) ||
		kind == callback.TransferDeclined && slices.ContainsFunc(members, spared)
}

// withoutConflicts doubts the rejection of a payment that the report also settles: it may be that of a second copy.
func (x *expansion) withoutConflicts() []notice {
	settled := map[process.Reference]bool{}
	for _, n := range x.single {
		settled[n.reference] = settled[n.reference] || n.kind == callback.TransferSettled
	}
	for i, n := range x.single {
		if n.kind == callback.TransferDeclined && n.doubt == "" && settled[n.reference] {
			x.single[i].doubt = "rejects a transfer that the report also settles: ask the bank"
		}
	}
	return x.single
}
