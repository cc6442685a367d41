-- +goose Up

-- An org's last event number. Its lock makes events commit in their order, so that a cursor skips none.
CREATE TABLE feeds (
    org  TEXT PRIMARY KEY,
    last BIGINT NOT NULL
);

CREATE TABLE events (
    org       TEXT NOT NULL,
    number    BIGINT NOT NULL,
    reference TEXT NOT NULL,
    id        TEXT NOT NULL,
    -- A sluice.v1.Event, as the customer may see it.
    event     BYTEA NOT NULL,
    PRIMARY KEY (org, number),
    UNIQUE (reference, id)
);

CREATE TABLE endpoints (
    org        TEXT NOT NULL,
    id         TEXT NOT NULL,
    url        TEXT NOT NULL,
    created_by TEXT NOT NULL,
    secret     TEXT NOT NULL,
    old_secret TEXT NOT NULL DEFAULT '',
    rotated_at BIGINT NOT NULL DEFAULT 0,
    -- Both are 0 unless it has taken nothing since a delivery failed.
    failing_since BIGINT NOT NULL DEFAULT 0,
    rests_until   BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (org, id)
);

CREATE TABLE deliveries (
    org         TEXT NOT NULL,
    endpoint    TEXT NOT NULL,
    number      BIGINT NOT NULL,
    -- A sluice.v1.DeliveryState.
    state       INTEGER NOT NULL DEFAULT 1,
    -- 1 once an attempt has been made since it was owed.
    retry       INTEGER NOT NULL DEFAULT 0,
    owed_since  BIGINT NOT NULL,
    due_at      BIGINT NOT NULL,
    attempts    INTEGER NOT NULL DEFAULT 0,
    last_at     BIGINT NOT NULL DEFAULT 0,
    last_result TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (org, endpoint, number)
);
CREATE INDEX deliveries_due ON deliveries (org, endpoint, retry, due_at) WHERE state = 1;
CREATE INDEX deliveries_over ON deliveries (due_at) WHERE state <> 1;
