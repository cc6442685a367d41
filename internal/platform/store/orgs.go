package store

import (
	"context"

	"github.com/sluice-gateway/sluice/internal/process"
)

// Orgs names the orgs that have a process or a row in the caller's table, and sort after one. It steps from org to org through the
// indexes, where DISTINCT would read every row.
func (db *DB) Orgs(ctx context.Context, table string, after process.Org, limit int) ([]string, error) {
	following := func(org string) string {
		return `(SELECT MIN(org) FROM (SELECT MIN(org) AS org FROM ` + table + ` WHERE org > ` + org + `
			UNION ALL SELECT MIN(org) FROM processes WHERE org > ` + org + ` AND NOT carried) AS either)`
	}
	return All(ctx, db, Value[string], `WITH RECURSIVE orgs (name, n) AS (SELECT `+following("$1")+`, 1
			UNION ALL SELECT `+following("orgs.name")+`, n + 1 FROM orgs WHERE name IS NOT NULL AND n < $2)
		SELECT name FROM orgs WHERE name IS NOT NULL ORDER BY n`, after, limit)
}
