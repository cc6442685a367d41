package chaos

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
)

// row is one line of a maker's spreadsheet.
type row struct {
	id, name, memo string
	amount         money.Amount
	// account has the cells under its sheet's own headings.
	account []string
}

// sheet is a batch as its maker wrote it.
type sheet struct {
	account  string
	scheme   pb.Scheme
	headings []string
	rows     []row
}

// rowHabits are what sets a row for the sandbox apart from a plain one.
var rowHabits = map[mishap]row{
	"row declined":                       {memo: "sandbox:decline"},
	"row returned":                       {memo: "sandbox:return"},
	"row never answered":                 {memo: "sandbox:silent"},
	"row answered twice":                 {memo: "sandbox:duplicate"},
	"row whose send times out":           {memo: "sandbox:timeout"},
	"row answered before its send ends":  {memo: "sandbox:early"},
	"row settled with some other amount": {memo: "sandbox:wrong-amount"},
	"row with a hit":                     {name: "Sanctioned "},
}

// newRow names its payee after the item's id, by which the ACH bank knows a transfer.
func (e *errand) newRow(nth int, amount money.Amount) row {
	id := fmt.Sprint("r", nth)
	name := e.id + "~" + id
	return row{id: id, name: name, amount: amount, account: []string{testbed.Payment(testbed.ToAccountOf(name)).GetBeneficiary().GetIban()}}
}

// sandboxSheet has so many rows for the HTTP rail. The first few have habits.
func (e *errand) sandboxSheet(rows int) sheet {
	s := sheet{account: "eur", scheme: pb.Scheme_SCHEME_SEPA_INSTANT, headings: []string{"iban"}}
	for nth := range rows {
		r := e.newRow(nth, money.Amount{Minor: 100 + e.Int64N(9900), Currency: "EUR"})
		if nth < 4 {
			habit := rowHabits[e.draw(e.rowHabits)]
			r.name, r.memo = habit.name+r.name, habit.memo
		}
		s.rows = append(s.rows, r)
	}
	return s
}

// fileSheet has rows for the file bank of a currency. Half of each amount is this errand's own, for a return.
func (e *errand) fileSheet(currency money.Currency) sheet {
	s := sheet{account: fileAccounts[currency], headings: []string{"iban", "town", "country"}}
	for nth := range 6 {
		sum := e.ownAmount(currency, int64(nth))
		sum.Minor *= 2
		r := e.newRow(nth, sum)
		if r.account = append(r.account, "Köln", "DE"); currency == "USD" {
			s.headings, r.account = []string{"routingNumber", "accountNumber"}, []string{payeesRouting, fmt.Sprint(10_000_000 + sum.Minor)}
		}
		s.rows = append(s.rows, r)
	}
	return s
}

func (s sheet) csv() []byte {
	lines := [][]string{append([]string{"id", "name", "amount", "memo"}, s.headings...)}
	for _, r := range s.rows {
		lines = append(lines, append([]string{r.id, r.name, r.amount.Value(), r.memo}, r.account...))
	}
	var file bytes.Buffer
	_ = csv.NewWriter(&file).WriteAll(lines) // a buffer takes all
	return file.Bytes()
}

// upload sends a file until it is taken, and returns its name.
func (c *campaign) upload(content []byte) (string, error) {
	var answer struct{ File string }
	err := c.persist(func(ctx context.Context, at door) error {
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+at.callbacks.addr()+"/v1/orgs/demo/files", bytes.NewReader(content))
		if err != nil {
			return err
		}
		req.Header.Set("Authorization", "Bearer "+c.maker.token)
		res, err := partner.HTTP.Do(req)
		if err != nil {
			return err
		}
		defer res.Body.Close()
		if res.StatusCode != http.StatusOK {
			return partner.StatusError(res.StatusCode)
		}
		return json.NewDecoder(res.Body).Decode(&answer)
	})
	return answer.File, err
}
