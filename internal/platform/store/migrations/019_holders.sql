-- +goose Up

-- Finds the onboarding that opened an account, and so its holder.
CREATE INDEX movements_onboarding ON movements (request) WHERE key LIKE '%/open';
