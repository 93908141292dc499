-- A pass whose `check.gpu` has not run. Earlier formats have only a note that says so.
ALTER TABLE cells ADD COLUMN unchecked BOOLEAN NOT NULL DEFAULT 0;
UPDATE cells SET unchecked = 1 WHERE instr(notes, '"built, not run');
