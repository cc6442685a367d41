package credits

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

// Return is an ACH payment that came back. A return file tells whose money it is, and a statement often only how much.
type Return struct {
	Payment process.Reference
	Amount  money.Amount
	Day     time.Time
	// File is shared by the returns of one file.
	File string
	// Resembles is a pay-in that may be its money.
	Resembles ID
}

// likeMark stands before the pay-in that a return resembles, in the place of the credit that has claimed it.
const likeMark = "like "

// NoteReturn keeps a return until a credit claims it.
func NoteReturn(ctx context.Context, db *store.DB, partner process.Partner, r Return) error {
	credit := ""
	if r.Resembles != "" {
		credit = likeMark + string(r.Resembles)
	}
	return db.Exec(ctx, `INSERT INTO ach_returns (reference, partner, day, file, minor, credit) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING`,
		r.Payment, partner, r.Day.Format(time.DateOnly), r.File, r.Amount.Minor, credit)
}

// Resembled is the pay-in that a payment's return resembled when it was first noted, if any.
func Resembled(ctx context.Context, db *store.DB, payment process.Reference) (ID, error) {
	credit, err := store.One(ctx, db, store.Value[string], `SELECT COALESCE(MAX(credit), '') FROM ach_returns WHERE reference = $1`, payment)
	if id, resembles := strings.CutPrefix(credit, likeMark); resembles {
		return ID(id), nil
	}
	return "", err
}

// LineKeys names the lines of one file, alike in every reading of it.
type LineKeys map[string]int

// Next is the key of the file's next credit.
func (k LineKeys) Next(line statement.Line) string {
	content := Digest(line.Day(), line.Amount.String(), line.BankReference, line.Reference, line.Text)
	k[content]++
	return Digest(content, fmt.Sprint(k[content]))
}

// ReturnCredit is a line that may be the money of returns.
type ReturnCredit struct {
	Key    string
	Amount money.Amount
	Day    time.Time
	// Payment is the one that it names, if any.
	Payment process.Reference
}

// nearDays is how far a statement's day may be from a return file's: a long weekend.
func nearDays(day time.Time) (from, to string) {
	const days = 4
	return day.AddDate(0, 0, -days).Format(time.DateOnly), day.AddDate(0, 0, days).Format(time.DateOnly)
}

type notedReturn struct {
	payment           process.Reference
	day, file, credit string
	minor             int64
}

// Claim reports whether the credit is the money of known returns: of one, of a file's, or of a day's.
// It takes those that no other credit has. One that fits only taken returns may be the same credit in other words.
func (c ReturnCredit) Claim(ctx context.Context, db *store.DB, partner process.Partner) (fits bool, err error) {
	from, to := nearDays(c.Day)
	err = db.Write(ctx, func(tx store.Tx) error {
		if _, err := takeTurn(ctx, tx, partner); err != nil {
			return err
		}
		near, err := store.All(ctx, tx, func(row store.Row) (r notedReturn, err error) {
			err = row.Scan(&r.payment, &r.day, &r.file, &r.credit, &r.minor)
			return r, err
		}, `SELECT reference, day, file, credit, minor FROM ach_returns WHERE partner = $1 AND (day BETWEEN $2 AND $3 OR reference = $4) ORDER BY day, reference`,
			partner, from, to, c.Payment)
		if fits = slices.ContainsFunc(near, func(r notedReturn) bool { return r.credit == c.Key }); fits || err != nil {
			return err
		}
		groups := c.fitting(near)
		fits = len(groups) > 0
		free := slices.IndexFunc(groups, func(g []notedReturn) bool {
			return !slices.ContainsFunc(g, func(r notedReturn) bool { return r.credit != "" })
		})
		for i := 0; err == nil && free >= 0 && i < len(groups[free]); i++ {
			_, err = tx.ExecContext(ctx, `UPDATE ach_returns SET credit = $1 WHERE reference = $2`, c.Key, groups[free][i].payment)
		}
		return err
	})
	return fits, err
}

// fitting lists the groups of returns that add up to the credit.
func (c ReturnCredit) fitting(near []notedReturn) (fitting [][]notedReturn) {
	var names []string
	groups := map[string][]notedReturn{}
	for _, r := range near {
		if c.Amount.Currency != "USD" || c.Payment != "" && r.payment != c.Payment {
			continue
		}
		for _, name := range []string{string(r.payment), r.day + "/" + r.file, r.day} {
			if groups[name] = append(groups[name], r); len(groups[name]) == 1 {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		rest := c.Amount.Minor
		for _, r := range groups[name] {
			rest -= r.minor
		}
		if rest == 0 {
			fitting = append(fitting, groups[name])
		}
	}
	return fitting
}

// claimedBy gives a part for each return whose money a credit is.
func claimedBy(ctx context.Context, db *store.DB, key string) ([]statement.Part, error) {
	return store.All(ctx, db, func(row store.Row) (p statement.Part, err error) {
		p.Amount.Currency, p.Reversal = "USD", true
		err = row.Scan(&p.Reference, &p.Amount.Minor)
		return p, err
	}, `SELECT reference, minor FROM ach_returns WHERE credit = $1 ORDER BY reference`, key)
}
