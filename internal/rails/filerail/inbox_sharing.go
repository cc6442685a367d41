package filerail

import (
	"context"
	"slices"

	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/credits"
)

// sharers are the inboxes of the account, with this one.
func (in *Inbox) sharers() []*Inbox {
	if len(in.Sharing) == 0 {
		return []*Inbox{in}
	}
	return in.Sharing
}

// keeper is the partner under which the account's credits are booked, so that each is booked once. It stays so when others are added.
func (in *Inbox) keeper(ctx context.Context) (*Inbox, error) {
	all := in.sharers()
	for i := 0; len(all) > 1 && i < len(all); i++ {
		if begun, err := credits.HasRegister(ctx, in.DB, all[i].Partner); err != nil || begun {
			return all[i], err
		}
	}
	return all[0], nil
}

// achSharer is the one that sends NACHA files, or nil.
func (in *Inbox) achSharer() *Inbox {
	for _, other := range in.sharers() {
		if other.Files.Format == config.NACHA {
			return other
		}
	}
	return nil
}

// sharedDebits offers the debits of one file to each partner of the account.
type sharedDebits struct {
	in   *Inbox
	sums map[*Inbox]*Sums
}

func (in *Inbox) sharedDebits(all []notice) sharedDebits {
	d := sharedDebits{in, map[*Inbox]*Sums{}}
	for _, sharer := range in.sharers() {
		d.sums[sharer] = NewSums(in.DB, sharer.Partner)
		for _, n := range all {
			if n.debit != nil {
				d.sums[sharer].expect(n.debit.line)
			}
		}
	}
	return d
}

// lookAhead learns in sets who sent the payments that some entries name.
func (d sharedDebits) lookAhead(ctx context.Context, next []notice) error {
	var references []process.Reference
	for _, n := range next {
		if n.debit != nil {
			references = append(references, debited(n.debit.line)...)
		}
	}
	for _, sums := range d.sums {
		clear(sums.sent)
		if err := sums.learn(ctx, slices.Clone(references)); err != nil {
			return err
		}
	}
	return nil
}

// give hands an entry to the partner whose payments it settles. If there is none, the inbox that it came to says why.
func (d sharedDebits) give(ctx context.Context, e debitEntry, done *outcome) (err error) {
	var taker *Inbox
	var taken []notice
	sharers, references := d.in.sharers(), debited(e.line)
	sender := slices.IndexFunc(sharers, func(sharer *Inbox) bool {
		return !slices.ContainsFunc(references, func(r process.Reference) bool { return !d.sums[sharer].sent[r] })
	})
	if sender > 0 {
		sharers = slices.Concat(sharers[sender:sender+1], sharers[:sender], sharers[sender+1:])
	}
	// What a sum covers depends on the words before it.
	if _, addUp := e.line.Transfers(); sender < 0 || !addUp {
		if err := done.flush(ctx); err != nil {
			return err
		}
	}
	for _, sharer := range sharers {
		notices, err := sharer.debits(ctx, d.sums[sharer], e)
		if err != nil {
			return err
		}
		settles := slices.ContainsFunc(notices, func(n notice) bool { return n.kind != "" })
		if settles || sharer == d.in {
			taker, taken = sharer, notices
		}
		if settles {
			break
		}
	}
	for i := 0; err == nil && i < len(taken); i++ {
		err = taker.give(ctx, taken[i], done)
	}
	return err
}
