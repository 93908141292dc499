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

text_list log_cmake_frames(arena *a, const char *path)
{
    SCOPED_ARENA(scratch);
    text_list frames = {0};
    bool in_stack = false;
    for (log_reader *log = log_open(scratch, path); log_next(log);) {
        bool indented = *log->line == ' ';
        if (frames.count == 0) {
            text_list_add_all(a, &frames, text_after(a, log->line, "CMake Error at ", " "), NULL);
        } else if (in_stack && indented) {
            text_list_add_all(a, &frames, text_after(a, log->line, "  ", " "), NULL);
        } else if (!in_stack && text_starts(log->line, "Call Stack")) {
            in_stack = true;
        } else if (in_stack || (!indented && *log->line != '\n')) {
            break;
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
