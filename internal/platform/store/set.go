package store

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Set gives one statement many rows, as a table named "given". A set of one costs what plain arguments do.
//
// Write "FROM given CROSS JOIN t WHERE ...", which keeps SQLite from reading all of t, and put a WHERE before ON CONFLICT.
type Set struct {
	columns string
	rows    [][]any
}

// Given makes a set. A value is a text, a whole number, a bool or bytes, and the same in each row.
func Given[T any](items []T, columns string, values func(T) []any) Set {
	rows := make([][]any, len(items))
	for i, item := range items {
		rows[i] = values(item)
	}
	return Set{columns, rows}
}

// Keys is a set of one column.
func Keys[T ~string](column string, keys []T) Set {
	return Given(keys, column, func(key T) []any { return []any{key} })
}

// Exec runs a statement once for the whole set. Its own arguments are $1 and on.
func (s Set) Exec(ctx context.Context, tx Tx, statement string, args ...any) error {
	_, err := s.Changed(ctx, tx, statement, args...)
	return err
}

// Do is Exec as a Statement. PostgreSQL keeps its plan, so it must look nothing up for each row.
func (s Set) Do(q Querier, statement string, args ...any) Statement {
	if len(s.rows) == 0 {
		return Statement{}
	}
	statement, args, err := s.before(q, statement, args)
	args = slices.DeleteFunc(args, func(arg any) bool {
		_, isOption := arg.(pgx.QueryExecMode)
		return isOption
	})
	return Statement{text: statement, args: args, invalid: err}
}

// Changed is Exec, and counts the rows that it touched.
func (s Set) Changed(ctx context.Context, tx Tx, statement string, args ...any) (int, error) {
	if len(s.rows) == 0 {
		return 0, nil
	}
	statement, args, err := s.before(tx, statement, args)
	if err != nil {
		return 0, err
	}
	result, err := tx.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, err
	}
	changed, err := result.RowsAffected()
	return int(changed), err
}

// AllOf is All for a query of a set. The rows come in no order.
func AllOf[T any](ctx context.Context, q Querier, s Set, scan func(Row) (T, error), query string, args ...any) ([]T, error) {
	if len(s.rows) == 0 {
		return nil, nil
	}
	query, args, err := s.before(q, query, args)
	if err != nil {
		return nil, err
	}
	return All(ctx, q, scan, query, args...)
}

// Among is AllOf for a query that answers with some of the set's keys.
func Among[T ~string](ctx context.Context, q Querier, s Set, query string, args ...any) (map[T]bool, error) {
	keys, err := AllOf(ctx, q, s, Value[T], query, args...)
	among := make(map[T]bool, len(keys))
	for _, key := range keys {
		among[key] = true
	}
	return among, err
}

// Lookup is AllOf for a query that answers with some of the set's keys, and a value for each.
func Lookup[K ~string, V any](ctx context.Context, q Querier, s Set, query string, args ...any) (map[K]V, error) {
	values := make(map[K]V, len(s.rows))
	_, err := AllOf(ctx, q, s, func(row Row) (_ struct{}, err error) {
		var key K
		var value V
		err = row.Scan(&key, &value)
		values[key] = value
		return struct{}{}, err
	}, query, args...)
	return values, err
}

// Matching joins the set to a table by a condition that is not a whole key. Until PostgreSQL has studied a table that
// has just grown, it would rather read all of it.
func Matching(q Querier, table, condition string) string {
	if q.dialect().hasArrays {
		return "given CROSS JOIN LATERAL (SELECT * FROM " + table + " WHERE " + condition + " OFFSET 0) AS " + table
	}
	return "given CROSS JOIN " + table + " ON " + condition
}

func (s Set) before(q Querier, statement string, args arguments) (string, []any, error) {
	var table string
	var err error
	switch args = args[:len(args):len(args)]; {
	case len(s.rows) == 1:
		table = "SELECT " + s.each(func(_ int, value any) string {
			value, sqlType := plain(value)
			return "CAST(" + args.add(value) + " AS " + q.dialect().cast(sqlType) + ")"
		})
	case q.dialect().hasArrays:
		// The planner cannot count the rows behind a subquery, takes them for few, and so looks each up by its index.
		table = "SELECT * FROM ROWS FROM (" + s.each(func(i int, value any) string {
			_, sqlType := plain(value)
			return "unnest((SELECT " + args.add(s.array(i, sqlType)) + "::" + sqlType + "[]))"
		}) + ")"
		args = q.dialect().planAnew(args...)
	default:
		table = "SELECT " + s.each(func(i int, value any) string {
			if _, sqlType := plain(value); sqlType == bytesType {
				return fmt.Sprintf("unhex(value ->> %d)", i)
			}
			return fmt.Sprintf("value ->> %d", i)
		})
		var text string
		text, err = s.json()
		table += " FROM json_each(" + args.add(text) + ")"
	}
	return "WITH given (" + s.columns + ") AS (" + table + ") " + statement, args, err
}

// planAnew keeps PostgreSQL from using a plan that it made when a table was small, and which would read all of it.
func (d *dialect) planAnew(args ...any) []any {
	if d.hasArrays {
		return append([]any{pgx.QueryExecModeCacheDescribe}, args...)
	}
	return args
}

func (s Set) each(column func(i int, first any) string) string {
	columns := make([]string, len(s.rows[0]))
	for i, value := range s.rows[0] {
		columns[i] = column(i, value)
	}
	return strings.Join(columns, ", ")
}

const textType, numberType, boolType, bytesType = "TEXT", "BIGINT", "BOOLEAN", "BYTEA"

// cast names a type for CAST. SQLite would take PostgreSQL's word for bytes as one for a number.
func (d *dialect) cast(sqlType string) string {
	if sqlType == bytesType && !d.hasArrays {
		return "BLOB"
	}
	return sqlType
}

// plain strips a value of its Go type, so that no driver sends an enum as its name.
func plain(value any) (_ any, sqlType string) {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.String:
		return v.String(), textType
	case reflect.Bool:
		return v.Bool(), boolType
	case reflect.Slice:
		return append([]byte{}, v.Bytes()...), bytesType
	default:
		return v.Int(), numberType
	}
}

func (s Set) array(column int, sqlType string) any {
	switch sqlType {
	case textType:
		return columnOf(s.rows, column, reflect.Value.String)
	case boolType:
		return columnOf(s.rows, column, reflect.Value.Bool)
	case bytesType:
		return columnOf(s.rows, column, reflect.Value.Bytes)
	default:
		return columnOf(s.rows, column, reflect.Value.Int)
	}
}

func columnOf[T any](rows [][]any, column int, get func(reflect.Value) T) []T {
	values := make([]T, len(rows))
	for i, row := range rows {
		values[i] = get(reflect.ValueOf(row[column]))
	}
	return values
}

func (s Set) json() (string, error) {
	rows := make([][]any, len(s.rows))
	for i, row := range s.rows {
		rows[i] = make([]any, len(row))
		for j, value := range row {
			if blob, ok := value.([]byte); ok {
				rows[i][j] = hex.EncodeToString(blob)
			} else {
				rows[i][j], _ = plain(value)
			}
		}
	}
	text, err := json.Marshal(rows)
	return string(text), err
}
