-- +goose Up

-- How far the onboardings have been screened against one version of the lists.
CREATE TABLE rescreenings (
    lists      TEXT PRIMARY KEY,
    began_at   BIGINT NOT NULL,
    -- The last onboarding that it has passed.
    position   TEXT NOT NULL,
    -- Until then one worker has the turn, or the partner is left in peace.
    busy_until BIGINT NOT NULL
);

-- The onboardings that it passed without screening: they were under way, or the try failed.
CREATE TABLE rescreenings_owed (
    lists      TEXT NOT NULL,
    reference  TEXT NOT NULL,
    not_before BIGINT NOT NULL,
    PRIMARY KEY (lists, reference)
);

-- The hits on an onboarding's parties that an analyst has been given.
CREATE TABLE holder_hits (
    reference     TEXT NOT NULL,
    screened      TEXT NOT NULL,
    hit_id        TEXT NOT NULL,
    entry_version TEXT NOT NULL,
    PRIMARY KEY (reference, screened, hit_id, entry_version)
);

-- 2 is KIND_ONBOARDING.
CREATE INDEX processes_onboardings ON processes (kind, position) WHERE kind = 2;
