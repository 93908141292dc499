#include "job/unfinished.h"

#include <fnmatch.h>
#include <string.h>

#include "job/failure.h"
#include "job/lack.h"
#include "job/log.h"
#include "job/older.h"
#include "toolchain/packages.h"

enum {
    NOTE_LINES = 12 /* in which a compiler shows the declaration that a use does not fit */
};

/* NVIDIA's libraries lie below `targets`, and their version is the cell's. */
static bool error_leads_into_package(const workspace *w, long evidence_line)
{
    SCOPED_ARENA(a);
    const char *root = w->tools.packages.root;
    if (!root) {
        return false;
    }
    const char *headers = text_format(a, "%s/include/", root);
    bool leads = false;
    for (log_reader *log = log_open(a, w->order->log);
         log_next(log) && log->number <= evidence_line + NOTE_LINES;) {
        if (log->number > evidence_line && strstr(log->line, " error")) {
            break;
        }
        leads |= log->number >= evidence_line && text_starts(log->line, headers);
    }
    return leads;
}

static bool has_anothers_library(const matrix_build *build)
{
    EACH(package, &build->packages) {
        if (package_is_anothers_library(*package)) {
            return true;
        }
    }
    return false;
}

/* The shim has no record of a source that gcc was to compile and link in one call, or beside
 * which it took a flag of MSVC's for a file. */
static bool compiler_rejected_a_source(const result *r, const evidence *seen)
{
    return fnmatch("*[(:]+([0-9])?([)]): error*", r->evidence, FNM_EXTMATCH) == 0 ||
           fnmatch("*++: error: /+([!/]): linker input file not found*", r->evidence,
                   FNM_EXTMATCH) == 0 ||
           failure_rejected_source(seen);
}

static bool lacks_its_switch(const result *r, const evidence *seen)
{
    return fnmatch("*error: *__@(host|device|global)__*", r->evidence, FNM_EXTMATCH) == 0 &&
           !calls_find(&seen->calls, CALL_BEGUN, STEP_BUILD);
}

/* What else than the project may be at fault, or NULL. */
static const char *other_suspect(const result *r, const workspace *w, const evidence *seen,
                                 const char *missed)
{
    static const char file[] = "The matrix file may lack a setting, a package or a step.";
    static const char version[] = "The project may be written for another version of one of "
                                  "build.packages: name it there, as in \"NAME<2\".";
    const older_package *older = r->cause == CAUSE_SOURCE_ERROR || r->cause == CAUSE_LINK_ERROR
                                     ? older_for_complaint(&w->order->build.packages, r->evidence)
                                     : NULL;
    if (older) {
        return text_format(w->a,
                           "The project may be written for an older %s: put \"%s\" in its place "
                           "under build.packages.",
                           older->package, older->version);
    }
    switch (r->cause) {
    case CAUSE_MISSING_HEADER:
        return lack_is_strange_header(w, missed)
                   ? "The project does not have this header, so it may be another's: add the "
                     "package that has it to build.packages, or its folder to CPATH in build.env."
                   : NULL;
    case CAUSE_SOURCE_ERROR:
        /* nvcc says so of its command line. */
        if (!compiler_rejected_a_source(r, seen) || text_starts(r->evidence, "nvcc fatal")) {
            return file;
        }
        if (lacks_its_switch(r, seen)) {
            return "The build may lack the project's switch for CUDA, under build.args.";
        }
        return error_leads_into_package(w, r->line) ? version : NULL;
    case CAUSE_LINK_ERROR:
        if (strstr(r->evidence, "cannot find -l")) {
            return file;
        }
        return strstr(r->evidence, "undefined reference") && has_anothers_library(&w->order->build)
                   ? version
                   : NULL;
    case CAUSE_UNKNOWN:
        return compiler_rejected_a_source(r, seen) ? NULL : file;
    case CAUSE_TOOLKIT_NOT_FOUND:
    case CAUSE_LIBRARY_NOT_FOUND:
        return r->advice ? r->advice : file;
    default:
        return NULL;
    }
}

void unfinished_excuse(result *r, const workspace *w, const evidence *seen, const char *missed)
{
    const char *suspect = w->order->build.draft && r->verdict == VERDICT_FAIL
                              ? other_suspect(r, w, seen, missed)
                              : NULL;
    if (suspect) {
        r->verdict = VERDICT_ERROR;
        r->advice = text_format(
            w->a, "%s If the project is at fault, take out build.draft, and this gives `fail`.",
            suspect);
    }
}
