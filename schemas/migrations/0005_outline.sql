-- The site's history reads this much of every run, and so need not read the table.
CREATE INDEX cells_in_outline ON cells (run, id, verdict, need, selected) WHERE selected;
