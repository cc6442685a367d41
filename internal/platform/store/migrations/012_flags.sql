-- +goose Up

-- A hit that a payment had, kept under the bank account that it was to pay.
CREATE TABLE flags (
    account    TEXT NOT NULL,
    payment    TEXT NOT NULL,
    hit_id     TEXT NOT NULL,
    org        TEXT NOT NULL,
    -- 'open', 'cleared' or 'confirmed'.
    state      TEXT NOT NULL,
    changed_at BIGINT NOT NULL,
    -- That of the list's entry. An analyst's word on one version says nothing of the next.
    version    TEXT NOT NULL,
    -- A sluice.v1.Hit.
    hit        BYTEA NOT NULL,
    PRIMARY KEY (account, payment, hit_id)
);

ALTER TABLE clearances ADD COLUMN lapsed_at BIGINT;
