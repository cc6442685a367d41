package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"sync/atomic"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Tx is a transaction that writes.
type Tx struct {
	sql    *sql.Tx
	speaks *dialect
	paused *atomic.Int32
	*unsent
}

// unsent is what a transaction has yet to tell the database, and need not ask it again.
type unsent struct {
	queue []Statement
	last  []lastWrite
	// events are the ids of those that the last writes will store, by reference.
	events map[string][]string
	// states are those of the records that it has locked, as they now stand.
	states map[string]pb.State
	// failure is that of a queued statement. It dooms the transaction, whoever was told of it.
	failure error
}

type lastWrite struct {
	row        string
	statements []Statement
}

// Statement is one whose result nobody needs, so that it can travel with others. The zero value does nothing.
type Statement struct {
	text    string
	args    []any
	invalid error
	refusal error
}

// Do makes a Statement.
func Do(text string, args ...any) Statement { return Statement{text: text, args: args} }

// RefusedAs gives a statement an error that its failure wraps, if that is one for which Refused holds.
func (s Statement) RefusedAs(refusal error) Statement {
	s.refusal = refusal
	return s
}

func (s Statement) explain(err error) error {
	if s.refusal != nil && Refused(err) {
		return fmt.Errorf("%w: %w", s.refusal, err)
	}
	return err
}

func (tx Tx) dialect() *dialect { return tx.speaks }

// Write runs change in a transaction, and commits it unless change fails. On PostgreSQL it is read committed.
func (db *DB) Write(ctx context.Context, change func(Tx) error) error {
	db.giveWay(ctx)
	begun, err := db.writers.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = begun.Rollback() }()
	tx := Tx{begun, &db.speaks, &db.paused, &unsent{events: map[string][]string{}, states: map[string]pb.State{}}}
	if err := change(tx); err != nil || tx.failure != nil {
		return cmp.Or(tx.failure, err)
	}
	slices.SortStableFunc(tx.last, func(a, b lastWrite) int { return cmp.Compare(a.row, b.row) })
	for _, w := range tx.last {
		tx.Queue(w.statements...)
	}
	if err := tx.send(ctx, true); err != nil {
		return err
	}
	return begun.Commit()
}

// Queue runs statements before the transaction's next one, or else in one round trip with its commit. So all that
// follows sees them. If one fails, Write returns that error.
func (tx Tx) Queue(statements ...Statement) {
	for _, s := range statements {
		if tx.failure = cmp.Or(tx.failure, s.invalid); s.text != "" {
			tx.queue = append(tx.queue, s)
		}
	}
}

// AtCommit is for a row that many transactions change. The statements run after all others, in one round trip with the
// commit, so the row is never locked while the network is waited for. Until then the transaction does not see them.
//
// Such rows are taken in the order of their names. None may be locked in any other way, or two transactions could deadlock.
func (tx Tx) AtCommit(row string, statements ...Statement) {
	tx.last = append(tx.last, lastWrite{row, statements})
}

func (tx Tx) send(ctx context.Context, last bool) error {
	if tx.giveWay(ctx); tx.failure == nil && len(tx.queue) > 0 {
		tx.failure = tx.speaks.send(ctx, tx.sql, tx.queue, last)
	}
	tx.queue = nil
	return tx.failure
}

// ExecContext is that of sql.Tx.
func (tx Tx) ExecContext(ctx context.Context, statement string, args ...any) (sql.Result, error) {
	if err := tx.send(ctx, false); err != nil {
		return nil, err
	}
	return tx.sql.ExecContext(ctx, statement, args...)
}

// QueryContext is that of sql.Tx.
func (tx Tx) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if err := tx.send(ctx, false); err != nil {
		return nil, err
	}
	return tx.sql.QueryContext(ctx, query, args...)
}

// QueryRowContext is that of sql.Tx.
func (tx Tx) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	if tx.send(ctx, false) != nil {
		// A Row cannot be given the error, but now it has one.
		_ = tx.sql.Rollback()
	}
	return tx.sql.QueryRowContext(ctx, query, args...)
}

// Changed runs a statement, and reports whether it touched a row.
func (tx Tx) Changed(ctx context.Context, statement string, args ...any) (bool, error) {
	result, err := tx.ExecContext(ctx, statement, args...)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

// Locking ends a query whose rows other writers must leave alone until the transaction ends. SQLite has only one writer.
func (tx Tx) Locking() string { return tx.speaks.locking }
