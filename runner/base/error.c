#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void describe(error *err, status code, const char *format, va_list args)
{
    error fresh = {.status = code};
    vsnprintf(fresh.text, sizeof fresh.text, format, args);
    *err = fresh;
}

void error_describe(error *err, status code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    describe(err, code, format, args);
    va_end(args);
}

void error_describe_system(error *err, const char *format, ...)
{
    int code = errno;
    va_list args;
    va_start(args, format);
    describe(err, STATUS_NO_ANSWER, format, args);
    va_end(args);
    size_t used = strlen(err->text);
    snprintf(err->text + used, sizeof err->text - used, ": %s", strerror(code));
    err->system_code = code;
}

bool error_is_transient(int system_code)
{
    static const int codes[] = {EAGAIN, EDQUOT, EIO, EMFILE, ENFILE, ENOMEM, ENOSPC, ESTALE};
    for (size_t i = 0; i < sizeof codes / sizeof codes[0]; i++) {
        if (codes[i] == system_code) {
            return true;
        }
    }
    return false;
}
