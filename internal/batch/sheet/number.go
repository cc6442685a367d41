package sheet

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

const (
	// exactDigits is how many digits of a number a spreadsheet keeps.
	exactDigits = 15
	// noise is how far, in minor units, binary arithmetic may leave a sum from its true value. A real fraction is further.
	noise = 1e-5
	// sumNoise is that for the total of a whole column, which nobody is paid.
	sumNoise = 0.4

	flawUncalculated = "the formula has no saved result: open the workbook in a spreadsheet program, and save it again"
)

var (
	errNoAmount = errors.New("there is no amount")

	// formatLiteral is text in a number format, and formatUnit a currency in one.
	formatLiteral = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|General`)
	formatUnit    = regexp.MustCompile(`\p{Sc}|\b[A-Z]{3}\b`)
	formatSign    = regexp.MustCompile(`R\$|zł|Kč|лв|\b(kr|Ft|Fr|lei)\b`)
	// formatWords is the text that a format shows before its number, and after it.
	formatWords = regexp.MustCompile(`^((?:"[^"]*"|\\.|[- ])*)(?:0+|General)((?:"[^"]*"|\\.|[- ])*)$`)
)

// numberFormat is what matters of the way that a workbook shows a number.
type numberFormat struct {
	// zeros is the length of a format such as 000000 or 00-00-00.
	zeros         int
	date, percent bool
	unit          table.Written
	// before and after are shown around a whole number, as in "INV-"0000.
	before, after string
	// epoch is day 0.
	epoch time.Time
}

func parseFormat(code string, epoch time.Time) *numberFormat {
	code, _, _ = strings.Cut(code, ";")
	bare := formatLiteral.ReplaceAllString(code, "")
	f := &numberFormat{date: strings.ContainsAny(bare, "dmyhsDMYHS"), percent: strings.Contains(bare, "%"), epoch: epoch}
	if strings.Trim(bare, "0- ") == "" {
		f.zeros = strings.Count(bare, "0")
	}
	if words := formatWords.FindStringSubmatch(code); words != nil {
		unquote := strings.NewReplacer(`"`, "", `\`, "")
		f.before, f.after = unquote.Replace(words[1]), unquote.Replace(words[2])
	}
	// [$€-407] is the euro as Germans write it, and [$-407] only a language.
	plain := strings.NewReplacer("[$", " ", `\`, "").Replace(code)
	if f.unit.Symbol = formatSign.FindString(plain); f.unit.Symbol == "" {
		f.unit, _ = table.SplitAmount("1 " + formatUnit.FindString(plain))
	}
	return f
}

// show writes a stored number as text.
func (f *numberFormat) show(stored string) string {
	value, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil || math.Abs(value) > 1e30:
		return stored
	case f.date:
		return f.epoch.AddDate(0, 0, int(value)).Format(time.DateOnly)
	}
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', exactDigits, 64), 64)
	text := strconv.FormatFloat(value, 'f', -1, 64)
	return strings.Repeat("0", max(0, f.zeros-len(text))) + text
}

func (r *reader) amount(c cell) (money.Amount, error) {
	switch {
	case c.flaw != "":
		return money.Amount{}, errors.New(c.flaw)
	case table.IsBlankAmount(c.text):
		return money.Amount{}, errNoAmount
	case c.format == nil:
		return table.AmountInColumn(c.text, r.mark, r.currency)
	}
	return c.format.amount(c.text, r.currency, noise)
}

// amount takes 1234.5600000000001 for the 1234.56 that it stands for, and refuses 1234.565.
func (f *numberFormat) amount(stored string, currency money.Currency, slack float64) (money.Amount, error) {
	value, err := strconv.ParseFloat(stored, 64)
	exact := value * math.Pow10(currency.Decimals())
	minor := math.Round(exact)
	switch {
	case err != nil || !(math.Abs(minor) < math.Pow10(exactDigits-2)):
		return money.Amount{}, fmt.Errorf("%s is not a number that a spreadsheet holds exactly: enter it as text", table.Quote(stored))
	case f.date || f.percent:
		return money.Amount{}, errors.New("the cell is a date or a percentage, and no amount")
	case !f.unit.Suits(currency):
		return money.Amount{}, fmt.Errorf("the cell is shown in %s, and the account holds %s", f.unit.Currency+f.unit.Symbol, currency)
	case math.Abs(exact-minor) > slack+math.Abs(minor)/math.Pow10(exactDigits-1):
		return money.Amount{}, fmt.Errorf("the cell holds %s, whatever it shows, and Sluice does not round: use ROUND(…, %d)",
			f.show(stored), currency.Decimals())
	}
	return money.Amount{Minor: int64(minor), Currency: currency}, nil
}
