-- +goose Up

-- Bank accounts that the config does not name, and that are known to be ours.
CREATE TABLE own_accounts (
    account  TEXT NOT NULL,
    currency TEXT NOT NULL,
    -- An operator said so. Otherwise its statement matched the ledger by reference.
    vouched  BOOLEAN NOT NULL,
    -- The reconciliation that showed it.
    run      TEXT NOT NULL,
    PRIMARY KEY (account, currency)
);

-- Each statement that has both balances. Days are those of its first and last booking.
CREATE TABLE statements (
    run       TEXT NOT NULL,
    number    BIGINT NOT NULL,
    name      TEXT NOT NULL,
    account   TEXT NOT NULL,
    currency  TEXT NOT NULL,
    first_day BIGINT NOT NULL,
    last_day  BIGINT NOT NULL,
    opening   BIGINT NOT NULL,
    closing   BIGINT NOT NULL,
    -- Orders an account's statements of one day. One that is uploaded again keeps its first place.
    position  BIGINT NOT NULL,
    PRIMARY KEY (run, number)
);
CREATE INDEX statements_by_end ON statements (account, currency, last_day, position);
CREATE INDEX statements_by_start ON statements (account, currency, first_day, position);
CREATE INDEX statements_by_closing ON statements (account, currency, closing, last_day);

-- The bank account of a line, if its file names one.
ALTER TABLE report_lines ADD COLUMN account TEXT NOT NULL DEFAULT '';
-- The ledger has caught up with this break, so no correction can be for it.
ALTER TABLE report_lines ADD COLUMN booked BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX report_lines_unbooked ON report_lines (currency, (CASE WHEN result = 3 THEN minor - ledger_minor ELSE minor END), day)
    WHERE result IN (3, 4, 6) AND NOT booked;
CREATE INDEX rail_items_corrections ON rail_items (movement) WHERE NOT matched AND movement LIKE '%/correct';
