/* Exit codes, and the error object that fallible functions fill in. */
#ifndef CUSWEEP_BASE_ERROR_H
#define CUSWEEP_BASE_ERROR_H

#include <stdbool.h>
#include <stdio.h>

typedef enum {
    STATUS_OK = 0,
    STATUS_FAILED = 1,    /* a required cell does not pass */
    STATUS_USAGE = 2,     /* bad usage or a bad matrix file */
    STATUS_NO_ANSWER = 3, /* nothing was decided, or cusweep itself could not work */
    STATUS_SIGNAL = 128   /* plus the signal's number */
} status;

typedef struct {
    status status;
    int system_code; /* errno, where the system refused; else 0 */
    char text[2048]; /* where, what, and what to do; no final newline */
} error;

void error_describe(error *err, status code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* STATUS_NO_ANSWER, with the text of errno appended. */
void error_describe_system(error *err, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Whether an errno tells of the machine's state, so that the same call may work another time. */
bool error_is_transient(int system_code);

static inline bool error_false(void)
{
    return false;
}

/* Both are false, so that a function can end with `return error_set(...)`. They are macros so that
 * the static analyser knows it too. Their arguments may include `err->text`. */
#define error_set(...) (error_describe(__VA_ARGS__), error_false())
#define error_system(...) (error_describe_system(__VA_ARGS__), error_false())

#endif
