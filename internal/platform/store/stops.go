package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// ErrStopped means that the database and Temporal were found to be from different moments, and are not mended yet.
var ErrStopped = errors.New("sends are stopped, because the database and Temporal are from different moments")

// Stopped returns an ErrStopped with its cause while a stop is in force.
func Stopped(ctx context.Context, q Querier) error {
	cause, err := One(ctx, q, Value[string], `SELECT cause FROM stops WHERE in_force`)
	if errors.Is(err, ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return fmt.Errorf("%w: %s. `sluice compare` shows the difference, and mends it", ErrStopped, cause)
}

// Mark is a number that the database and Temporal both held at one moment. It is zero until the first is set.
type Mark struct {
	Number int64
	SetAt  time.Time
}

// BindNamespace stores the id of a Temporal namespace if it is the first, or is adopted. It returns the one that stands.
func (db *DB) BindNamespace(ctx context.Context, id string, adopt bool) (bound string, err error) {
	err = db.Write(ctx, func(tx Tx) error {
		bound, err = One(ctx, tx, Value[string], `INSERT INTO engine (one, namespace) VALUES (1, $1)
			ON CONFLICT (one) DO UPDATE SET namespace = CASE WHEN $2 THEN $1 ELSE engine.namespace END RETURNING namespace`, id, adopt)
		return err
	})
	return bound, err
}

const ofThisNamespace = `namespace = (SELECT namespace FROM engine)`

// HasMarks is false for a database that OpenAsFound has left at an older schema.
func (db *DB) HasMarks(ctx context.Context) (bool, error) { return db.hasSchema(ctx, 7) }

func (db *DB) hasSchema(ctx context.Context, version int) (bool, error) {
	return One(ctx, db, Value[bool], `SELECT MAX(version_id) >= $1 FROM goose_db_version`, version)
}

// Mark reads the last mark.
func (db *DB) Mark(ctx context.Context) (Mark, error) {
	return One(ctx, db, func(row Row) (m Mark, err error) {
		var micros int64
		err = row.Scan(&m.Number, &micros)
		m.SetAt = time.UnixMicro(micros)
		return m, err
	}, `SELECT COALESCE(MAX(number), 0), COALESCE(MAX(set_at), 0) FROM marks WHERE `+ofThisNamespace)
}

// SetMark stores a mark that Temporal has, unless a later one is stored.
func (tx Tx) SetMark(ctx context.Context, m Mark) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO marks (namespace, number, set_at) VALUES ((SELECT namespace FROM engine), $1, $2)
		ON CONFLICT (namespace) DO UPDATE SET number = $1, set_at = $2 WHERE marks.number < $1`, m.Number, m.SetAt.UnixMicro())
	return err
}

func (db *DB) stopIf(ctx context.Context, cause, condition string, value int64) error {
	return db.Exec(ctx, `INSERT INTO stops (noticed_at, cause, in_force) SELECT $1, $2, TRUE WHERE `+condition+` ON CONFLICT DO NOTHING`,
		time.Now().UnixMicro(), cause, value)
}

// StopAtMark stops sends for a mark that Temporal does not hold, unless it has just given way to the next.
func (db *DB) StopAtMark(ctx context.Context, m Mark, cause string) error {
	return db.stopIf(ctx, cause, `(SELECT COALESCE(MAX(number), 0) FROM marks WHERE `+ofThisNamespace+`) = $3`, m.Number)
}

// StopFor stops sends for something that happened at a time, unless an operator has mended the stores since.
func (db *DB) StopFor(ctx context.Context, happened time.Time, cause string) error {
	return db.stopIf(ctx, cause, `NOT EXISTS (SELECT 1 FROM stops WHERE mended_at > $3)`, happened.UnixMicro())
}

func deedOnStores(by string, action pb.Action, detail string) Deed {
	return Deed{Org: process.Platform, By: process.Person{by}, Action: action, Target: "stores", Detail: detail}
}

// BeginMend records who sets about a mend. That takes many transactions, and may not come to an end.
func (db *DB) BeginMend(ctx context.Context, by, detail string) error {
	return db.Write(ctx, func(tx Tx) error { return tx.Audit(ctx, deedOnStores(by, pb.Action_ACTION_MEND_STORES, detail)) })
}

// LiftStop lets sends go on from a new mark. Pending decisions are owed again, as Temporal may have lost them.
func (db *DB) LiftStop(ctx context.Context, m Mark, by, report string) error {
	return db.Write(ctx, func(tx Tx) error {
		cause, err := One(ctx, tx, Value[string], `UPDATE stops SET in_force = FALSE, mended_by = $1, mended_at = $2, report = $3 WHERE in_force RETURNING cause`,
			by, m.SetAt.UnixMicro(), report)
		if err == nil {
			err = tx.Audit(ctx, deedOnStores(by, pb.Action_ACTION_RESUME_SENDS, cause))
		}
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		if _, err := tx.ExecContext(ctx, `UPDATE decisions SET undelivered = TRUE WHERE pending AND batch = ''`); err != nil {
			return err
		}
		return tx.SetMark(ctx, m)
	})
}

// ErrTerminated stops the last activity of a terminated workflow from sending what an operator has been told is unsent.
var ErrTerminated = errors.New("the workflow has been terminated")

// LockToSend locks records. It fails with ErrStopped while a stop is in force, and with ErrTerminated once one has been recovered.
func (tx Tx) LockToSend(ctx context.Context, references ...process.Reference) error {
	live, err := AllOf(ctx, tx, Keys("wanted", references), Value[process.Reference], `SELECT reference FROM given CROSS JOIN processes
		WHERE reference = wanted AND recoveries = 0 AND NOT EXISTS (SELECT 1 FROM stops WHERE in_force) ORDER BY reference`+tx.Locking())
	if err != nil || len(live) == len(references) {
		return err
	}
	return cmp.Or(Stopped(ctx, tx), ErrTerminated)
}

// Stop is why and since when sends are stopped.
type Stop struct {
	Cause     string
	NoticedAt time.Time
}

// StopInForce returns ErrNotFound if sends go on.
func (db *DB) StopInForce(ctx context.Context) (Stop, error) {
	return One(ctx, db, func(row Row) (s Stop, err error) {
		var micros int64
		err = row.Scan(&s.Cause, &micros)
		s.NoticedAt = time.UnixMicro(micros)
		return s, err
	}, `SELECT cause, noticed_at FROM stops WHERE in_force`)
}
