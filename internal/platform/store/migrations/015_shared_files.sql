-- +goose Up

-- A row of file_drafts now follows one transfer into its file. It stays in this table because a worker of the
-- release, during a deploy, writes no file for a payment that has a row here. That worker's rows have no state.
ALTER TABLE file_drafts ADD COLUMN state TEXT NOT NULL DEFAULT '';
ALTER TABLE file_drafts ADD COLUMN partner TEXT NOT NULL DEFAULT '';
-- The order as JSON, until it is delivered.
ALTER TABLE file_drafts ADD COLUMN transfer TEXT NOT NULL DEFAULT '';
ALTER TABLE file_drafts ADD COLUMN due BIGINT NOT NULL DEFAULT 0;
ALTER TABLE file_drafts ADD COLUMN day TEXT NOT NULL DEFAULT '';
ALTER TABLE file_drafts ADD COLUMN fault TEXT NOT NULL DEFAULT '';
ALTER TABLE file_drafts ADD COLUMN seal TEXT NOT NULL DEFAULT '';
ALTER TABLE file_drafts ADD COLUMN file TEXT NOT NULL DEFAULT '';
ALTER TABLE file_drafts ADD COLUMN block TEXT NOT NULL DEFAULT '';
ALTER TABLE file_drafts ADD COLUMN block_number BIGINT NOT NULL DEFAULT 0;
ALTER TABLE file_drafts ADD COLUMN trace BIGINT NOT NULL DEFAULT 0;

UPDATE file_drafts SET state = CASE WHEN delivered THEN 'delivered' ELSE 'doubted' END WHERE delivered OR stub = reference;
ALTER TABLE file_drafts DROP COLUMN stub;
ALTER TABLE file_drafts DROP COLUMN delivered;

CREATE INDEX file_drafts_waiting ON file_drafts (partner, due) WHERE state = 'waiting' AND NOT recalled;
CREATE INDEX file_drafts_faulty ON file_drafts (reference) WHERE fault <> '';
CREATE INDEX file_drafts_by_seal ON file_drafts (seal) WHERE state = 'sealed';
CREATE INDEX file_drafts_by_file ON file_drafts (file);
CREATE INDEX file_drafts_by_trace ON file_drafts (partner, trace);

-- A file whose transfers and numbers are settled, until it is delivered or withdrawn.
CREATE TABLE file_seals (
    seal     TEXT PRIMARY KEY,
    partner  TEXT NOT NULL,
    file     TEXT NOT NULL,
    size     BIGINT NOT NULL,
    created  BIGINT NOT NULL,
    of_day   BIGINT NOT NULL,
    -- Its earliest cut-off, from when its dates are wrong.
    expires  BIGINT NOT NULL,
    -- The one draft that may reach the outbox.
    draft    TEXT NOT NULL DEFAULT '',
    retry_at BIGINT NOT NULL
);

-- The last numbers that a partner's files have used.
CREATE TABLE file_counters (
    partner   TEXT PRIMARY KEY,
    trace     BIGINT NOT NULL DEFAULT 0,
    block     BIGINT NOT NULL DEFAULT 0,
    -- When the last file was sealed, and how many were on that day of the bank's.
    sealed_at BIGINT NOT NULL DEFAULT 0,
    files     BIGINT NOT NULL DEFAULT 0
);
