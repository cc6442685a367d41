-- +goose Up

-- The reference after which the doctor's next search for damage begins.
CREATE TABLE damage_search (
    one     INTEGER PRIMARY KEY CHECK (one = 1),
    reached TEXT NOT NULL
);
INSERT INTO damage_search (one, reached) VALUES (1, '');

-- What the searches have found. Each is read again by every search, until it is mended.
CREATE TABLE damaged_records (
    reference TEXT PRIMARY KEY
);
