-- +goose Up

-- A file exists only for the orgs that have uploaded it.
CREATE TABLE uploads (
    org   TEXT NOT NULL,
    hash  TEXT NOT NULL REFERENCES files (hash),
    -- While no process has named it: how many bytes it has, and when it was last uploaded.
    spare BOOLEAN NOT NULL,
    size  BIGINT NOT NULL,
    since BIGINT NOT NULL,
    PRIMARY KEY (hash, org)
);
CREATE INDEX uploads_spare ON uploads (org, since) WHERE spare;

INSERT INTO uploads (org, hash, spare, size, since) SELECT 'platform', hash, FALSE, 0, 0 FROM files;
