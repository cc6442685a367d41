-- +goose Up

-- Sums up each 1,000 of an account's entries, so that a period is found without an index on their times.
CREATE TABLE entry_spans (
    org      TEXT NOT NULL,
    account  TEXT NOT NULL,
    -- The number of its last entry.
    upto     BIGINT NOT NULL,
    earliest BIGINT NOT NULL,
    latest   BIGINT NOT NULL,
    -- What its entries added to available plus held, and how many of them changed that.
    booked   BIGINT NOT NULL,
    bookings BIGINT NOT NULL,
    PRIMARY KEY (org, account, upto)
);

INSERT INTO entry_spans (org, account, upto, earliest, latest, booked, bookings)
SELECT org, account, MAX(number), MIN(made_at), MAX(made_at), SUM(available_change + held_change), COUNT(NULLIF(available_change + held_change, 0))
FROM entries GROUP BY org, account, (number - 1) / 1000 HAVING COUNT(*) = 1000;
