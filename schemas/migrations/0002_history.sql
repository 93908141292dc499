-- A run for `bisect` holds evidence, but is no part of a matrix's history.
ALTER TABLE runs ADD COLUMN purpose TEXT NOT NULL DEFAULT 'sweep'
    CHECK (purpose IN ('sweep', 'bisect'));

-- Its cells were decided on other machines.
ALTER TABLE runs ADD COLUMN imported BOOLEAN NOT NULL DEFAULT 0;

-- `notify` has told of it, or had nothing to tell. Later notifications compare with such runs only.
ALTER TABLE runs ADD COLUMN announced BOOLEAN NOT NULL DEFAULT 0;
UPDATE runs SET announced = 1;

CREATE INDEX runs_by_name ON runs (name, id);

-- A digest of the cell's `build` and `check` keys. NULL in rows of format 1.
ALTER TABLE cells ADD COLUMN recipe TEXT;

-- For each of `artifacts`: its path, size, digest and the symbol versions that it needs.
ALTER TABLE cells ADD COLUMN files JSON_TEXT NOT NULL DEFAULT '[]';

-- The tags of each matrix's source, as they were last seen.
CREATE TABLE tags (
    name      TEXT NOT NULL, -- of the matrix
    tag       TEXT NOT NULL,
    commit_id TEXT NOT NULL,
    PRIMARY KEY (name, tag)
);

CREATE INDEX tags_by_commit ON tags (name, commit_id);

-- What `bisect` found. It holds for the cell's later runs, until one of them passes.
CREATE TABLE culprits (
    name      TEXT NOT NULL,    -- of the matrix
    cell      TEXT NOT NULL,
    run       INTEGER NOT NULL, -- the first that it explains; it may have been removed
    commit_id TEXT NOT NULL,
    subject   TEXT,
    PRIMARY KEY (name, cell, run)
);
