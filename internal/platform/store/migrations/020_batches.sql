-- +goose Up

-- An item of a batch is a payment's record. While the batch's workflow carries it, it is in none of the lists.
ALTER TABLE processes ADD COLUMN batch TEXT NOT NULL DEFAULT '';
ALTER TABLE processes ADD COLUMN batch_row INTEGER NOT NULL DEFAULT 0;
ALTER TABLE processes ADD COLUMN carried BOOLEAN NOT NULL DEFAULT FALSE;

DROP INDEX processes_by_position;
DROP INDEX processes_by_org;
DROP INDEX processes_by_sort;
DROP INDEX processes_by_org_sort;
DROP INDEX processes_by_wait;
DROP INDEX processes_by_org_wait;
DROP INDEX processes_open;

CREATE INDEX processes_by_position ON processes (position) WHERE NOT carried;
CREATE INDEX processes_by_org ON processes (org, position) WHERE NOT carried;
CREATE INDEX processes_by_sort ON processes (kind, state, position, hidden) WHERE NOT carried;
CREATE INDEX processes_by_org_sort ON processes (org, kind, state, position, hidden) WHERE NOT carried;
CREATE INDEX processes_by_wait ON processes (wait, position, kind, state, hidden) WHERE wait > 0 AND NOT carried;
CREATE INDEX processes_by_org_wait ON processes (org, position, wait, kind, state, hidden) WHERE wait > 0 AND NOT carried;
-- Spelt so that a query of open processes fits none of the indexes above.
CREATE INDEX processes_open ON processes (position, kind, state, wait, since, deadline, org, hidden) WHERE NOT (ended OR carried);
CREATE INDEX processes_by_batch ON processes (batch, state, batch_row) WHERE batch <> '';

-- Kept with each write of an item, so that a batch's progress takes no longer to read for its size.
CREATE TABLE item_tallies (
    batch TEXT NOT NULL,
    state INTEGER NOT NULL,
    items BIGINT NOT NULL,
    minor BIGINT NOT NULL,
    PRIMARY KEY (batch, state)
);

-- The batch that has yet to judge the decision, if it is for an item.
ALTER TABLE decisions ADD COLUMN batch TEXT NOT NULL DEFAULT '';
CREATE INDEX decisions_by_batch ON decisions (batch, reference) WHERE batch <> '';

-- A file's rows, as they were read and approved.
CREATE TABLE batch_rows (
    batch   TEXT NOT NULL,
    number  INTEGER NOT NULL,
    problem TEXT NOT NULL,
    flagged BOOLEAN NOT NULL,
    -- A sluice.v1.Status, with what the row adds to its batch.
    status  BYTEA NOT NULL,
    PRIMARY KEY (batch, number)
);

-- A hash of who is paid what by each valid batch.
CREATE TABLE batch_contents (
    org     TEXT NOT NULL,
    content TEXT NOT NULL,
    batch   TEXT NOT NULL,
    PRIMARY KEY (org, content, batch)
);
