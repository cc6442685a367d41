-- +goose Up

-- An uploaded file, stored once. Its chunks come first, since only the last one tells its hash.
CREATE TABLE files (
    hash   TEXT PRIMARY KEY,
    upload TEXT NOT NULL UNIQUE
);
CREATE TABLE file_chunks (
    upload TEXT NOT NULL,
    number INTEGER NOT NULL,
    data   BYTEA NOT NULL,
    PRIMARY KEY (upload, number)
);

-- What the ledger says has crossed a rail, signed as a bank would. Reconciliations copy it from the entries.
CREATE TABLE rail_items (
    movement  TEXT PRIMARY KEY,
    currency  TEXT NOT NULL,
    minor     BIGINT NOT NULL,
    known_as  TEXT NOT NULL,
    reference TEXT NOT NULL,
    made_at   BIGINT NOT NULL,
    matched   BOOLEAN NOT NULL,
    -- It has been a break of the sort "in the ledger only". It can still match.
    reported  BOOLEAN NOT NULL,
    -- It was still unmatched when a reconciliation had been through its references.
    leftover  BOOLEAN NOT NULL DEFAULT FALSE,
    -- A leftover's known_as. Under PostgreSQL's collations, texts that begin alike need not lie together.
    spelling  BYTEA,
    -- The last reconciliation that had a line for it, and that line's day and bank reference.
    seen_by   TEXT NOT NULL DEFAULT '',
    seen_day  BIGINT NOT NULL DEFAULT 0,
    seen_as   TEXT NOT NULL DEFAULT ''
);
CREATE INDEX rail_items_by_name ON rail_items (known_as);
CREATE INDEX rail_items_fresh ON rail_items (currency, made_at) WHERE NOT leftover AND NOT matched;
-- Amounts come in no order, so each item dirties a page of its own. Only the few leftovers pay for that.
CREATE INDEX rail_items_by_amount ON rail_items (currency, minor, made_at) WHERE leftover AND NOT matched;
CREATE INDEX rail_items_by_stump ON rail_items (currency, minor, spelling) WHERE spelling IS NOT NULL AND NOT matched;
CREATE INDEX rail_items_missing ON rail_items (currency, made_at, movement) WHERE leftover AND NOT matched AND NOT reported;

-- For each currency: the last entry that was copied, and when the first statement began.
-- Reconciliations take turns by locking the row with no currency.
CREATE TABLE rail_cursors (
    currency TEXT PRIMARY KEY,
    copied   BIGINT NOT NULL,
    since    BIGINT
);
INSERT INTO rail_cursors (currency, copied) VALUES ('', 0);

CREATE TABLE report_lines (
    run             TEXT NOT NULL,
    number          BIGINT NOT NULL,
    -- A sluice.v1.Result, or -1 while it waits to be matched by amount.
    result          INTEGER NOT NULL,
    -- The same for the same entry in any file.
    fingerprint     TEXT NOT NULL,
    place           TEXT NOT NULL,
    day             BIGINT NOT NULL,
    currency        TEXT NOT NULL,
    minor           BIGINT NOT NULL,
    reference       TEXT NOT NULL,
    bank_reference  TEXT NOT NULL,
    -- One of Sluice's references that the text holds.
    quoted          TEXT NOT NULL,
    text            TEXT NOT NULL,
    ledger_currency TEXT NOT NULL DEFAULT '',
    ledger_minor    BIGINT NOT NULL DEFAULT 0,
    ledger_at       BIGINT NOT NULL DEFAULT 0,
    process         TEXT NOT NULL DEFAULT '',
    why             TEXT NOT NULL DEFAULT '',
    resolved_by     TEXT NOT NULL DEFAULT '',
    note            TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (run, number)
);
CREATE INDEX report_lines_unplaced ON report_lines (run, currency, minor, reference, day) WHERE result = -1;
CREATE INDEX report_lines_breaks ON report_lines (run, number, resolved_by) WHERE result > 2;

-- A finished report's sluice.v1.Tally, without what resolving changes.
CREATE TABLE report_counts (
    run   TEXT PRIMARY KEY,
    tally BYTEA NOT NULL
);

-- Lines that fitted more than one pair. Each stays a rival for every item that it fits, in later files too.
CREATE TABLE doubted_lines (
    currency  TEXT NOT NULL,
    minor     BIGINT NOT NULL,
    reference TEXT NOT NULL,
    day       BIGINT NOT NULL,
    PRIMARY KEY (currency, minor, reference, day)
);

-- How often each reconciliation has met a line. A file may hold two entries that are just alike.
CREATE TABLE seen_lines (
    fingerprint TEXT NOT NULL,
    run         TEXT NOT NULL,
    times       BIGINT NOT NULL,
    PRIMARY KEY (fingerprint, run)
);
