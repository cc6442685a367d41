package store

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/jackc/pgx/v5"
)

// together is statements for one round trip. database/sql has no call for that, so they reach the connection as an argument.
type together []Statement

// sendTogether commits too, if these are the last. PostgreSQL skips all that follows a statement that fails.
func sendTogether(ctx context.Context, tx *sql.Tx, statements []Statement, last bool) error {
	if last {
		statements = append(statements, Do(`COMMIT`))
	}
	_, err := tx.ExecContext(ctx, "", together(statements))
	return err
}

func (c postgresConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if len(args) == 1 {
		if statements, ok := args[0].Value.(together); ok {
			return driver.ResultNoRows, statements.run(ctx, c.Conn.Conn())
		}
	}
	return c.Conn.ExecContext(ctx, query, args)
}

func (all together) run(ctx context.Context, conn *pgx.Conn) error {
	var batch pgx.Batch
	for _, s := range all {
		batch.Queue(s.text, s.args...).Fn = func(results pgx.BatchResults) error {
			_, err := results.Exec()
			return s.explain(err)
		}
	}
	return conn.SendBatch(ctx, &batch).Close()
}

// ending leaves a transaction alone that its last statements have committed.
type ending struct {
	conn             *pgx.Conn
	commit, rollback func() error
}

func (e ending) Commit() error   { return e.unlessOver(e.commit) }
func (e ending) Rollback() error { return e.unlessOver(e.rollback) }

func (e ending) unlessOver(end func() error) error {
	const idle = 'I'
	if e.conn.PgConn().TxStatus() == idle {
		return nil
	}
	return end()
}
