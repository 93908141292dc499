-- Each branch has a history of its own. '' is the matrix file's own ref; any other run has the ref
-- that was asked for, or 'working tree'.
ALTER TABLE runs ADD COLUMN branch TEXT NOT NULL DEFAULT '';

-- What tells two projects apart whose matrix files have no name. NULL in runs of earlier formats.
ALTER TABLE runs ADD COLUMN project JSON_TEXT;

-- Earlier runs do not say whether their ref came from the file. The likeliest one is taken for the
-- file's, all commit ids counting as one; the matrix's next sweep knows better.
WITH refs AS MATERIALIZED (
    SELECT id, name, ref, CASE WHEN ref IN ('HEAD', 'main', 'master') THEN ''
                               WHEN instr(at, ref) = 1 THEN 'a commit' ELSE ref END AS sort
    FROM (SELECT id, name, json_extract(source, '$.ref') AS ref, json_extract(source, '$.commit') AS at
          FROM runs WHERE purpose = 'sweep' AND json_extract(source, '$.kind') = 'commit')
), own AS MATERIALIZED (
    SELECT DISTINCT name, first_value(sort) OVER (PARTITION BY name ORDER BY sort = '' DESC, uses DESC, earliest) AS sort
    FROM (SELECT name, sort, count(*) AS uses, min(id) AS earliest FROM refs GROUP BY name, sort)
)
UPDATE runs SET branch = other.ref
FROM (SELECT id, ref FROM refs JOIN own USING (name) WHERE refs.sort != own.sort) AS other
WHERE other.id = runs.id;

UPDATE runs SET branch = 'working tree' WHERE json_extract(source, '$.kind') = 'worktree';

-- A first bad commit holds on the branch where it was found.
CREATE TABLE branch_culprits (
    name      TEXT NOT NULL,    -- of the matrix
    branch    TEXT NOT NULL DEFAULT '',
    cell      TEXT NOT NULL,
    run       INTEGER NOT NULL, -- the first that it explains; it may have been removed
    commit_id TEXT NOT NULL,
    subject   TEXT,
    ended     INTEGER,          -- the run in which the cell passed again
    PRIMARY KEY (name, branch, cell, run)
);

INSERT INTO branch_culprits
SELECT name, coalesce((SELECT branch FROM cells JOIN runs ON runs.id = cells.run
                       WHERE cells.id = cell AND runs.name = culprits.name AND purpose = 'sweep'
                         AND cells.run >= culprits.run AND verdict IN ('fail', 'unproven', 'unsupported')
                       ORDER BY cells.run LIMIT 1), ''),
       cell, run, commit_id, subject, ended
FROM culprits;

DROP TABLE culprits;
ALTER TABLE branch_culprits RENAME TO culprits;
