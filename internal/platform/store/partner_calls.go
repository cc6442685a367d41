package store

import (
	"context"
	"time"

	"github.com/sluice-gateway/sluice/internal/process"
)

// PartnerCalls counts the steps that called a partner.
type PartnerCalls struct {
	Partner  process.Partner `json:"partner"`
	Calls    int64           `json:"calls"`
	Failures int64           `json:"failures"`
}

// AddPartnerCalls adds to the current minute's counts. A day of them is kept.
func (db *DB) AddPartnerCalls(ctx context.Context, c PartnerCalls) error {
	minute := time.Now().Unix() / 60
	return db.Write(ctx, func(tx Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM partner_calls WHERE minute < $1`, minute-24*60); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO partner_calls (minute, partner, calls, failures) VALUES ($1, $2, $3, $4)
			ON CONFLICT (minute, partner) DO UPDATE SET calls = partner_calls.calls + $3, failures = partner_calls.failures + $4`,
			minute, c.Partner, c.Calls, c.Failures)
		return err
	})
}

// PartnerCallsSince sums the counts of each partner.
func (db *DB) PartnerCallsSince(ctx context.Context, since time.Time) ([]PartnerCalls, error) {
	return All(ctx, db, func(row Row) (c PartnerCalls, err error) {
		err = row.Scan(&c.Partner, &c.Calls, &c.Failures)
		return c, err
	}, `SELECT partner, SUM(calls), SUM(failures) FROM partner_calls WHERE minute >= $1 GROUP BY partner ORDER BY partner`, since.Unix()/60)
}

// KeepEvent stores a partner's callback that Sluice does not act on.
func (db *DB) KeepEvent(ctx context.Context, partner process.Partner, id string, body []byte) error {
	return db.Exec(ctx, `INSERT INTO other_events (partner, id, received_at, body) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		partner, id, time.Now().UnixMicro(), body)
}
