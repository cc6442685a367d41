-- +goose Up
-- What each worker last said of its sanctions folder, which nothing else can see.
CREATE TABLE sanctions_folders (
    worker  TEXT PRIMARY KEY,
    seen_at BIGINT NOT NULL,
    report  TEXT NOT NULL
);
