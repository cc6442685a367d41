-- +goose Up

-- The one draft of a payment's file that may reach the outbox. Once it is gone, it has.
CREATE TABLE file_drafts (
    reference TEXT PRIMARY KEY,
    name      TEXT NOT NULL
);

-- The notification that first told of a credit which has no reference of the bank's.
CREATE TABLE file_credits (
    partner      TEXT NOT NULL,
    id           TEXT NOT NULL,
    notification TEXT NOT NULL,
    PRIMARY KEY (partner, id)
);
