-- +goose Up

-- A payment's reference does not sort by time, and this does. It is empty in a row that a server of the
-- release before has claimed during the deploy, until the sweep fills it in.
ALTER TABLE processes ADD COLUMN position TEXT NOT NULL DEFAULT '';

DROP INDEX processes_by_org;
DROP INDEX processes_by_sort;
DROP INDEX processes_by_org_sort;
DROP INDEX processes_by_wait;
DROP INDEX processes_by_org_wait;
DROP INDEX processes_open;
DROP INDEX processes_unstarted;

UPDATE processes SET position = reference;

CREATE INDEX processes_by_position ON processes (position);
CREATE INDEX processes_by_org ON processes (org, position);
-- A list by kind or by state reads these once for each value of the other.
CREATE INDEX processes_by_sort ON processes (kind, state, position, hidden);
CREATE INDEX processes_by_org_sort ON processes (org, kind, state, position, hidden);
CREATE INDEX processes_by_wait ON processes (wait, position, kind, state, hidden) WHERE wait > 0;
CREATE INDEX processes_by_org_wait ON processes (org, position, wait, kind, state, hidden) WHERE wait > 0;
CREATE INDEX processes_open ON processes (position, kind, state, wait, since, deadline, org, hidden) WHERE NOT ended;
CREATE INDEX processes_unstarted ON processes (position) WHERE NOT started;

-- The last mark that was set in both the database and a Temporal namespace.
CREATE TABLE marks (
    namespace TEXT PRIMARY KEY,
    number    BIGINT NOT NULL,
    set_at    BIGINT NOT NULL
);

-- Each time that the two were found to be from different moments. Nothing is sent until it is mended.
CREATE TABLE stops (
    noticed_at BIGINT NOT NULL,
    cause      TEXT NOT NULL,
    in_force   BOOLEAN NOT NULL,
    mended_by  TEXT,
    mended_at  BIGINT,
    -- What was found and done, a line for each process.
    report     TEXT
);
CREATE UNIQUE INDEX stops_in_force ON stops (in_force) WHERE in_force;
