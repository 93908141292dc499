-- `gc` prunes a run to the cells that later runs reuse. Format 2 has no run but sweeps.
ALTER TABLE runs DROP COLUMN purpose;
ALTER TABLE runs ADD COLUMN purpose TEXT NOT NULL DEFAULT 'sweep'
    CHECK (purpose IN ('sweep', 'bisect', 'pruned'));

-- The run in which the cell passed again.
ALTER TABLE culprits ADD COLUMN ended INTEGER;
