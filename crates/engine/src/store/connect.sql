PRAGMA synchronous = NORMAL;
PRAGMA journal_size_limit = 4194304;
PRAGMA secure_delete = ON;
-- In KiB. An original is seldom read again, so caching its pages would only take fresh memory.
PRAGMA cache_size = -512;

-- Not in every file of version 1. Raising the version for it would stop older proxies, which can do without it.
CREATE TABLE IF NOT EXISTS marks (digest INTEGER PRIMARY KEY, handle TEXT, time INTEGER NOT NULL);
