#include "base/layout.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

#define WORK_ENDING ".cusweep-work"
#define HEX_8 LAYOUT_HEX_4 LAYOUT_HEX_4
#define VERSION "@(latest|nightly|+([0-9.]))?(+cu+([0-9]))"
#define FAMILY "@(gcc|clang)" VERSION "-cuda" VERSION
#define CELL FAMILY "-@(sm|compute)_*"

bool layout_matches(const char *path, const char *pattern)
{
    return fnmatch(pattern, path, FNM_EXTMATCH | FNM_PATHNAME) == 0;
}

const char *layout_work(arena *a, const char *state, const char *name)
{
    return text_format(a, "%s/work/%s" WORK_ENDING, state, name);
}

void layout_clear_work(const char *state)
{
    SCOPED_ARENA(a);
    const char *work = path_join(a, state, "work");
    text_list names = folder_list(a, work);
    for (size_t i = 0; i < names.count; i++) {
        error ignored;
        if (text_ends(names.items[i], WORK_ENDING)) {
            folder_remove(path_join(a, work, names.items[i]), &ignored);
        }
    }
    /* It fails for as long as the folder holds anything. */
    rmdir(work);
}

bool layout_is_log(const char *name)
{
    static const char *const tasks[] = {
        CELL,
        "probe-" FAMILY "?(-*|[~_]" LAYOUT_NUMBER ")",
        "@(gcc|clang|cuda|torch|packages)?(" VERSION ")?(-cuda" VERSION ")?([~_]" LAYOUT_NUMBER ")",
        "check-gpu-" LAYOUT_NUMBER,
        FAMILY "?(-*)-" LAYOUT_NUMBER "-targets*", /* a group, which old runs have */
    };
    /* An imported log has a digest in front. */
    name += layout_matches(name, HEX_8 "[0-9a-f][0-9a-f]-*") ? strcspn(name, "-") + 1 : 0;
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        if (layout_matches(name, tasks[i])) {
            return true;
        }
    }
    return false;
}

/* A draft, or the log of one start of a task on Slurm, goes by the file that it is to become. */
static const char *final_name(arena *a, const char *path)
{
    static const char *const endings[] = {".+([0-9a-f]).tmp", "." LAYOUT_SLURM_ARRAY
                                                              "." LAYOUT_NUMBER "." LAYOUT_NUMBER};
    for (const char *dot = strchr(path, '.'); dot; dot = strchr(dot + 1, '.')) {
        for (size_t i = 0; i < COUNT_OF(endings); i++) {
            if (layout_matches(dot, endings[i])) {
                return text_slice(a, path, (size_t)(dot - path));
            }
        }
    }
    return path;
}

bool layout_is_ours(const char *path)
{
    SCOPED_ARENA(a);
    static const char *const places[] = {
        "work/*" WORK_ENDING,
        "cache/" HEX_8 HEX_8,
        "mirrors/*-" HEX_8 HEX_8 ".git?(.removed)",
        "@(logs|artifacts)/" LAYOUT_NUMBER,
        "artifacts/kept",
        "artifacts/kept/" HEX_8 HEX_8 "+([0-9a-f])",
        "logs/" LAYOUT_NUMBER "/run.json",
        "artifacts/" LAYOUT_NUMBER "/" CELL ".pack",
    };
    path = final_name(a, path);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (layout_matches(path, places[i])) {
            return true;
        }
    }
    const char *name = path_name(path);
    return layout_matches(path, "logs/" LAYOUT_NUMBER "/*.log") &&
           layout_is_log(text_slice(a, name, strlen(name) - strlen(".log")));
}
