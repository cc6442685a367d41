// Package prepared makes SQLite connections keep their compiled statements. Compiling costs more than
// running most of them, and unlike pgx the driver does it every time.
package prepared

import (
	"context"
	"database/sql/driver"
	"errors"
)

// A few statements are built from a list's length, and should not fill the memory.
const maxKept = 256

// Driver wraps that of modernc.org/sqlite. Its users must finish reading a statement's rows before
// they run another on that connection.
type Driver struct {
	driver.Driver
	// Brief lets a statement that has begun run to its end, which spares it a goroutine that watches the context.
	Brief bool
}

// Open implements driver.Driver. The connection is a Conn.
func (d Driver) Open(dsn string) (driver.Conn, error) {
	c, err := d.Driver.Open(dsn)
	if err != nil {
		return nil, err
	}
	return &conn{Conn: c.(Conn), brief: d.Brief, kept: map[string]statement{}}, nil
}

// Conn is what database/sql uses of a connection.
type Conn interface {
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

type conn struct {
	Conn
	brief bool
	kept  map[string]statement
}

func (c *conn) statement(ctx context.Context, query string) (statement, error) {
	if s, ok := c.kept[query]; ok {
		return s, ctx.Err()
	}
	if len(c.kept) >= maxKept {
		if err := c.forget(); err != nil {
			return nil, err
		}
	}
	s, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	c.kept[query] = s.(statement)
	return c.kept[query], ctx.Err()
}

func (c *conn) during(ctx context.Context) context.Context {
	if c.brief {
		return context.WithoutCancel(ctx)
	}
	return ctx
}

func (c *conn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	s, err := c.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return s.ExecContext(c.during(ctx), args)
}

func (c *conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	s, err := c.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return s.QueryContext(c.during(ctx), args)
}

func (c *conn) forget() (err error) {
	for _, s := range c.kept {
		err = errors.Join(err, s.Close())
	}
	clear(c.kept)
	return err
}

func (c *conn) Close() error { return errors.Join(c.forget(), c.Conn.Close()) }
