-- +goose Up

-- The account in the org "platform" that has what a partner carried in a currency. A row never changes.
CREATE TABLE rail_books (
    book     TEXT PRIMARY KEY,
    partner  TEXT NOT NULL,
    currency TEXT NOT NULL,
    UNIQUE (partner, currency)
);

-- The books that the statements of an account have matched, where the config does not name the account.
CREATE TABLE account_books (
    account TEXT NOT NULL,
    book    TEXT NOT NULL,
    PRIMARY KEY (account, book)
);

-- Who carried each entry so far. A pay-in's id is in~PARTNER~TRANSFER, and all else is known as its payment.
CREATE TABLE carried AS
SELECT e.account, e.number, e.currency, e.kind, CASE WHEN e.kind = 5
    THEN (SELECT rtrim(rtrim(substr(p.id, 4), 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-'), '~')
        FROM processes p WHERE p.reference = e.reference)
    ELSE (SELECT s.partner FROM submissions s WHERE s.reference = e.known_as) END AS partner
FROM entries e WHERE e.org = 'platform' AND e.account LIKE 'rail-%' AND e.kind <> 7;

-- A currency's one book goes to the partner of its last payment, or else of its last pay-in. Any other gets a new one.
INSERT INTO rail_books (book, partner, currency)
SELECT CASE WHEN place = 1 THEN account ELSE substr(account || '-' || partner, 1, 64) END, partner, currency
FROM (SELECT account, partner, currency,
        ROW_NUMBER() OVER (PARTITION BY account ORDER BY MAX(CASE WHEN kind = 4 THEN number ELSE 0 END) DESC, MAX(number) DESC) AS place
    FROM carried WHERE partner <> '' GROUP BY account, partner, currency) AS users;

DROP INDEX rail_items_fresh;
DROP INDEX rail_items_missing;
DROP INDEX rail_items_by_amount;
DROP INDEX rail_items_by_stump;
ALTER TABLE rail_items ADD COLUMN book TEXT NOT NULL DEFAULT '';
UPDATE rail_items SET book = 'rail-' || lower(currency);

-- The entries of those others stay where they are, and are looked for on their own bank's statements.
INSERT INTO rail_items (movement, book, currency, minor, known_as, reference, made_at, matched, reported)
SELECT e.movement, b.book, e.currency, -e.available_change, e.known_as, e.reference, e.made_at, FALSE, FALSE
FROM carried c JOIN rail_books b ON b.partner = c.partner AND b.currency = c.currency
    JOIN entries e ON e.org = 'platform' AND e.account = c.account AND e.number = c.number
WHERE b.book <> c.account ON CONFLICT (movement) DO UPDATE SET book = excluded.book;
DROP TABLE carried;

CREATE INDEX rail_items_fresh ON rail_items (book, made_at) WHERE NOT leftover AND NOT matched;
CREATE INDEX rail_items_missing ON rail_items (book, made_at, movement) WHERE leftover AND NOT matched AND NOT reported;
CREATE INDEX rail_items_by_amount ON rail_items (book, minor, made_at) WHERE leftover AND NOT matched;
CREATE INDEX rail_items_by_stump ON rail_items (book, minor, spelling) WHERE spelling IS NOT NULL AND NOT matched;

ALTER TABLE rail_cursors RENAME COLUMN currency TO book;
UPDATE rail_cursors SET book = 'rail-' || lower(book) WHERE book <> '';
INSERT INTO rail_cursors (book, copied, since)
SELECT b.book, 0, c.since FROM rail_books b JOIN rail_cursors c ON c.book = 'rail-' || lower(b.currency) WHERE b.book <> c.book;

ALTER TABLE doubted_lines RENAME COLUMN currency TO book;
UPDATE doubted_lines SET book = 'rail-' || lower(book);

-- The book of the item that a line names, if any.
ALTER TABLE report_lines ADD COLUMN book TEXT NOT NULL DEFAULT '';
-- Which of its file's entries a line is, or 0.
ALTER TABLE report_lines ADD COLUMN entry BIGINT NOT NULL DEFAULT 0;
