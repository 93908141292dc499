#include "job/log.h"

#include <stdlib.h>

#include "base/file.h"

enum {
    CMAKE_ERROR_LINES = 8,
    LAST_WORDS_BYTES = 1024
};

static void close_log(void *object)
{
    log_reader *log = object;
    free(log->line);
    fclose(log->file);
}

log_reader *log_open(arena *a, const char *path)
{
    log_reader *log = arena_alloc(a, 1, sizeof *log);
    log->file = fopen(path, "re");
    if (log->file) {
        arena_defer(a, close_log, log);
    }
    return log;
}

bool log_next(log_reader *log)
{
    log->number++;
    return log->file && getline(&log->line, &log->room, log->file) > 0;
}

const char *log_cmake_error(arena *a, const char *path, long line)
{
    SCOPED_ARENA(scratch);
    buffer passage = {0};
    for (log_reader *log = log_open(scratch, path);
         log_next(log) && log->number <= line + CMAKE_ERROR_LINES;) {
        bool goes_on = *log->line == ' ' || *log->line == '\n';
        if (!goes_on && log->number > line) {
            break;
        }
        passage = goes_on ? passage : (buffer){0};
        if (passage.size > 0 ||
            (text_starts(log->line, "CMake Error") && log->number + CMAKE_ERROR_LINES >= line)) {
            buffer_print(a, &passage, "%s", log->line);
        }
    }
    return buffer_text(&passage);
}

text_list log_cmake_frames(arena *a, const char *path, long line)
{
    SCOPED_ARENA(scratch);
    text_list frames = {0};
    bool in_error = false;
    bool in_stack = false;
    for (log_reader *log = log_open(scratch, path);
         log_next(log) && (in_error || log->number <= line);) {
        if (log->number <= line && text_starts(log->line, "CMake Error at ")) {
            frames = (text_list){0};
            text_list_add_all(a, &frames, text_after(a, log->line, " at ", " "), NULL);
            in_error = true;
            in_stack = false;
        } else if (*log->line == ' ' || *log->line == '\n') {
            text_list_add_all(a, &frames, in_stack ? text_after(a, log->line, "  ", " ") : NULL,
                              NULL);
        } else {
            in_error = in_stack = in_error && text_starts(log->line, "Call Stack");
        }
    }
    return frames;
}

const char *log_last_words(arena *a, const char *path)
{
    error unread;
    size_t size = 0;
    const char *text = file_read(a, &size, path, &unread);
    return text && size > LAST_WORDS_BYTES ? text + size - LAST_WORDS_BYTES : text;
}
