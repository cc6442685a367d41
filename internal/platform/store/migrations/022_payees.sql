-- +goose Up

-- The bank accounts at which an org has paid each name.
CREATE TABLE payees (
    org     TEXT NOT NULL,
    -- Without case, accents, spacing and word order.
    name    TEXT NOT NULL,
    account TEXT NOT NULL,
    PRIMARY KEY (org, name, account)
);

-- The tables that have yet to learn from the records that are older than they are. A row goes when that is done.
CREATE TABLE backfills (
    name    TEXT PRIMARY KEY,
    -- The reference of the last record that it has passed.
    reached TEXT NOT NULL DEFAULT ''
);
INSERT INTO backfills (name) VALUES ('payees');
