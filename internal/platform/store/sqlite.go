package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/sluice-gateway/sluice/internal/platform/store/prepared"
)

// A batch touches more pages than the default cache holds, and checkpointing less often copies each of them less often.
const writerTuning = "&_pragma=cache_size(-24000)&_pragma=wal_autocheckpoint(10000)"

// fdatasync is as durable as fsync, which stays in use where the system lacks it.
var _, _ = sqlite.Fdatasync(true)

// OpenSQLite opens a durable SQLite file, whatever its schema.
func OpenSQLite(file string) (*DB, error) {
	// SQLite would make the file readable by all, and gives its log files the same mode.
	created, err := os.OpenFile(file, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = created.Close()
	}
	if err != nil && !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	dsn := "file:" + url.PathEscape(file) + "?_txlock=immediate&_pragma=busy_timeout(2500)" +
		"&_pragma=journal_mode(wal)&_pragma=synchronous(full)&_pragma=foreign_keys(on)&_pragma=recursive_triggers(on)" +
		"&_pragma=secure_delete(fast)"
	readers, writers := sql.OpenDB(connector{dsn: dsn}), sql.OpenDB(connector{dsn: dsn + writerTuning, writes: true})
	readers.SetMaxOpenConns(4)
	readers.SetMaxIdleConns(4)
	// SQLite has one writer. Within a process they queue here.
	writers.SetMaxOpenConns(1)
	folder := disk(filepath.Dir(file))
	return &DB{reader: readers, readers: readers, writers: writers, speaks: dialect{
		name: goose.DialectSQLite3,
		send: sendInTurn,
		alone: func(ctx context.Context, migrate func(*sql.DB) error) error {
			lock := flock.New(file + ".lock")
			if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
				return err
			}
			return errors.Join(migrate(readers), lock.Close())
		},
		probe: func(ctx context.Context, db *DB) error { return probeSQLite(ctx, db, folder) },
		stage: folder.stage,
		reclaim: func(ctx context.Context, _ *DB, _ string) error {
			_, err := readers.ExecContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
			return err
		},
		appendOnly: func(table, _, what string) []string {
			const trigger = `CREATE TRIGGER %[1]s_no_%[2]s BEFORE %[2]s ON %[1]s BEGIN SELECT RAISE(ABORT, '%[3]s is append-only'); END`
			return []string{fmt.Sprintf(trigger, table, "update", what), fmt.Sprintf(trigger, table, "delete", what)}
		},
	}}, nil
}

func sendInTurn(ctx context.Context, tx *sql.Tx, statements []Statement, _ bool) error {
	for _, s := range statements {
		if _, err := tx.ExecContext(ctx, s.text, s.args...); err != nil {
			return s.explain(err)
		}
	}
	return nil
}

// probeSQLite also looks at the disk, since a small write may fit into the log when nothing else does.
func probeSQLite(ctx context.Context, db *DB, folder disk) error {
	if err := folder.checkRoom(leastRoom); err != nil {
		return err
	}
	return db.Write(ctx, func(tx Tx) error {
		if _, err := tx.ExecContext(ctx, `INSERT INTO probes VALUES ('')`); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `DELETE FROM probes`)
		return err
	})
}

func refusedBySQLite(err error) bool { return hasCode(err, sqlite3.SQLITE_CONSTRAINT) }

func hasCode(err error, code int) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && failure.Code()&0xff == code
}

type connector struct {
	dsn    string
	writes bool
}

func (c connector) Driver() driver.Driver {
	return prepared.Driver{Driver: &sqlite.Driver{}, Brief: c.writes}
}

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Driver().Open(c.dsn)
	if err != nil || !c.writes {
		return conn, err
	}
	writer := impatient{conn.(prepared.Conn)}
	if _, err := writer.ExecContext(ctx, "PRAGMA busy_timeout = 0", nil); err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	return writer, nil
}

// impatient asks for the write lock every few hundred microseconds. SQLite's own pauses grow to 100 ms,
// and would miss every gap that a busy process leaves.
type impatient struct{ prepared.Conn }

func (c impatient) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	for giveUp := time.Now().Add(2500 * time.Millisecond); ; time.Sleep(200 * time.Microsecond) {
		tx, err := c.Conn.BeginTx(ctx, options)
		if !hasCode(err, sqlite3.SQLITE_BUSY) || time.Now().After(giveUp) {
			return tx, err
		}
	}
}
