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

PRAGMA user_version = 1;
COMMIT;
