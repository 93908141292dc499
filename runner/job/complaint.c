#include "job/complaint.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "job/log.h"
#include "toolchain/packages.h"

enum {
    NEAR_LINES = 4 /* between a package that is missed and what follows from that */
};

/* Such as "You need to set the variable Foo_INCLUDE_DIR". Its name is whole, or without that
 * ending. */
static const char *place_asked_for(arena *a, const char *complaint, bool whole)
{
    static const char *const endings[] = {"_INCLUDE_DIR", "_INCLUDE_PATH", "_LIBRARY", "_ROOT_DIR",
                                          "_ROOT",        "_HOME",         "_DIR",     "_PATH"};
    bool asks = strcasestr(complaint, " set") || strcasestr(complaint, "specif") ||
                strcasestr(complaint, "provide") || strcasestr(complaint, "define");
    text_list words = text_split(a, asks ? complaint : "", " \t:;,.!=\"'`()$/");
    EACH(word, &words) {
        const char *name = text_starts(*word, "-D") ? *word + strlen("-D") : *word;
        bool is_own_place =
            fnmatch("@(CMAKE|BUILD|INSTALL|SOURCE|SRC|OUTPUT|PROJECT|BINARY|DATA|PREFIX)_*", name,
                    FNM_EXTMATCH) == 0;
        for (size_t i = 0; i < COUNT_OF(endings) && !is_own_place; i++) {
            if (text_ends(name, endings[i])) {
                return text_slice(a, name, strlen(name) - (whole ? 0 : strlen(endings[i])));
            }
        }
    }
    return NULL;
}

/* What CMake leaves in a variable for which it has found nothing. */
static const char *left_unfound(arena *a, const char *complaint)
{
    const text_list words = text_split(a, complaint, " \t:;,!=\"'`()$");
    EACH(word, &words) {
        const char *name = text_starts(*word, "CUDA_") ? *word + strlen("CUDA_") : *word;
        name = text_slice(a, name, strcspn(name, "_-"));
        if (strstr(*word, "-NOTFOUND") && packages_known(a, name) && !text_equal(name, "CMAKE")) {
            return name;
        }
    }
    return NULL;
}

/* A module for find_package may take for granted what it was to look for. */
static const char *sought_by_module(arena *a, const char *complaint)
{
    const char *place = text_after(a, complaint, "CMake Error at ", ":");
    const char *name = place ? path_name(place) : "";
    name = fnmatch("Find*.cmake", name, 0) == 0 ? text_after(a, name, "Find", ".") : NULL;
    return name && packages_known(a, name) && !strcasestr(name, "cuda") ? name : NULL;
}

/* A project's own check says it in its own words, and may name a package that is known. */
static const char *named_in_complaint(arena *a, const char *complaint)
{
    static const char *const phrases[] = {
        "not found",      "not find",       "n't find",   "not be found",
        "unable to find", "required",       "requires",   "missing",
        "not installed",  "please install", "not locate", " or greater",
        " or newer",      " or later",      " or higher", "too old"};
    static const char *const everyday[] = {"cmake", "make",      "python", "git", "config",
                                           "z",     "benchmark", "cuda",   NULL};
    bool complains = fnmatch("?(* )no * found*", complaint, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        complains |= strcasestr(complaint, phrases[i]) != NULL;
    }
    text_list words = text_split(a, complains ? text_lower(a, complaint) : "", " \t:;,.!\"'`()");
    EACH(word, &words) {
        /* One that is there is only named as a means of the search. */
        bool is_means = text_equal(*word, "pkg-config") && path_find_program(a, *word, NULL);
        if (!is_means && !text_among(*word, everyday) && !strchr(*word, '/') &&
            packages_known(a, *word)) {
            return *word;
        }
    }
    return NULL;
}

const char *complaint_subject(arena *a, const char *complaint)
{
    const char *named = named_in_complaint(a, complaint);
    named = named ? named : left_unfound(a, complaint);
    named = named ? named : place_asked_for(a, complaint, false);
    return named ? named : sought_by_module(a, complaint);
}

