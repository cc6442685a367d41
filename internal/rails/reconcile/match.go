package reconcile

import (
	"cmp"
	"context"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Match checks the rows after one number, up to another, by their references.
func (r Run) Match(ctx context.Context, after, last int64) error {
	r, err := r.prepared(ctx)
	if err != nil {
		return err
	}
	if err := r.collect(ctx); err != nil {
		return err
	}
	return r.eachLine(ctx, after, last, unchecked, func(ctx context.Context, tx store.Tx, l *line) error {
		unseen, err := r.isUnseen(ctx, tx, l.fingerprint)
		if err != nil {
			return err
		}
		named, err := r.namedBy(ctx, tx, l, l.reference, l.bankReference)
		switch {
		case err != nil:
			return err
		case !unseen:
			if metAgain(l, named); l.result == pb.Result_RESULT_MATCHED {
				return caughtUp(ctx, tx, l)
			}
		case l.why != "":
			l.result = pb.Result_RESULT_OUT_OF_BALANCE
		case len(named) > 0:
			r.byReference(l, named)
		default:
			return r.unrecorded(ctx, tx, l, process.Reference(l.reference))
		}
		return nil
	})
}

// isUnseen counts a line, and reports whether this file has it more often than any other has had.
func (r Run) isUnseen(ctx context.Context, tx store.Tx, fingerprint string) (bool, error) {
	if _, err := tx.ExecContext(ctx, `INSERT INTO seen_lines (fingerprint, run, times) VALUES ($1, $2, 1)
		ON CONFLICT (fingerprint, run) DO UPDATE SET times = seen_lines.times + 1`, fingerprint, r.Reference); err != nil {
		return false, err
	}
	return store.One(ctx, tx, store.Value[bool], `SELECT MAX(CASE WHEN run = $2 THEN times ELSE 0 END) > MAX(CASE WHEN run = $2 THEN 0 ELSE times END)
		FROM seen_lines WHERE fingerprint = $1`, fingerprint, r.Reference)
}

// namedBy lists the items known by the first of the names that has any, and that go the line's way:
// a payment and its return share a reference. Those at another bank are passed over.
func (r Run) namedBy(ctx context.Context, tx store.Tx, l *line, names ...string) ([]item, error) {
	for _, name := range names {
		if name == "" {
			continue
		}
		named, err := store.All(ctx, tx, scanItem, selectItems+`WHERE known_as = $1`, name)
		named = slices.DeleteFunc(named, func(i item) bool {
			return i.amount.Minor < 0 != (l.amount.Minor < 0) || !r.shelf.reaches(l.account, i.book)
		})
		if err != nil || len(named) > 0 {
			return named, err
		}
	}
	return nil, nil
}

// exact finds an item of the line's amount that is matched, or that is not.
func (l *line) exact(items []item, matched bool) (item, bool) {
	at := slices.IndexFunc(items, func(i item) bool { return i.amount == l.amount && i.matched == matched })
	if at < 0 {
		return item{}, false
	}
	return items[at], true
}

// metAgain is for a line that an earlier file had. The ledger may have caught up with it since.
func metAgain(l *line, named []item) {
	l.result, l.why = pb.Result_RESULT_SEEN_BEFORE, ""
	if used, ok := l.exact(named, true); ok {
		l.item = used
	} else if late, ok := l.exact(named, false); ok {
		l.result, l.item = pb.Result_RESULT_MATCHED, late
	}
}

func (r Run) byReference(l *line, named []item) {
	fresh, isFresh := l.exact(named, false)
	used, isUsed := l.exact(named, true)
	open := slices.DeleteFunc(slices.Clone(named), func(i item) bool { return i.matched })
	// Another format spells the account otherwise, and so gives another fingerprint.
	sameEntry := used.seenBy != r.Reference && used.seenDay == l.day.UnixMicro() && oneEntry(used.seenAs, l.bankReference)

	switch {
	case isFresh:
		l.result, l.item = pb.Result_RESULT_MATCHED, fresh
	case isUsed && sameEntry:
		l.result, l.item = pb.Result_RESULT_SEEN_BEFORE, used
	case isUsed || len(open) == 0:
		l.result, l.item, l.why = pb.Result_RESULT_DUPLICATE, cmp.Or(used, named[0]), "another line of the bank's has matched this already"
	case len(open) == 1:
		l.result, l.item = pb.Result_RESULT_OTHER_AMOUNT, open[0]
	default:
		l.result, l.why = pb.Result_RESULT_BANK_ONLY, "the ledger has several with this reference, and none with this amount"
	}
}
