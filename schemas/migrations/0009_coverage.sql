-- What a run with a budget or a sample has decided, as JSON.
ALTER TABLE runs ADD COLUMN coverage TEXT;
