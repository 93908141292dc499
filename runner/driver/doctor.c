#include "driver/doctor.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/machine.h"
#include "container/engine.h"
#include "job/sandbox_trial.h"
#include "toolchain/installed.h"
#include "toolchain/toolchain.h"

#define DETAIL_INDENT "                   "

enum {
    LITTLE_SPACE_GB = 5
};

static void note(examination *e, const char *name, bool fine, const char *detail)
{
    LIST_ADD(e->a, e, (machine_check){name, fine, detail});
}

static void check_compilers(examination *e, const char *kind, const toolchain_list *installed,
                            const char *otherwise)
{
    const toolchain_list own = toolchain_on_machine(e->a, kind);
    const toolchain_list *const sources[] = {&own, installed};
    text_list versions = {0};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        for (size_t j = 0; j < sources[i]->count; j++) {
            const toolchain *found = &sources[i]->items[j];
            if (text_equal(found->kind, kind)) {
                text_list_add_once(
                    e->a, &versions,
                    found->program ? found->version
                                   : text_format(e->a, "%s is damaged", path_name(found->root)));
            }
        }
    }
    text_list_sort(&versions);
    bool installable = conda_program(e->a);
    note(e, kind, versions.count > 0 || installable,
         versions.count > 0 ? text_list_join(e->a, &versions, ", ")
         : installable      ? "none yet; a sweep installs what it needs"
                            : otherwise);
}

static void check_programs(examination *e)
{
    static const struct {
        const char *name, *programs, *without;
    } wanted[] = {
        {"conda", "micromamba mamba conda",
         "put micromamba on PATH to have other gcc, CUDA and torch versions installed"},
        {"uv", "uv", "only pip's torch and build.pip need it, and conda can bring it"},
        {"cmake", "cmake", "the cmake recipe needs it"},
        {"make", "make", "the make and cmake recipes need it"},
        {"git", "git", "only projects that call git while they build need it"},
        {"slurm", "sbatch", "only `run --executor slurm` needs Slurm's commands"},
    };
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        text_list names = text_split(e->a, wanted[i].programs, " ");
        const char *path = NULL;
        for (size_t j = 0; j < names.count && !path; j++) {
            path = path_find_program(e->a, names.items[j], NULL);
        }
        note(e, wanted[i].name, path,
             path ? path : text_format(e->a, "not found; %s", wanted[i].without));
    }
    error why;
    const char *sandbox = sandbox_find(e->a, &why);
    note(e, "sandbox", sandbox,
         sandbox ? sandbox
                 : text_format(e->a, "%s; run, bisect and check stop without it%s", why.text,
                               text_replace(e->a, sandbox_remedies, "\n", "\n" DETAIL_INDENT)));
}

static void check_engine(examination *e)
{
    error why;
    const char *engine = engine_find(e->a, &why);
    note(e, "containers", engine,
         engine ? engine : text_format(e->a, "%s; only toolchains in an image need one", why.text));
}

static void check_folder(examination *e, const char *name, const char *folder)
{
    const char *existing = folder;
    while (!path_exists(existing) && existing[1]) {
        existing = path_parent(e->a, existing);
    }
    struct statvfs disk = {0};
    bool writable = access(existing, W_OK) == 0 && statvfs(existing, &disk) == 0;
    double free_gb = (double)disk.f_bavail * (double)disk.f_frsize / 1e9;
    note(e, name, writable && free_gb >= LITTLE_SPACE_GB,
         writable ? text_format(e->a, "%s, %.0f GB free", folder, free_gb)
                  : text_format(e->a, "%s cannot be written", folder));
}

examination doctor_examine(arena *a, const char *state)
{
    examination e = {.a = a};
    const toolchain_list installed = toolchain_installed(a);
    check_compilers(&e, "gcc", &installed, "none; install g++");
    check_compilers(&e, "cuda", &installed,
                    "none; install a CUDA toolkit, or put micromamba on PATH");
    check_programs(&e);
    check_engine(&e);
    check_folder(&e, "state", state);
    check_folder(&e, "toolchains", installed_folder(a));
    const machine usable = machine_measure();
    note(&e, "machine", true,
         text_format(a, "%ld cores, %.1f GB of memory available", usable.cores,
                     (double)usable.memory_kb / 1e6));
    return e;
}
