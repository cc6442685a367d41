-- +goose Up

-- A batch's transfers wait for each other, and a single payment that is due must be found behind them.
ALTER TABLE file_drafts ADD COLUMN in_batch BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX file_drafts_waiting_singly ON file_drafts (partner, due) WHERE state = 'waiting' AND NOT recalled AND NOT in_batch;

-- A transfer that is in no file needs no entry in these.
DROP INDEX file_drafts_by_file;
DROP INDEX file_drafts_by_trace;
DROP INDEX file_drafts_by_day;
CREATE INDEX file_drafts_by_file ON file_drafts (file) WHERE file > '';
CREATE INDEX file_drafts_by_trace ON file_drafts (partner, trace) WHERE trace > 0;
CREATE INDEX file_drafts_by_day ON file_drafts (day, partner) WHERE file > '';
