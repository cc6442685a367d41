package store_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
)

// In euros "old" paid, then "new" paid, and then "old" received. In francs "swiss" only received.
const oneBookForEachCurrency = `
INSERT INTO processes (reference, org, id, hidden, kind, state, wait, version, recoveries, turn, started, ended, status) VALUES
	('A', 'acme', 'a', FALSE, 1, 1, 0, 1, 0, 0, TRUE, TRUE, ''), ('B', 'acme', 'b', FALSE, 1, 1, 0, 1, 0, 0, TRUE, TRUE, ''),
	('C', 'acme', 'in~old~t.1', FALSE, 2, 1, 0, 1, 0, 0, TRUE, TRUE, ''), ('D', 'acme', 'in~swiss~T-2', FALSE, 2, 1, 0, 1, 0, 0, TRUE, TRUE, '');
INSERT INTO submissions (reference, partner, first_sent_at) VALUES ('A', 'old', 0), ('B', 'new', 0);
INSERT INTO accounts VALUES ('platform', 'rail-eur', 'EUR', 1, 0, 3, FALSE), ('platform', 'rail-chf', 'CHF', -1, 0, 1, FALSE);
INSERT INTO movements VALUES ('A/end', '', '', 0), ('B/end', '', '', 0), ('C/arrive', '', '', 0), ('D/arrive', '', '', 0);
INSERT INTO entries VALUES
	('platform', 'rail-eur', 1, 'A/end', 4, 'A', 'EUR', 1, 0, 1, 0, 0, 'A'), ('platform', 'rail-eur', 2, 'B/end', 4, 'B', 'EUR', 1, 0, 2, 0, 0, 'B'),
	('platform', 'rail-eur', 3, 'C/arrive', 5, 'C', 'EUR', -1, 0, 1, 0, 0, 't.1'), ('platform', 'rail-chf', 1, 'D/arrive', 5, 'D', 'CHF', -1, 0, -1, 0, 0, 'T-2');
INSERT INTO rail_items (movement, currency, minor, known_as, reference, made_at, matched, reported) VALUES
	('A/end', 'EUR', -1, 'A', 'A', 0, TRUE, FALSE), ('B/end', 'EUR', -1, 'B', 'B', 0, FALSE, TRUE);
INSERT INTO rail_cursors VALUES ('EUR', 2, 7);
INSERT INTO doubted_lines VALUES ('EUR', -1, '', 0)`

func TestAReleasedBookGoesToThePartnerThatLastPaidFromIt(t *testing.T) {
	t.Parallel()
	const released = 6
	location := storetest.Location(t)
	require.NoError(t, store.MakeAt(t.Context(), location, released, oneBookForEachCurrency))
	db, err := store.Open(t.Context(), location)
	require.NoError(t, err)
	defer db.Close()
	for query, want := range map[string][]string{
		`SELECT book || ' ' || partner FROM rail_books`:                                   {"rail-eur new", "rail-eur-old old", "rail-chf swiss"},
		`SELECT movement || ' ' || book FROM rail_items WHERE matched`:                    {"A/end rail-eur-old"},
		`SELECT movement || ' ' || book FROM rail_items WHERE NOT matched`:                {"B/end rail-eur", "C/arrive rail-eur-old"},
		`SELECT book || ' ' || copied || ' ' || since FROM rail_cursors WHERE book <> ''`: {"rail-eur 2 7", "rail-eur-old 0 7"},
		`SELECT book FROM doubted_lines`:                                                  {"rail-eur"},
	} {
		got, err := store.All(t.Context(), db, store.Value[string], query)
		require.NoError(t, err)
		assert.ElementsMatch(t, want, got, query)
	}
}
