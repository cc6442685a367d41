package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/search"
)

type segment struct {
	number, records int
	newest, oldest  process.Position
	marks           search.Marks
}

// lookUp finds the newest records that meet some clauses. It reads the queue first, so a record that is packed meanwhile
// is met twice, and never missed.
func (db *DB) lookUp(ctx context.Context, clauses search.Clauses, found *search.Newest) error {
	if err := db.lookInQueue(ctx, clauses, found); err != nil {
		return err
	}
	segments, err := All(ctx, db, func(row Row) (s segment, err error) {
		err = row.Scan(&s.number, &s.records, &s.newest, &s.oldest)
		return s, err
	}, `SELECT number, records, newest, oldest FROM search_segments WHERE newest >= $1 ORDER BY newest DESC`, found.From)
	if err != nil {
		return err
	}
	unwanted := func(s segment) bool { return !found.Wants(s.newest, s.oldest) }
	return inSteps(segments, 1, unwanted, func(some []segment) error {
		some, err := db.sieve(ctx, some, clauses)
		if err != nil {
			return err
		}
		return db.collect(ctx, some, found)
	})
}

// inSteps visits ever more at a time: a common word needs only the first, and a rare one should not cost a query for each.
func inSteps[T any](all []T, size int, unwanted func(T) bool, visit func([]T) error) error {
	const growth, largest = 4, 128
	for ; ; size = min(growth*size, largest) {
		if all = slices.DeleteFunc(all, unwanted); len(all) == 0 {
			return nil
		}
		n := min(size, len(all))
		if err := visit(all[:n]); err != nil {
			return err
		}
		all = all[n:]
	}
}

func (db *DB) lookInQueue(ctx context.Context, clauses search.Clauses, found *search.Newest) error {
	var args arguments
	query := `SELECT lines FROM search_queue WHERE TRUE`
	for _, c := range clauses {
		// This only spares reading most rows, so it does no harm that "_" in an org's name matches anything.
		query += ` AND lines LIKE ` + args.add("% "+c.Stem()+"%")
	}
	_, err := All(ctx, db, func(row Row) (none struct{}, err error) {
		lines, err := Value[string](row)
		for _, d := range search.ReadLines(lines) {
			if clauses.MetBy(d) {
				found.Add(d.Hit)
			}
		}
		return none, err
	}, query, args...)
	return err
}

// sieve marks the records that meet every clause, and returns the segments that have any.
// A clause that leaves none moves to the front, since it is likely to do so again.
func (db *DB) sieve(ctx context.Context, segments []segment, clauses search.Clauses) ([]segment, error) {
	for i, s := range segments {
		segments[i].marks = search.All(s.records)
	}
	for turn, c := range clauses {
		met := make([]search.Marks, len(segments))
		for i, s := range segments {
			met[i] = make(search.Marks, len(s.marks))
		}
		// A page's key is its last term, so the clause ends in the first page whose key is not below its end.
		err := db.eachPage(ctx, len(segments), func(i int) (int, string) { return segments[i].number, c.High }, `key >= $1 AND key <= (
			SELECT key FROM search_pages last WHERE last.segment = number AND last.key >= wanted ORDER BY last.key LIMIT 1)`,
			func(i int, page search.Page) error { return met[i].Add(page, c) }, []byte(c.Low))
		if err != nil {
			return nil, err
		}
		var left []segment
		for i, s := range segments {
			if s.marks.Keep(met[i]) {
				left = append(left, s)
			}
		}
		if segments = left; len(left) == 0 {
			copy(clauses[1:], clauses[:turn])
			clauses[0] = c
			break
		}
	}
	return segments, nil
}

// collect reads the marked records' names, newest first, for as long as they are wanted.
func (db *DB) collect(ctx context.Context, segments []segment, found *search.Newest) error {
	type run struct {
		search.Run
		segment int
	}
	var runs []run
	if err := db.eachPage(ctx, len(segments), func(i int) (int, string) { return segments[i].number, search.FencesKey }, `key = wanted`,
		func(i int, fences search.Page) error {
			marked, err := segments[i].marks.Runs(fences)
			for _, r := range marked {
				runs = append(runs, run{r, segments[i].number})
			}
			return err
		}); err != nil {
		return err
	}
	slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(b.Newest, a.Newest) })
	return inSteps(runs, 4, func(r run) bool { return !found.Wants(r.Newest, r.Oldest) }, func(some []run) error {
		return db.eachPage(ctx, len(some), func(i int) (int, string) { return some[i].segment, some[i].Key }, `key = wanted`,
			func(i int, page search.Page) error {
				found.Add(some[i].Hits(page)...)
				return nil
			})
	})
}

// eachPage visits the pages that a condition picks for each of n places. A place is a segment's number and a wanted key.
func (db *DB) eachPage(ctx context.Context, n int, place func(i int) (int, string), condition string, visit func(i int, page search.Page) error, args ...any) error {
	places := Set{columns: "place, number, wanted"}
	for i := range n {
		number, key := place(i)
		places.rows = append(places.rows, []any{i, number, []byte(key)})
	}
	_, err := AllOf(ctx, db, places, func(row Row) (i int, err error) {
		var key, data []byte
		if err := row.Scan(&i, &key, &data); err != nil {
			return i, err
		}
		return i, visit(i, search.Page{Key: string(key), Data: data})
	}, `SELECT place, key, data FROM `+Matching(db, "search_pages", `segment = number AND `+condition), args...)
	return err
}
