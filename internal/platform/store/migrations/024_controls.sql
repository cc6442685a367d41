-- +goose Up

-- An org's payments in a currency are weighed one after another, under this row's lock.
CREATE TABLE spenders (
    org      TEXT NOT NULL,
    currency TEXT NOT NULL,
    PRIMARY KEY (org, currency)
);

-- What an org pays in ten minutes: to one bank account with no approval, or with no account named, in all.
CREATE TABLE spent (
    org        TEXT NOT NULL,
    currency   TEXT NOT NULL,
    account    TEXT NOT NULL,
    slot       BIGINT NOT NULL,
    unapproved BIGINT NOT NULL,
    total      BIGINT NOT NULL,
    PRIMARY KEY (org, currency, account, slot)
);

-- A payment that is counted there.
CREATE TABLE counted (
    -- A hash of its org, its payee's account, its amount and its memo, or of its reference if it has no memo.
    likeness   BIGINT NOT NULL,
    reference  TEXT NOT NULL,
    slot       BIGINT NOT NULL,
    unapproved BOOLEAN NOT NULL,
    PRIMARY KEY (likeness, reference)
);

-- What the controls have said of a batch's rows.
CREATE TABLE batch_warnings (
    batch   TEXT NOT NULL,
    warning INTEGER NOT NULL,
    PRIMARY KEY (batch, warning)
);