const char *complaint_variable(arena *a, const char *complaint)
{
    /* CMake's own words name a file or a folder deep in the package. */
    return strstr(complaint, "CMAKE_PREFIX_PATH") || strstr(complaint, "set to NOTFOUND")
               ? NULL
               : place_asked_for(a, complaint, true);
}

/* The known package that a configure step has not found, by this line; or NULL. */
static const char *missed_in(arena *a, const char *line)
{
    const char *name = fnmatch("checking for +([! ])... @(no|none)", line, FNM_EXTMATCH) == 0
                           ? text_after(a, text_replace(a, line, "... ", " "), " for ", " ")
                           : text_after(a, line, "-- Could NOT find ", " :");
    name = name ? name : text_after(a, line, "package configuration file provided by \"", "\"");
    /* What only documents a project is not why it fails. */
    return name && packages_known(a, name) && strcasecmp(name, "doxygen") != 0 ? name : NULL;
}

static bool starts_a_word(const char *text, const char *name)
{
    for (const char *at = text; (at = strcasestr(at, name)); at++) {
        if (at == text || !isalnum((unsigned char)at[-1])) {
            return true;
        }
    }
    return false;
}

const char *complaint_done_without(arena *a, const char *complaint, const char *log_path)
{
    enum {
        SHORTEST_NAME = 3
    };
    const char *message = strstr(complaint, "undefined reference");
    message = message ? message : strstr(complaint, "Unknown CMake command");
    message = message ? message : strstr(complaint, " error");
    SCOPED_ARENA(reading);
    for (log_reader *log = log_open(reading, log_path); message && log_next(log);) {
        SCOPED_ARENA(scratch);
        const char *name = missed_in(scratch, text_trim(scratch, log->line));
        if (name && strlen(name) >= SHORTEST_NAME && starts_a_word(message, name)) {
            return text_copy(a, name);
        }
    }
    return NULL;
}

static bool says_any(const char *line, const char *const *phrases)
{
    while (*phrases && !strcasestr(line, *phrases)) {
        phrases++;
    }
    return *phrases;
}

text_list complaint_instead_of_cuda(arena *a, const char *log_path)
{
    static const char *const absence[] = {"not found", "not find", "n't find", "... no", NULL};
    static const char *const giving_up[] = {"disabl", "without", "not use", "skipping", NULL};
    text_list names = {0};
    const char *last = NULL;
    long last_at = 0;
    SCOPED_ARENA(reading);
    for (log_reader *log = log_open(reading, log_path); log_next(log);) {
        SCOPED_ARENA(scratch);
        const char *line = says_any(log->line, absence) ? text_trim(scratch, log->line) : "";
        const char *name = missed_in(scratch, line);
        name = name ? name : named_in_complaint(scratch, line);
        if (name) {
            last = text_lower(a, name);
            last_at = log->number;
        }
        bool turns_off = last && log->number - last_at < NEAR_LINES &&
                         says_any(log->line, giving_up) && strcasestr(log->line, "cuda");
        if (turns_off || (name && packages_are_nvidias(packages_known(scratch, name)))) {
            text_list_add_once(a, &names, last);
        }
    }
    return names;
}

text_list complaint_all_missed(arena *a, const char *log_path)
{
    text_list names = {0};
    SCOPED_ARENA(reading);
    for (log_reader *log = log_open(reading, log_path); log_next(log);) {
        SCOPED_ARENA(scratch);
        const char *name = missed_in(scratch, text_trim(scratch, log->line));
        if (name && !text_list_has(&names, name)) {
            text_list_add(a, &names, text_copy(a, name));
        }
    }
    return names;
}

const char *complaint_last_sought(arena *a, const char *log_end)
{
    const text_list lines = text_split(a, log_end ? log_end : "", "\n");
    const char *sought = NULL;
    size_t since = 0;
    EACH(line, &lines) {
        const char *name = missed_in(a, *line);
        if (name) {
            sought = name;
            since = 0;
        } else if (text_starts(*line, "configure: error") || text_starts(*line, "CMake Error")) {
            return since < NEAR_LINES ? sought : NULL;
        }
        since++;
    }
    return NULL;
}
