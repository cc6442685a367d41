package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

// IsPostgres reports whether a database's location is a PostgreSQL URL, and not a SQLite file.
func IsPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

const postgresConnections = 16

func openPostgres(url string) (*DB, error) {
	c, err := pgx.ParseConfig(url)
	if err != nil {
		// pgx's own message repeats the URL, and may fail to hide a malformed one's password.
		return nil, errors.New("the PostgreSQL URL cannot be read")
	}
	c.ConnectTimeout = cmp.Or(c.ConnectTimeout, 2*time.Second)
	// A process that is cut off in mid-transaction must not keep an account locked.
	const idle = "idle_in_transaction_session_timeout"
	c.RuntimeParams[idle] = cmp.Or(c.RuntimeParams[idle], "10s")
	// After a failover the old address may lead to a standby, and its connections must not fill the pool.
	if c.ValidateConnect == nil {
		c.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	pool := stdlib.OpenDB(*c)
	pool.SetMaxOpenConns(postgresConnections)
	pool.SetMaxIdleConns(postgresConnections)
	pool.SetConnMaxLifetime(time.Hour)
	return &DB{Querier: pool, readers: pool, writers: pool, dialect: dialect{
		name: goose.DialectPostgres,
		lock: func(ctx context.Context) (func() error, error) { return lockPostgres(ctx, pool) },
		appendOnly: func(table string) []string {
			return []string{
				`CREATE OR REPLACE FUNCTION append_only() RETURNS trigger LANGUAGE plpgsql AS
					$$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = 'the ledger is append-only'; END $$`,
				`CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ` + table + ` EXECUTE FUNCTION append_only()`,
			}
		},
	}}, nil
}

// lockPostgres waits in line. The lock ends with its session, so a crash cannot leave it behind.
func lockPostgres(ctx context.Context, pool *sql.DB) (unlock func() error, err error) {
	const migrations = 0x736c75696365 // "sluice"
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := conn.ExecContext(ctx, `SELECT pg_advisory_lock($1)`, migrations); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return func() error {
		_, err := conn.ExecContext(ctx, `SELECT pg_advisory_unlock($1)`, migrations)
		return errors.Join(err, conn.Close())
	}, nil
}

func refusedByPostgres(err error) bool {
	const integrityViolation = "23"
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && strings.HasPrefix(failure.Code, integrityViolation)
}
