package store

import (
	"context"
	"encoding/json"
	"time"
)

// FolderReportEvery is how often a worker repeats its report. One that has missed three is taken to be gone.
const FolderReportEvery = time.Minute

// FolderReport is what a worker says of its sanctions folder.
type FolderReport struct {
	Worker string
	// Stale has the cause for each list that is too old, and Faults for each file that is wrong.
	Stale, Faults map[string]string
}

// PutFolderReport replaces a worker's report.
func (db *DB) PutFolderReport(ctx context.Context, r FolderReport) error {
	report, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return db.Write(ctx, func(tx Tx) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM sanctions_folders WHERE seen_at < $1`, oldestFolderReport()); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO sanctions_folders (worker, seen_at, report) VALUES ($1, $2, $3)
			ON CONFLICT (worker) DO UPDATE SET seen_at = $2, report = $3`, r.Worker, time.Now().UnixMicro(), string(report))
		return err
	})
}

// FolderReports returns those of the workers that run. A database that is not yet upgraded has none.
func (db *DB) FolderReports(ctx context.Context) ([]FolderReport, error) {
	if kept, err := One(ctx, db, Value[bool], `SELECT MAX(version_id) >= 13 FROM goose_db_version`); !kept {
		return nil, err
	}
	return All(ctx, db, func(row Row) (r FolderReport, err error) {
		var report []byte
		if err = row.Scan(&report); err == nil {
			err = json.Unmarshal(report, &r)
		}
		return r, err
	}, `SELECT report FROM sanctions_folders WHERE seen_at >= $1 ORDER BY worker`, oldestFolderReport())
}

func oldestFolderReport() int64 { return time.Now().Add(-3 * FolderReportEvery).UnixMicro() }
