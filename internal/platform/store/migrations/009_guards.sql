-- +goose Up

-- Who was shown the current secret. It is empty where that is not known.
ALTER TABLE endpoints ADD COLUMN secret_by TEXT NOT NULL DEFAULT '';
UPDATE endpoints SET secret_by = created_by WHERE rotated_at = 0;
-- The end of the pause that the endpoint asked for with Retry-After.
ALTER TABLE endpoints ADD COLUMN quiet_until BIGINT NOT NULL DEFAULT 0;

-- Readiness checks write here, and leave no row.
CREATE TABLE probes (
    filler TEXT NOT NULL
);

-- On PostgreSQL, the room that clearing away a failed upload takes once the disk is full.
CREATE TABLE spare_room (
    -- A longer type would bring a TOAST index, and emptying the table would then need room too.
    filler VARCHAR(400) NOT NULL
);
