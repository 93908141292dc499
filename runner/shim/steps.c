#include "shim/steps.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "shim/cache.h"
#include "shim/optimiser.h"
#include "shim/spelling.h"

static const char *real_step(const shim *s, const char *name)
{
    const char *cicc = getenv(STEPS_CICC_VARIABLE);
    shim_leave_folder(s, "PATH", WORK_STEPS "/tools");
    /* NVIDIA's ptxas would load this gcc's libgcc_s, and so do other work for each gcc. */
    shim_leave_folder(s, "LD_LIBRARY_PATH", WORK_RUNTIME);
    return cicc && text_equal(name, "cicc") ? path_join(s->a, cicc, name)
                                            : path_find_program(s->a, name, NULL);
}

/* nvcc's own files are the step's inputs where they exist, and else its outputs. No other word may
 * name a file that an untraced build could change. */
static bool understand(piece *out, const shim *s, const char *program)
{
    arena *a = s->a;
    *out = (piece){.program = program, .words = s->words};
    text_list_add(a, &out->reads, program);
    text_list_add_all(a, &out->facts, path_name(program), cache_toolkit_key(s), NULL);
    text_list_extend(a, &out->facts, &s->words);
    for (size_t i = 0; i < s->words.count; i++) {
        const char *word = s->words.items[i];
        struct stat info;
        if (i > 0 && text_starts(s->words.items[i - 1], "--orig_src_")) {
            continue;
        }
        if (fnmatch("/*/" NVCC_TEMPORARY "*", word, 0) != 0) {
            if (!s->traced && fnmatch("*@(/|src|optf|options-file)*", word, FNM_EXTMATCH) == 0) {
                return false;
            }
        } else if (stat(word, &info) != 0 || info.st_size == 0) {
            text_list_add(a, &out->outputs, word);
        } else if (!piece_add_input(s, out, word)) {
            return false;
        }
    }
    return out->inputs.count > 0 && out->outputs.count > 0;
}

static int play(shim *s, const char *name, piece *work, int (*run)(shim *s, piece *work))
{
    const char *program = real_step(s, name);
    if (!program || !piece_can_share(s) || !understand(work, s, program)) {
        shim_take_slot(s);
        return shim_run(s, program ? program : name, &s->words);
    }
    work->run = run;
    return shim_release(s, piece_do(s, work));
}

int shim_cudafe(shim *s)
{
    piece work = {0};
    int code = play(s, "cudafe++", &work, NULL);
    if (code == 0 && work.seconds > 0) {
        optimiser_note_front_end(s, work.seconds);
    }
    return code;
}

int shim_ptxas(shim *s)
{
    return play(s, "ptxas", &(piece){0}, NULL);
}

int shim_cicc(shim *s)
{
    return play(s, "cicc", &(piece){0}, optimiser_run);
}
