package sandbox

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

const selectBookings = `
	SELECT 'T' || rowid, reference, -minor, currency, accepted_at, state = 'pending' FROM transfers WHERE state != 'declined'
	UNION ALL SELECT 'R' || rowid, reference, minor, currency, accepted_at, FALSE FROM transfers WHERE state = 'returned'
	UNION ALL SELECT 'I' || rowid, IIF(reference = '', id, reference), minor, currency, received_at, FALSE FROM incoming
	ORDER BY 5`

func scanBooking(row store.Row) (e entry, err error) {
	var part callback.Data
	var at int64
	err = row.Scan(&e.Number, &part.Reference, &part.Amount.Minor, &part.Amount.Currency, &at, &e.Pending)
	e.Day, e.Parts = time.Unix(at, 0).UTC().Format(time.DateOnly), []callback.Data{part}
	return e, err
}

// statement issues a camt.053 of all that the sandbox has ever booked, with a statement for each currency.
func (s *Sandbox) statement(w http.ResponseWriter, r *http.Request) {
	now := time.Now().UTC()
	entries, err := store.All(r.Context(), s.db, scanBooking, selectBookings)
	// The schema wants at least one statement.
	byCurrency := map[money.Currency][]entry{"EUR": nil}
	for _, e := range entries {
		byCurrency[e.Total().Currency] = append(byCurrency[e.Total().Currency], e)
	}
	var statements []report
	for _, currency := range slices.Sorted(maps.Keys(byCurrency)) {
		statements = append(statements, report{
			ID: fmt.Sprintf("%s-%d", currency, now.Unix()), Created: now, Account: config.Debtor{AccountNumber: "SANDBOX-" + string(currency)},
			Opening: money.Amount{Currency: currency}, Entries: byCurrency[currency],
		})
	}
	var file []byte
	if err == nil {
		file, err = iso20022("camt.053", statements)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/xml")
	_, _ = w.Write(file)
}
