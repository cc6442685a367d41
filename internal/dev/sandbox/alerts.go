package sandbox

import (
	"errors"
	"net/http"

	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// Alert is a message as Slack's incoming webhooks take it, and its idempotency key.
type Alert struct {
	Key  string `json:"key"`
	Text string `json:"text"`
}

// Alerts is the answer of GET /alerts.
type Alerts struct {
	Alerts []Alert `json:"alerts"`
}

func (s *Sandbox) takeAlert(r *http.Request) (struct{}, error) {
	alert, err := decode[Alert](r)
	if err == nil && alert.Text == "" {
		err = badRequest{errors.New("no_text")}
	}
	if err != nil {
		return struct{}{}, err
	}
	return struct{}{}, s.db.Exec(r.Context(), `INSERT INTO alerts VALUES (NULLIF($1, ''), $2) ON CONFLICT DO NOTHING`, r.Header.Get("Idempotency-Key"), alert.Text)
}

func (s *Sandbox) alerts(r *http.Request) (Alerts, error) {
	all, err := store.All(r.Context(), s.db, func(row store.Row) (a Alert, err error) {
		err = row.Scan(&a.Key, &a.Text)
		return a, err
	}, `SELECT COALESCE(key, ''), text FROM alerts ORDER BY rowid`)
	return Alerts{append([]Alert{}, all...)}, err
}
