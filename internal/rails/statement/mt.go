package statement

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

var (
	mtBalance = regexp.MustCompile(`^([CD]) ?(\d{6}) ?([A-Z]{3})? ?` + mtAmount + `(?:-\}?)?$`)
	mtFloor   = regexp.MustCompile(`^[A-Z]{3}`)
)

// mtReader reads MT940 and MT942. Each page of a long statement has its own balances, and so is a Statement.
type mtReader struct {
	visitor   Visitor
	statement Statement
	// begunAt is the statement's first line, or 0 between statements.
	begunAt int
	// interim is set for an MT942, which has no balances.
	interim bool
	// entry waits for the :86: fields that describe it.
	entry       *mtEntry
	hasEntries  bool
	lastAccount string
}

func readMT(in *input, v Visitor) error {
	r := mtReader{visitor: v}
	if err := scanMTFields(in, r.field); err != nil {
		return err
	}
	return r.end()
}

func (r *mtReader) field(f mtField) error {
	if f.tag == "86" || f.tag == "NS" {
		if r.entry == nil {
			return nil
		}
		return r.entry.describe(f)
	}
	if err := r.visitEntry(); err != nil {
		return err
	}
	kind := f.tag[:2]
	if kind == "20" || (kind == "25" || kind == "60") && (r.begunAt == 0 || r.statement.Closing != nil) {
		if err := r.end(); err != nil {
			return err
		}
		r.begunAt = f.line
	}
	switch kind {
	case "20":
		r.statement.ID, r.lastAccount = f.first(), ""
	case "28":
		r.statement.ID = table.OneLine(r.statement.ID, f.first())
	case "25":
		return r.account(f)
	case "13":
		r.statement.Created, _ = time.Parse("0601021504-0700", f.first())
	case "34":
		return r.floorLimit(f)
	case "60":
		return r.opening(f)
	case "61":
		return r.beginEntry(f)
	case "62":
		return r.closing(f)
	}
	return nil
}

func (r *mtReader) account(f mtField) error {
	if r.statement.Account != "" {
		return faultAt(f.line, ":25: names a second account inside the statement that begins at line %d", r.begunAt)
	}
	r.statement.Account = f.first()
	return refuseGarbled(f.line, f.first())
}

func (r *mtReader) floorLimit(f mtField) (err error) {
	r.interim, r.statement.Partial, r.statement.Message = true, true, MT942
	if r.statement.Currency, err = table.CurrencyOf(mtFloor.FindString(f.first())); err != nil {
		return faultAt(f.line, ":34F: %v", err)
	}
	return nil
}

func (r *mtReader) opening(f mtField) error {
	if r.statement.Opening != nil || r.hasEntries {
		return faultAt(f.line, ":%s: opens a balance again, before :62F: has closed the last", f.tag)
	}
	// A following page may leave out its heading.
	r.statement.Account = cmp.Or(r.statement.Account, r.lastAccount)
	amount, _, err := r.balance(f)
	r.statement.Opening, r.statement.Currency, r.statement.Message = &amount, amount.Currency, MT940
	return err
}

func (r *mtReader) closing(f mtField) error {
	if r.begunAt == 0 || r.statement.Closing != nil {
		return faultAt(f.line, ":%s: closes a balance, but no statement is open", f.tag)
	}
	amount, day, err := r.balance(f)
	r.statement.Closing, r.statement.To = &amount, day.Add(24*time.Hour-time.Second)
	r.statement.Currency, r.statement.Message = cmp.Or(r.statement.Currency, amount.Currency), cmp.Or(r.statement.Message, MT940)
	return err
}

func (r *mtReader) balance(f mtField) (amount money.Amount, day time.Time, err error) {
	match := mtBalance.FindStringSubmatch(f.first())
	if match == nil {
		return amount, day, faultAt(f.line, ":%s: %s is not a balance such as C260301EUR1250,50", f.tag, table.Quote(f.first()))
	}
	r.statement.Partial = r.statement.Partial || strings.HasSuffix(f.tag, "M")
	currency, err := table.CurrencyOf(cmp.Or(match[3], string(r.statement.Currency)))
	if err == nil {
		day, err = mtDate(match[2])
	}
	if err == nil {
		amount, err = parseMTAmount(currency, match[4])
	}
	if err != nil {
		return amount, day, faultAt(f.line, ":%s: %v", f.tag, err)
	}
	return signed(amount, match[1] == "D"), day, nil
}

func (r *mtReader) beginEntry(f mtField) (err error) {
	switch {
	case r.statement.Closing != nil:
		return faultAt(f.line, ":61: is an entry after the closing balance, and so belongs to no statement")
	case r.statement.Account == "":
		return faultAt(f.line, ":61: is an entry of no account: :25: is missing before it")
	case r.statement.Currency == "":
		return faultAt(f.line, ":61: is an entry in no currency: :60F: or :34F: is missing before it")
	}
	r.hasEntries = true
	if r.entry, err = parseMTEntry(f, r.statement.Currency); err != nil {
		return faultAt(f.line, ":61: %v", err)
	}
	return nil
}

func (r *mtReader) visitEntry() error {
	if r.entry == nil {
		return nil
	}
	line, at := r.entry.described(), r.entry.at
	r.entry = nil
	if err := refuseGarbled(at, line.Reference); err != nil {
		return err
	}
	return r.visitor.Line(r.statement, line)
}

func (r *mtReader) end() error {
	if err := r.visitEntry(); err != nil || r.begunAt == 0 {
		return err
	}
	done := r.statement
	switch {
	case done.Account == "":
		return faultAt(r.begunAt, "the statement that begins here has no account in :25:")
	case done.Closing == nil && (done.Opening != nil || !r.interim):
		return faultAt(r.begunAt, "the statement that begins here has no closing balance in :62F:, so it may be cut short")
	}
	*r = mtReader{visitor: r.visitor, lastAccount: done.Account}
	return r.visitor.End(done)
}
