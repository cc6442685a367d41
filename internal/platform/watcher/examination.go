package watcher

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/sluice-gateway/sluice/internal/platform/doctor"
	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// examinationLife is how long a run may go on using what the doctor found for it.
const examinationLife = time.Minute

// Tests count the calls.
var callDoctor = doctor.Examine

// examination is what the doctor found. Only Sluice writes it, and never from a transcript.
type examination struct {
	Count int
	// Findings has up to maxProblems of each check, so that a flood of one sort hides no other.
	Findings []doctor.Finding
}

// examine reuses the run's examination while it is fresh, since one reads every entry and every open record.
// With no run, it always examines.
func (w *Watcher) examine(ctx context.Context, run string) (e examination, err error) {
	kept, err := store.One(ctx, w.DB, store.Value[[]byte], `SELECT found FROM examinations WHERE workflow = $1 AND made_at > $2`,
		run, time.Now().Add(-examinationLife).UnixMicro())
	if err == nil {
		err = json.Unmarshal(kept, &e)
	}
	if !errors.Is(err, store.ErrNotFound) {
		return e, err
	}
	report, err := callDoctor(ctx, w.DB, w.Temporal, doctor.Options{})
	e.Count = len(report.Findings)
	seen := map[doctor.Check]int{}
	e.Findings = slices.DeleteFunc(report.Findings, func(f doctor.Finding) bool {
		seen[f.Check]++
		return seen[f.Check] > maxProblems
	})
	if err != nil || run == "" {
		return e, err
	}
	return e, w.keep(ctx, run, e)
}

func (w *Watcher) keep(ctx context.Context, run string, e examination) error {
	found, err := json.Marshal(e)
	if err != nil {
		return err
	}
	now := time.Now()
	return w.DB.Write(ctx, func(tx store.Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM examinations WHERE made_at <= $1`, now.Add(-examinationLife).UnixMicro()); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO examinations (workflow, made_at, found) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
			run, now.UnixMicro(), found)
		return err
	})
}
