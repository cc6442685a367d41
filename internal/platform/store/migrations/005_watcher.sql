-- +goose Up

-- In a step, the planner's message has position 0, and the answers to it follow.
CREATE TABLE transcripts (
    workflow TEXT NOT NULL,
    step     INTEGER NOT NULL,
    position INTEGER NOT NULL,
    -- A sluice.v1.Message.
    message  BYTEA NOT NULL,
    PRIMARY KEY (workflow, step, position)
);

-- What the doctor found for a run, as JSON. The run's next step may be on another worker.
CREATE TABLE examinations (
    workflow TEXT PRIMARY KEY,
    made_at  BIGINT NOT NULL,
    found    BYTEA NOT NULL
);

-- The problems that an alert has told of.
CREATE TABLE alerted (
    problem   TEXT PRIMARY KEY,
    severity  INTEGER NOT NULL,
    reference TEXT NOT NULL,
    told_at   BIGINT NOT NULL
);

CREATE TABLE partner_calls (
    minute   BIGINT NOT NULL,
    partner  TEXT NOT NULL,
    calls    BIGINT NOT NULL,
    failures BIGINT NOT NULL,
    PRIMARY KEY (minute, partner)
);
