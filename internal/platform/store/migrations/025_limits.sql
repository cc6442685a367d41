-- +goose Up

-- What approved changes have set for an org in a currency. The changes themselves are processes.
CREATE TABLE org_limits (
    org      TEXT NOT NULL,
    currency TEXT NOT NULL,
    -- limit.Settings, as JSON.
    settings TEXT NOT NULL,
    PRIMARY KEY (org, currency)
);
