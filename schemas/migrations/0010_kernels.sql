-- The kernels of a build, as runner/model/kernel.h has them: a zstd frame, whose prefix is the
-- text of `base`. Many cells share one.
CREATE TABLE kernel_tables (
    digest TEXT PRIMARY KEY,
    base   TEXT,
    depth  INTEGER NOT NULL, -- how many bases lie below it
    data   BLOB NOT NULL
);
ALTER TABLE cells ADD COLUMN kernels TEXT;

-- The files of `build.keep`. Their content is in artifacts/kept, by its digest.
ALTER TABLE cells ADD COLUMN kept JSON_TEXT NOT NULL DEFAULT '[]';

-- The place in the source that the evidence names.
ALTER TABLE cells ADD COLUMN file TEXT;
ALTER TABLE cells ADD COLUMN file_line INTEGER;

-- Of a run with --against: that source, each cell's verdict there, and whether it is new since.
ALTER TABLE runs ADD COLUMN against JSON_TEXT;
ALTER TABLE cells ADD COLUMN was JSON_TEXT;
ALTER TABLE cells ADD COLUMN added BOOLEAN NOT NULL DEFAULT 0;

-- How to build the run's source by hand, as build_guide in runner/model/run.h.
ALTER TABLE runs ADD COLUMN guide JSON_TEXT;
