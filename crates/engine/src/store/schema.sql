-- An empty database has nothing to lose, and the first result is waiting.
PRAGMA synchronous = OFF;
PRAGMA journal_mode = WAL;
BEGIN;

-- Apart from the sendings, so that sending an original again does not rewrite it.
CREATE TABLE originals (handle TEXT PRIMARY KEY, body TEXT NOT NULL);

-- The latest time that each original's handle went out.
CREATE TABLE sendings (
    handle TEXT PRIMARY KEY,
    time INTEGER NOT NULL,
    server TEXT NOT NULL,
    tool TEXT NOT NULL,
    way TEXT NOT NULL,
    redeemed INTEGER NOT NULL,
    shown TEXT NOT NULL
);
CREATE INDEX sendings_by_time ON sendings (time);

-- One bit for each recent sending of a tool, set if its original was fetched again.
CREATE TABLE feedback (
    server TEXT NOT NULL,
    tool TEXT NOT NULL,
    way TEXT NOT NULL,
    time INTEGER NOT NULL,
    history INTEGER NOT NULL,
    PRIMARY KEY (server, tool, way)
);

-- What was stored through shadowshield_dedup_cache.
CREATE TABLE memos (fingerprint TEXT PRIMARY KEY, time INTEGER NOT NULL, body TEXT NOT NULL);

-- Says that nothing was ever deleted from this file without being overwritten.
PRAGMA application_id = 0x53534d43;
PRAGMA user_version = 1;
COMMIT;
