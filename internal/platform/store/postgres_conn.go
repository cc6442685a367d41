package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// postgresConnector makes connections that keep nothing in their session unless it is theirs alone.
// A pooler such as PgBouncer gives each transaction whichever session is free.
type postgresConnector struct {
	// Connector is for PostgreSQL itself, and pooled prepares no statements.
	driver.Connector
	pooled driver.Connector
	// idleLimit is how long a transaction may be silent, as an SQL literal.
	idleLimit string
}

// A process that is cut off in mid-transaction must not keep an account locked. A pooler refuses this as a start-up parameter.
const idleSetting = "idle_in_transaction_session_timeout"

// Connect pins read committed, whatever the database's default: whoever has waited for a lock must see what its holder wrote.
func (c postgresConnector) Connect(ctx context.Context) (driver.Conn, error) {
	const isolation = `ISOLATION LEVEL READ COMMITTED`
	limit := idleSetting + ` = ` + c.idleLimit
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	switch own, err := claimSession(ctx, conn.(*stdlib.Conn).Conn(), `SET SESSION CHARACTERISTICS AS TRANSACTION `+isolation+`; SET `+limit); {
	case err != nil:
		return nil, errors.Join(err, conn.Close())
	case own:
		return postgresConn{Conn: conn.(*stdlib.Conn), begin: `BEGIN`}, nil
	}
	_ = conn.Close()
	if conn, err = c.pooled.Connect(ctx); err != nil {
		return nil, err
	}
	return postgresConn{Conn: conn.(*stdlib.Conn), begin: `BEGIN ` + isolation + `; SET LOCAL ` + limit}, nil
}

// claimSession gives a session its settings, unless it is a pooler's. That shows in its greeting, whose process id it has to make up.
func claimSession(ctx context.Context, conn *pgx.Conn, settings string) (own bool, err error) {
	var pid uint32
	if err := conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec).Scan(&pid); err != nil || pid != conn.PgConn().PID() {
		return false, err
	}
	_, err = conn.Exec(ctx, settings)
	return true, err
}

type postgresConn struct {
	*stdlib.Conn
	begin string
}

func (c postgresConn) BeginTx(ctx context.Context, _ driver.TxOptions) (driver.Tx, error) {
	if c.Conn.Conn().IsClosed() {
		return nil, driver.ErrBadConn
	}
	tx, err := c.Conn.Conn().BeginTx(ctx, pgx.TxOptions{BeginQuery: c.begin})
	if err != nil {
		return nil, err
	}
	return ending{c.Conn.Conn(), func() error { return tx.Commit(ctx) }, func() error { return tx.Rollback(ctx) }}, nil
}

// alone runs all migrations in the transaction that holds their lock. The lock then cannot outlive
// them, nor they the lock, whatever becomes of this process.
func (c postgresConnector) alone(ctx context.Context, migrate func(*sql.DB) error) error {
	const migrations = 0x736c75696365 // "sluice"
	opened, err := c.Connect(ctx)
	if err != nil {
		return err
	}
	defer opened.Close()
	conn := opened.(postgresConn)
	tx, err := conn.BeginTx(ctx, driver.TxOptions{})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if _, err := conn.Conn.Conn().Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, migrations); err != nil {
		return err
	}
	within := sql.OpenDB(enclosed{conn.Conn})
	defer within.Close()
	if err := migrate(within); err != nil {
		return err
	}
	return tx.Commit()
}

// enclosed lends an open transaction to goose, which wants a whole database. Its own transactions become part of that one.
type enclosed struct{ *stdlib.Conn }

func (e enclosed) Connect(context.Context) (driver.Conn, error)                 { return e, nil }
func (e enclosed) BeginTx(context.Context, driver.TxOptions) (driver.Tx, error) { return e, nil }
func (enclosed) Driver() driver.Driver                                          { return stdlib.GetDefaultDriver() }
func (enclosed) ResetSession(context.Context) error                             { return nil }
func (enclosed) Commit() error                                                  { return nil }
func (enclosed) Rollback() error                                                { return nil }
func (enclosed) Close() error                                                   { return nil }
