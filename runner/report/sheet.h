/* A run's record as flat names and values, for the formats that cannot nest. */
#ifndef CUSWEEP_REPORT_SHEET_H
#define CUSWEEP_REPORT_SHEET_H

#include "base/document.h"

typedef struct {
    const char *name;
    const char *value; /* "" when there is none */
} sheet_entry;

typedef struct {
    sheet_entry *items;
    size_t count;
} sheet;

/* Every run has the same names, and so has every cell of one run. `row` may be NULL. */
sheet sheet_of_run(arena *a, const json_t *run);
sheet sheet_of_cell(arena *a, const json_t *run, const json_t *row);

/* A member as text, the items of a list separated by spaces; "" when it is null or missing. */
const char *sheet_text(arena *a, const json_t *object, const char *key);

#endif
