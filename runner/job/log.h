/* Reads a build's log again. */
#ifndef CUSWEEP_JOB_LOG_H
#define CUSWEEP_JOB_LOG_H

#include <stdbool.h>
#include <stdio.h>

#include "base/text.h"

typedef struct {
    FILE *file;
    char *line; /* with its end of line */
    size_t room;
    long number; /* of that line, from 1 */
} log_reader;

/* It is closed with the arena. A log that cannot be opened has no lines. */
log_reader *log_open(arena *a, const char *path);

bool log_next(log_reader *log);

/* The CMake error in which a line stands, since its paths have lines of their own; or "". */
const char *log_cmake_error(arena *a, const char *path, long line);

/* FILE:LINE of the last CMake error up to a line, and of each entry of its call stack. */
text_list log_cmake_frames(arena *a, const char *path, long line);

/* The end of a log, or NULL. */
const char *log_last_words(arena *a, const char *path);

#endif
