/* A run's record as flat names and values, for the formats that cannot nest: CSV and JUnit. */
#ifndef CUSWEEP_REPORT_SHEET_H
#define CUSWEEP_REPORT_SHEET_H

#include "model/run.h"

/* Every run has the same names, and so has every cell of one run. What is absent is "". */
pairs sheet_of_run(arena *a, const run_record *run);

#endif
