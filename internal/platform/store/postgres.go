package store

import (
	"cmp"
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
	idleLimit := `'` + strings.ReplaceAll(cmp.Or(c.RuntimeParams[idleSetting], "10s"), `'`, `''`) + `'`
	delete(c.RuntimeParams, idleSetting)
	// After a failover the old address may lead to a standby, and its connections must not fill the pool.
	if c.ValidateConnect == nil {
		c.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	pooled := c.Copy()
	if pooled.DefaultQueryExecMode == pgx.QueryExecModeCacheStatement {
		pooled.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	connector := postgresConnector{Connector: stdlib.GetConnector(*c), pooled: stdlib.GetConnector(*pooled), idleLimit: idleLimit}
	pool := sql.OpenDB(connector)
	pool.SetMaxOpenConns(postgresConnections)
	pool.SetMaxIdleConns(postgresConnections)
	pool.SetConnMaxLifetime(time.Hour)
	return &DB{reader: pool, readers: pool, writers: pool, speaks: dialect{
		hasArrays: true,
		locking:   " FOR NO KEY UPDATE",
		send:      sendTogether,
		name:      goose.DialectPostgres,
		alone:     connector.alone,
		probe:     probePostgres,
		stage:     stagePostgres,
		reclaim:   reclaimPostgres,
		appendOnly: func(table, guard, what string) []string {
			return []string{
				`CREATE OR REPLACE FUNCTION ` + guard + `() RETURNS trigger LANGUAGE plpgsql AS
					$$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = '` + what + ` is append-only'; END $$`,
				`CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ` + table + ` EXECUTE FUNCTION ` + guard + `()`,
			}
		},
	}}, nil
}

func refusedByPostgres(err error) bool {
	const integrityViolation = "23"
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && strings.HasPrefix(failure.Code, integrityViolation)
}
