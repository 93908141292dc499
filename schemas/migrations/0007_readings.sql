-- What builds read of the machine, as runner/toolchain/reading.h has it. Many cells share one.
CREATE TABLE readings (
    digest TEXT PRIMARY KEY,
    parts  JSON_TEXT NOT NULL
);

-- The version of the proof that decided it. NULL in rows of format 5 and before.
ALTER TABLE cells ADD COLUMN proof INTEGER;

-- NULL where no build of this machine decided it.
ALTER TABLE cells ADD COLUMN reading TEXT;

-- A digest of the commit and tags, where its build asked git; else NULL.
ALTER TABLE cells ADD COLUMN git TEXT;

CREATE INDEX cells_by_reading ON cells (reading) WHERE reading IS NOT NULL;

CREATE TRIGGER forget_reading AFTER DELETE ON cells WHEN old.reading IS NOT NULL
BEGIN
    DELETE FROM readings WHERE digest = old.reading
        AND NOT EXISTS (SELECT 1 FROM cells WHERE reading = old.reading);
END;
