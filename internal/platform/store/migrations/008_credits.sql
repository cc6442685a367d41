-- +goose Up

-- Each way in which a bank has told of a credit. Rows with one credit are the same money.
CREATE TABLE credit_tellings (
    partner  TEXT NOT NULL,
    -- The booking day, or empty if the bank gave none.
    day      TEXT NOT NULL,
    number   BIGINT NOT NULL,
    -- A credits.Telling, as JSON.
    telling  TEXT NOT NULL,
    PRIMARY KEY (partner, day, number)
);

-- A partner's last telling. Servers take turns by locking the row.
CREATE TABLE credit_registers (
    partner TEXT PRIMARY KEY,
    last    BIGINT NOT NULL
);
