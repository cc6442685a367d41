package statement

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

// baiFollows lists the records that may come after each.
var baiFollows = map[string][]string{
	"": {"01"}, "01": {"02", "99"}, "02": {"03", "98"}, "03": {"16", "49"}, "16": {"16", "49"}, "49": {"03", "98"}, "98": {"02", "99"}, "99": {"01"},
}

// baiReader reads BAI2. Each account in each group is a Statement.
type baiReader struct {
	*baiScanner
	visitor Visitor
	last    string
	// group is what its accounts' statements begin as. void is set for a test's, and for one that is taken back.
	group Statement
	void  bool
	// statement has an account until it is ended, which waits for the trailers of its group and its file.
	statement Statement
	// sums are what the next trailer with each code should say.
	sums map[string]int64
}

func readBAI(in *input, head string, v Visitor) error {
	r := baiReader{baiScanner: newBAIScanner(head), visitor: v, sums: map[string]int64{}}
	if err := r.scan(in, r.record); err != nil {
		return err
	}
	if r.last != "99" {
		return faultAt(r.open.line, "the file ends without its trailer, record 99, so it may be cut short")
	}
	return r.end()
}

func (r *baiReader) record(rec *baiRecord) (err error) {
	if allowed := baiFollows[r.last]; !slices.Contains(allowed, rec.code) {
		return faultAt(rec.line, "record %s stands where record %s must", rec.code, strings.Join(allowed, " or "))
	}
	switch r.last = rec.code; rec.code {
	case "01":
		rec.skip(2)
		day, clock := rec.next(), rec.next()
		if r.group.Created, err = time.Parse("0601021504", day+clock); err != nil {
			r.group.Created = time.Time{} // such as 2400 and 9999, which end the day
		}
		return nil
	case "02":
		err = r.beginGroup(rec)
	case "03":
		if err := r.end(); err != nil {
			return err
		}
		err = r.beginAccount(rec)
	case "16":
		return r.entry(rec)
	default:
		err = r.trailer(rec)
	}
	if err != nil {
		return faultAt(rec.line, "record %s: %v", rec.code, err)
	}
	return refuseGarbled(rec.line, r.statement.Account)
}

func (r *baiReader) beginGroup(rec *baiRecord) error {
	rec.skip(2)
	status, written := rec.next(), rec.next()
	day, err := time.Parse("060102", written)
	if err != nil {
		return fmt.Errorf("%s is not a date such as 260301", table.Quote(written))
	}
	rec.skip(1)
	currency, err := table.CurrencyOf(cmp.Or(rec.next(), "USD"))
	modifier := rec.next()
	const deletion, test, interimOfYesterday, interimOfToday = "2", "4", "1", "3"
	r.void = status == deletion || status == test
	r.group = Statement{
		Message: BAI2,
		ID:      day.Format(time.DateOnly), Currency: currency, From: day, To: day.Add(24*time.Hour - time.Second), Created: r.group.Created,
		Partial: r.void || modifier == interimOfYesterday || modifier == interimOfToday,
	}
	return err
}

func (r *baiReader) beginAccount(rec *baiRecord) (err error) {
	s := r.group
	if s.Account = rec.next(); s.Account == "" {
		return errors.New("it names no account")
	}
	if s.Currency, err = table.CurrencyOf(cmp.Or(rec.next(), string(s.Currency))); err != nil {
		return err
	}
	for len(rec.pieces) > 0 {
		code, written := rec.next(), rec.next()
		minor, err := baiAmount(written)
		rec.skip(1) // a count of items
		if err = cmp.Or(err, rec.skipFunds()); err != nil {
			return err
		}
		r.sums["49"] += minor
		const openingLedger, closingLedger = "010", "015"
		switch balance := (money.Amount{Minor: minor, Currency: s.Currency}); {
		case written == "" || r.void:
		case code == openingLedger:
			s.Opening = &balance
		case code == closingLedger:
			s.Closing = &balance
		}
	}
	r.statement = s
	return nil
}

func (r *baiReader) entry(rec *baiRecord) error {
	code := rec.next()
	minor, err := baiAmount(rec.next())
	if err = cmp.Or(err, rec.skipFunds()); err != nil {
		return faultAt(rec.line, "record 16: %v", err)
	}
	if r.sums["49"] += minor; code == baiRemark {
		return nil
	}
	line, err := baiLine(code, money.Amount{Minor: minor, Currency: r.statement.Currency}, rec)
	if err != nil {
		return err
	}
	line.Date, line.Pending = r.statement.From, r.void
	return r.visitor.Line(r.statement, line)
}

// trailer checks a control total. A wrong one is only told of, unless it is all that shows where records end.
func (r *baiReader) trailer(rec *baiRecord) error {
	said, err := baiAmount(rec.next())
	sum := r.sums[rec.code]
	r.sums[rec.code] = 0
	r.sums[map[string]string{"49": "98", "98": "99"}[rec.code]] += said
	if err != nil || said == sum {
		return err
	}
	err = fmt.Errorf("the control total is %d, and the amounts before it make %d", said, sum)
	if r.runOn || r.statement.Account == "" {
		return err
	}
	r.statement.Discrepancy = cmp.Or(r.statement.Discrepancy, fmt.Sprintf("%s: %v", place(rec.line), err))
	return nil
}

func (r *baiReader) end() error {
	done := r.statement
	if r.statement = (Statement{}); done.Account == "" {
		return nil
	}
	return r.visitor.End(done)
}
