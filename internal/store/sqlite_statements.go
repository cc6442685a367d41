package store

import (
	"context"
	"database/sql/driver"
	"errors"

	"modernc.org/sqlite"
)

// A few statements are built from a list's length, and should not fill the memory.
const maxKeptStatements = 256

// keeping opens SQLite connections that keep their compiled statements. Compiling costs more than
// running most of ours, and unlike pgx the driver does it every time.
type keeping struct{ dsn string }

func (keeping) Driver() driver.Driver { return &sqlite.Driver{} }

func (k keeping) Connect(context.Context) (driver.Conn, error) {
	conn, err := k.Driver().Open(k.dsn)
	if err != nil {
		return nil, err
	}
	return &keepingConn{sqliteConn: conn.(sqliteConn), kept: map[string]statement{}}, nil
}

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.SessionResetter
	driver.Validator
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// keepingConn relies on All and One, which finish reading one statement's rows before another runs.
type keepingConn struct {
	sqliteConn
	kept map[string]statement
}

func (c *keepingConn) statement(ctx context.Context, query string) (statement, error) {
	if s, ok := c.kept[query]; ok {
		return s, nil
	}
	if len(c.kept) >= maxKeptStatements {
		if err := c.forget(); err != nil {
			return nil, err
		}
	}
	s, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	c.kept[query] = s.(statement)
	return c.kept[query], nil
}

func (c *keepingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	s, err := c.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return s.ExecContext(ctx, args)
}

func (c *keepingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	s, err := c.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return s.QueryContext(ctx, args)
}

func (c *keepingConn) forget() (err error) {
	for _, s := range c.kept {
		err = errors.Join(err, s.Close())
	}
	clear(c.kept)
	return err
}

func (c *keepingConn) Close() error { return errors.Join(c.forget(), c.sqliteConn.Close()) }
