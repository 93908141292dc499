-- What a run consists of: one row for a run of this machine, one for each bundled run that was
-- imported into it.
CREATE TABLE parts (
    run         INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    origin      TEXT NOT NULL DEFAULT (lower(hex(randomblob(16)))), -- names the run that swept it
    shard       INTEGER NOT NULL DEFAULT 1,
    shards      INTEGER NOT NULL DEFAULT 1,
    outline     TEXT NOT NULL, -- a digest of the matrix's cells and recipe, the same on any machine
    finished_at TEXT,          -- of an imported one
    replaced    BOOLEAN NOT NULL DEFAULT 0, -- by another run of the same shard
    PRIMARY KEY (run, origin)
);

CREATE INDEX parts_by_origin ON parts (origin);

-- `matrix` may be a digest of a URL with a password, so it is not passed on.
INSERT INTO parts (run, outline) SELECT id, lower(hex(randomblob(32))) FROM runs WHERE purpose = 'sweep';

-- It belongs to a shard that the run does not hold.
ALTER TABLE cells ADD COLUMN elsewhere BOOLEAN NOT NULL DEFAULT 0;
