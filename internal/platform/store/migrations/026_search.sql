-- +goose Up

-- The terms of the records that are in no segment yet. A row has those of one claim, or of one set of claims.
CREATE TABLE search_queue (
    id      TEXT PRIMARY KEY,
    records INTEGER NOT NULL,
    lines   TEXT NOT NULL
);

-- The terms of some thousands of records, sorted once and never changed.
CREATE TABLE search_segments (
    number  BIGINT PRIMARY KEY,
    records INTEGER NOT NULL,
    -- Positions.
    newest  TEXT NOT NULL,
    oldest  TEXT NOT NULL
);

CREATE TABLE search_pages (
    segment BIGINT NOT NULL,
    key     BYTEA NOT NULL,
    data    BYTEA NOT NULL,
    PRIMARY KEY (segment, key)
);

INSERT INTO backfills (name) SELECT 'search' WHERE EXISTS (SELECT 1 FROM processes);
