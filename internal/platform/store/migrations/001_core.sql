-- One schema for SQLite and PostgreSQL. Times are microseconds since 1970, and money is minor units.
-- +goose Up

-- A row is first the permanent claim on (org, id), and then the process's record.
CREATE TABLE processes (
    reference  TEXT PRIMARY KEY,
    org        TEXT NOT NULL,
    id         TEXT NOT NULL,
    hidden     BOOLEAN NOT NULL,
    -- The outside event that started it, if one did.
    origin     TEXT UNIQUE,
    kind       INTEGER NOT NULL,
    state      INTEGER NOT NULL,
    wait       INTEGER NOT NULL,
    -- The open wait's, or 0.
    since      BIGINT NOT NULL DEFAULT 0,
    deadline   BIGINT NOT NULL DEFAULT 0,
    version    BIGINT NOT NULL,
    recoveries INTEGER NOT NULL,
    -- The length of the workflow's history when it wrote the row.
    turn       BIGINT NOT NULL,
    started    BOOLEAN NOT NULL,
    ended      BOOLEAN NOT NULL,
    -- A sluice.v1.Status without its decisions.
    status     BYTEA NOT NULL,
    UNIQUE (org, id, hidden)
);
CREATE INDEX processes_by_org ON processes (org, reference);
-- A list by kind or by state reads these once for each value of the other.
CREATE INDEX processes_by_sort ON processes (kind, state, reference, hidden);
CREATE INDEX processes_by_org_sort ON processes (org, kind, state, reference, hidden);
CREATE INDEX processes_by_wait ON processes (wait, reference, kind, state, hidden) WHERE wait > 0;
CREATE INDEX processes_by_org_wait ON processes (org, reference, wait, kind, state, hidden) WHERE wait > 0;
CREATE INDEX processes_open ON processes (reference, kind, state, wait, since, deadline, org, hidden) WHERE NOT ended;
CREATE INDEX processes_unstarted ON processes (reference) WHERE NOT started;

CREATE TABLE decisions (
    reference   TEXT NOT NULL REFERENCES processes,
    actor       TEXT NOT NULL,
    id          TEXT NOT NULL,
    stamped_at  BIGINT NOT NULL,
    pending     BOOLEAN NOT NULL,
    -- Nothing yet shows that the engine has it.
    undelivered BOOLEAN NOT NULL,
    -- A sluice.v1.Decision.
    decision    BYTEA NOT NULL,
    PRIMARY KEY (reference, actor, id)
);
CREATE INDEX decisions_undelivered ON decisions (stamped_at) WHERE undelivered;

-- Whether a payment's express activity goes on to submit it. Its first attempt to get that far settles this for all.
CREATE TABLE passages (
    reference    TEXT PRIMARY KEY REFERENCES processes,
    open         BOOLEAN NOT NULL,
    list_version TEXT NOT NULL,
    asked_at     BIGINT NOT NULL
);

-- Written before anything is sent to a partner.
CREATE TABLE submissions (
    reference     TEXT PRIMARY KEY REFERENCES processes,
    partner       TEXT NOT NULL,
    first_sent_at BIGINT NOT NULL
);

-- Signed callbacks of a type that Sluice does not act on.
CREATE TABLE other_events (
    partner     TEXT NOT NULL,
    id          TEXT NOT NULL,
    received_at BIGINT NOT NULL,
    body        BYTEA NOT NULL,
    PRIMARY KEY (partner, id)
);

CREATE TABLE accounts (
    org       TEXT NOT NULL,
    id        TEXT NOT NULL,
    currency  TEXT NOT NULL,
    available BIGINT NOT NULL,
    held      BIGINT NOT NULL,
    entries   BIGINT NOT NULL,
    -- Whether any of its freezes is in force.
    frozen    BOOLEAN NOT NULL,
    PRIMARY KEY (org, id),
    CONSTRAINT no_overdraft CHECK (held >= 0 AND (available >= 0 OR org = 'platform')),
    CONSTRAINT no_overflow CHECK (available + held <= 999999999999999999 AND available >= -999999999999999999)
);

-- A movement's key is taken once, also by a movement that was refused.
CREATE TABLE movements (
    key     TEXT PRIMARY KEY,
    -- What was asked, to catch a key that is used for something else.
    request TEXT NOT NULL,
    result  TEXT NOT NULL,
    made_at BIGINT NOT NULL
);

CREATE TABLE entries (
    org              TEXT NOT NULL,
    account          TEXT NOT NULL,
    number           BIGINT NOT NULL,
    movement         TEXT NOT NULL REFERENCES movements,
    kind             INTEGER NOT NULL,
    reference        TEXT NOT NULL,
    currency         TEXT NOT NULL,
    available_change BIGINT NOT NULL,
    held_change      BIGINT NOT NULL,
    available        BIGINT NOT NULL,
    held             BIGINT NOT NULL,
    made_at          BIGINT NOT NULL,
    -- The reference that a bank has for the movement, if it crosses a rail.
    known_as         TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (org, account, number),
    FOREIGN KEY (org, account) REFERENCES accounts
);
CREATE INDEX entries_by_movement ON entries (movement);

-- What each return or correction has given back of a payment. A correction that charges it is negative.
CREATE TABLE refunds (
    payment   TEXT NOT NULL,
    reference TEXT NOT NULL,
    minor     BIGINT NOT NULL,
    PRIMARY KEY (payment, reference)
);

-- A freeze is made by one case and lifted by another.
CREATE TABLE freezes (
    org       TEXT NOT NULL,
    account   TEXT NOT NULL,
    made_by   TEXT NOT NULL,
    made_at   BIGINT NOT NULL,
    lifted_by TEXT,
    PRIMARY KEY (org, account, made_by),
    FOREIGN KEY (org, account) REFERENCES accounts
);

CREATE TABLE clearances (
    org        TEXT NOT NULL,
    id         TEXT NOT NULL,
    -- The screened name, case-folded.
    name       TEXT NOT NULL,
    hit        TEXT NOT NULL,
    -- A sluice.v1.Clearance.
    clearance  BYTEA NOT NULL,
    revoked_by TEXT,
    revoked_at BIGINT,
    PRIMARY KEY (org, id)
);
CREATE INDEX clearances_by_name ON clearances (org, name, hit);

-- The id of the Temporal namespace that runs this database's processes.
CREATE TABLE engine (
    one       INTEGER PRIMARY KEY CHECK (one = 1),
    namespace TEXT NOT NULL
);

-- The last process that a worker took up. Those after it are the backlog.
CREATE TABLE intake (
    one       INTEGER PRIMARY KEY CHECK (one = 1),
    reference TEXT NOT NULL,
    taken_at  BIGINT NOT NULL
);
