-- +goose Up

-- A file beside the draft. While it is there, a draft that is gone was renamed, and not lost.
ALTER TABLE file_drafts ADD COLUMN stub TEXT NOT NULL DEFAULT '';
ALTER TABLE file_drafts ADD COLUMN delivered BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE file_drafts ADD COLUMN recalled BOOLEAN NOT NULL DEFAULT FALSE;
