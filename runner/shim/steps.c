#include "shim/steps.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/process.h"
#include "shim/cache.h"
#include "shim/spelling.h"

#define SOURCE_OPTION "--orig_src_path_name"

/* To find cicc's key runs its front end a second time. That pays where the whole of it takes so
 * many times as long as the front end, and these seconds more. */
#define PAYING_RATIO 3.0
#define PAYING_S 0.3

static const char *real_step(const shim *s, const char *name)
{
    const char *cicc = getenv(STEPS_CICC_VARIABLE);
    shim_leave_folder(s, "PATH", WORK_STEPS "/tools");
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

static const char *value_of(const text_list *words, const char *option)
{
    long at = text_list_find(words, option);
    return at >= 0 && (size_t)at + 1 < words->count ? words->items[at + 1] : NULL;
}

/* Where cudafe++ leaves the seconds that it took, for the cicc of the same call. */
static const char *seconds_path(const shim *s)
{
    const char *module = value_of(&s->words, "--module_id_file_name");
    return module ? text_format(s->a, "%s.seconds", module) : NULL;
}

int shim_cudafe(shim *s)
{
    piece work = {0};
    int code = play(s, "cudafe++", &work, NULL);
    const char *seconds = text_format(s->a, "%.3f", work.seconds);
    error ignored;
    if (code == 0 && work.seconds > 0 && seconds_path(s)) {
        file_write(seconds_path(s), seconds, strlen(seconds), &ignored);
    }
    return code;
}

int shim_ptxas(shim *s)
{
    return play(s, "ptxas", &(piece){0}, NULL);
}

/* cicc's front end reads each gcc's headers, and all the host code. What it hands to the optimiser
 * has neither, and with -lto it stops there. */

/* How long cicc took over a source, the last time. */
typedef struct {
    const char *key;
    double front_s, whole_s;
} pace;

static pace recall_pace(const shim *s, const char *path)
{
    arena *a = s->a;
    pace known = {digest_text(a, text_format(a, "pace %s %s", cache_toolkit_key(s), path)), 0, 0};
    char *text = (char *)memo_read_text(a, s->setup.cache, known.key);
    error absent;
    text = text ? text : file_read(a, NULL, seconds_path(s), &absent);
    if (text) {
        known.front_s = strtod(text, &text);
        known.whole_s = strtod(text, NULL);
    }
    return known;
}

static void keep_pace(const shim *s, const pace *known)
{
    memo_write_text(s->setup.cache, known->key,
                    text_format(s->a, "%.3f %.3f", known->front_s, known->whole_s));
}

static double paying_from(const pace *known)
{
    return PAYING_RATIO * known->front_s + PAYING_S;
}

/* The whole of cicc, without what its front end has said already. */
static int optimise(shim *s, piece *work)
{
    const char *front = work->context;
    int code = shim_run_held(s, work->program, &work->words, 0);
    work->unfit = !s->held || !text_starts(s->held, front);
    s->held = work->unfit ? s->held : s->held + strlen(front);
    return code;
}

static int run_in_halves(shim *s, const piece *whole, pace *known)
{
    arena *a = s->a;
    const char *ptx = value_of(&s->words, "-o");
    const char *middle = text_format(a, "%s.ltoir", ptx);
    piece back = {
        .program = whole->program, .words = s->words, .reads = whole->reads, .run = optimise};
    text_list front = {0};
    text_list_add_all(a, &back.facts, "optimiser", cache_toolkit_key(s), NULL);
    EACH(word, &s->words) {
        text_list_add(a, &front, *word == ptx ? middle : *word);
        text_list_add_all(a, &back.facts, text_starts(*word, "--gnu_version") ? NULL : *word, NULL);
    }
    text_list_add(a, &front, "-lto");
    text_list_add(a, &back.outputs, ptx);
    double began = process_clock();
    bool halved = shim_run_held(s, whole->program, &front, 0) == 0 && s->held &&
                  piece_add_input(s, &back, middle);
    unlink(middle);
    if (!halved) {
        return shim_run_held(s, whole->program, &s->words, 0);
    }
    known->front_s = process_clock() - began;
    const char *front_said = s->held;
    back.context = (void *)front_said;
    int code = piece_do(s, &back);
    if (s->held && !back.unfit) {
        s->said = s->held = text_format(a, "%s%s", front_said, s->held);
    }
    known->whole_s = back.seconds;
    keep_pace(s, known);
    return code;
}

/* A source that is new shows by taking long that it pays. */
static int run_cicc(shim *s, piece *work)
{
    const char *ptx = value_of(&s->words, "-o");
    const char *path = value_of(&s->words, SOURCE_OPTION);
    bool plain = ptx && text_ends(ptx, ".ptx") && path && seconds_path(s);
    EACH(word, &s->words) {
        plain &= fnmatch("-*@(lto|optix|split)*", *word, FNM_EXTMATCH) != 0;
    }
    pace known = plain ? recall_pace(s, path) : (pace){0};
    if (known.front_s == 0 || known.whole_s < paying_from(&known)) {
        int code =
            shim_run_held(s, work->program, &s->words, known.front_s > 0 ? paying_from(&known) : 0);
        if (code != SHIM_OUT_OF_PATIENCE) {
            return code;
        }
        known.whole_s = 2 * paying_from(&known);
        keep_pace(s, &known);
    }
    return run_in_halves(s, work, &known);
}

int shim_cicc(shim *s)
{
    return play(s, "cicc", &(piece){0}, run_cicc);
}
