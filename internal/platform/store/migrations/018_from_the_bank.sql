-- +goose Up

-- The payments that a lump-sum debit covered, for another file that gives only its sum.
CREATE TABLE covered_payments (
    partner   TEXT NOT NULL,
    day       TEXT NOT NULL,
    total     BIGINT NOT NULL,
    -- The debit's file format, and its name there.
    format    TEXT NOT NULL,
    entry     TEXT NOT NULL,
    reference TEXT NOT NULL,
    currency  TEXT NOT NULL,
    minor     BIGINT NOT NULL,
    PRIMARY KEY (partner, day, total, format, entry, reference)
);

-- A debit for a file or a block whose payments add up to more. A rejection may yet explain it.
CREATE TABLE open_sums (
    partner  TEXT NOT NULL,
    batch    TEXT NOT NULL,
    currency TEXT NOT NULL,
    minor    BIGINT NOT NULL,
    PRIMARY KEY (partner, batch, minor)
);

-- An ACH payment that came back, and the credit on a statement that is its money, once that is known.
CREATE TABLE ach_returns (
    reference TEXT PRIMARY KEY,
    partner   TEXT NOT NULL,
    day       TEXT NOT NULL,
    file      TEXT NOT NULL,
    minor     BIGINT NOT NULL,
    credit    TEXT NOT NULL
);
CREATE INDEX ach_returns_by_day ON ach_returns (partner, day);
CREATE INDEX ach_returns_by_credit ON ach_returns (credit);

CREATE INDEX file_drafts_by_day ON file_drafts (partner, day);
