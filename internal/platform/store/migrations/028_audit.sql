-- +goose Up

-- What people did outside processes. Migration 29, which is in Go, makes it append-only.
CREATE TABLE audit (
    at      BIGINT NOT NULL,
    -- Random: gaps in a count would tell a customer of the records that it may not see.
    id      TEXT NOT NULL,
    org     TEXT NOT NULL,
    actor   TEXT NOT NULL,
    -- A JSON list of the backends that acted for the actor.
    through TEXT NOT NULL DEFAULT '[]',
    -- A sluice.v1.Action.
    action  INTEGER NOT NULL,
    target  TEXT NOT NULL,
    detail  TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (at, id)
);
CREATE INDEX audit_by_org ON audit (org, at, id);
CREATE INDEX audit_by_target ON audit (org, target);

-- When an endpoint was added has not been kept. Migration 29 puts its own time in the place of 0.
INSERT INTO audit (at, id, org, actor, action, target, detail)
SELECT CASE WHEN rotated_at > 0 THEN rotated_at - 1 ELSE 0 END, CAST(random() AS TEXT), org, created_by, 1, id, 'at this time or earlier' FROM endpoints;

INSERT INTO audit (at, id, org, actor, action, target)
SELECT rotated_at, CAST(random() AS TEXT), org, secret_by, 3, id FROM endpoints WHERE rotated_at > 0 AND secret_by <> '';

INSERT INTO audit (at, id, org, actor, action, target, detail)
SELECT revoked_at, CAST(random() AS TEXT), org, revoked_by, 5, id, 'hit ' || hit || ' on ' || name FROM clearances WHERE revoked_at IS NOT NULL;

INSERT INTO audit (at, id, org, actor, action, target, detail)
SELECT mended_at, CAST(random() AS TEXT), 'platform', mended_by, 8, 'stores', cause FROM stops WHERE mended_at IS NOT NULL;
