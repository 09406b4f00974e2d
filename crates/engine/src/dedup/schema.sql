PRAGMA synchronous = OFF;
PRAGMA journal_mode = WAL;
BEGIN;

-- One row for each distinct call in each conversation. A later rowid means a later answer.
CREATE TABLE slots (
    key BLOB NOT NULL UNIQUE,
    conversation BLOB NOT NULL,
    -- Rows of any other epoch than the one in the file memory-epoch are void.
    epoch BLOB NOT NULL,
    expires INTEGER NOT NULL,
    -- The server and the tool; null while the row holds no answer.
    tool TEXT,
    slot TEXT NOT NULL
);
CREATE INDEX slots_by_conversation ON slots (conversation);
CREATE INDEX slots_by_expiry ON slots (expires);

-- What pointers may lead to, in conversations that have no transcript.
CREATE TABLE exchanges (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation BLOB NOT NULL,
    epoch BLOB NOT NULL,
    expires INTEGER NOT NULL,
    -- A digest of what a pointer would call it.
    name INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    -- Null where it may not be stored.
    exchange TEXT
);
CREATE INDEX exchanges_by_conversation ON exchanges (conversation);

PRAGMA user_version = 1;
COMMIT;
