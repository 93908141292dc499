#include "shim/optimiser.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/process.h"
#include "shim/cache.h"
#include "shim/places.h"

/* To find the key runs the front end once more. That pays where the whole of cicc takes so many
 * times as long as its front end, and these seconds more. */
#define PAYING_RATIO 2.5
#define PAYING_S 0.2

static const char *value_of(const shim *s, const char *option)
{
    long at = text_list_find(&s->words, option);
    return at >= 0 && (size_t)at + 1 < s->words.count ? s->words.items[at + 1] : NULL;
}

/* How long cicc took over a source, the last time. */
typedef struct {
    const char *key;
    double front_s, whole_s;
} pace;

static const char *seconds_path(const shim *s)
{
    const char *module = value_of(s, "--module_id_file_name");
    return module ? text_format(s->a, "%s.seconds", module) : NULL;
}

void optimiser_note_front_end(const shim *s, double seconds)
{
    const char *text = text_format(s->a, "%.3f", seconds);
    error ignored;
    if (seconds_path(s)) {
        file_write(seconds_path(s), text, strlen(text), &ignored);
    }
}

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

static bool write_without_places(const shim *s, const char *to, const char *from)
{
    SCOPED_ARENA(a);
    error ignored;
    size_t size = 0;
    bool wants_places = text_list_has_like(&s->words, "-@([gG]|*line?(-)info*|*debug*|*show-src*)");
    const char *text = wants_places ? NULL : file_read(a, &size, from, &ignored);
    const buffer moved = text && strlen(text) == size
                             ? places_remove(a, text, shim_path(s, WORK_SOURCE))
                             : (buffer){0};
    return moved.data && file_write(to, moved.data, moved.size, &ignored);
}

typedef struct {
    const char *ptx, *input, *module; /* as the words name them */
    const char *middle;               /* for what the front end hands on */
    const char *passing_id;           /* of the module, where it has a process's in it; or NULL */
    const char *front_said, *whole_said;
} halves;

/* It writes all that cicc does but the PTX. */
static bool run_front_end(shim *s, const char *program, const halves *h, const char *input,
                          const char *module)
{
    text_list words = {0};
    EACH(word, &s->words) {
        text_list_add(s->a, &words,
                      *word == h->input    ? input
                      : *word == h->module ? module
                      : *word == h->ptx    ? h->middle
                                           : *word);
    }
    text_list_add(s->a, &words, "-lto");
    return shim_run_held(s, program, &words, 0) == 0 && s->held;
}

static bool file_has(const shim *s, const char *path, const char *part)
{
    error unreadable;
    const char *text = path ? file_read(s->a, NULL, path, &unreadable) : NULL;
    return !text || strstr(text, part);
}

/* A source that defines no external name gets a module id that is new each time. */
static bool write_lasting_id(const shim *s, halves *h, const char *to)
{
    error ignored;
    const char *id = file_read(s->a, NULL, h->module, &ignored);
    h->passing_id = id && fnmatch("*_+([0-9a-f])_+([0-9])", id, FNM_EXTMATCH) == 0 ? id : NULL;
    return h->passing_id && file_write(to, "_" NOWHERE, strlen("_" NOWHERE), &ignored);
}

/* Adds the key to `back`. `*altered` tells whether the front end was given other files than cicc's.
 */
static bool find_key(piece *back, bool *altered, shim *s, halves *h)
{
    const char *input = text_format(s->a, "%s.ii", h->ptx);
    const char *module = text_format(s->a, "%s.module_id", h->ptx);
    bool placeless = write_without_places(s, input, h->input);
    bool lasting = write_lasting_id(s, h, module);
    bool found = run_front_end(s, back->program, h, placeless ? input : h->input,
                               lasting ? module : h->module) &&
                 piece_add_input(s, back, h->middle);
    unlink(input);
    unlink(module);
    *altered = placeless || lasting;
    h->front_said = s->held;
    return found;
}

static size_t count_warnings(const char *said)
{
    size_t count = 0;
    for (; (said = strcasestr(said, "warning")); said++) {
        count++;
    }
    return count;
}

/* What the optimiser says has places in it, so its PTX is kept only where it said nothing. */
static int run_whole(shim *s, piece *work)
{
    halves *h = work->context;
    int code = shim_run_held(s, work->program, &work->words, 0);
    h->whole_said = s->held;
    work->unfit = !s->held || !*s->held != !*h->front_said ||
                  count_warnings(s->held) != count_warnings(h->front_said) ||
                  (h->passing_id && file_has(s, h->ptx, h->passing_id));
    s->held = s->held ? "" : NULL;
    return code;
}

static int run_in_halves(shim *s, const piece *whole, halves *h, pace *known)
{
    arena *a = s->a;
    piece back = {.program = whole->program,
                  .words = s->words,
                  .reads = whole->reads,
                  .run = run_whole,
                  .context = h};
    text_list_add_all(a, &back.facts, "optimiser", cache_toolkit_key(s), NULL);
    EACH(word, &s->words) {
        text_list_add_all(a, &back.facts, text_starts(*word, "--gnu_version") ? NULL : *word, NULL);
    }
    text_list_add(a, &back.outputs, h->ptx);
    bool altered = false;
    double began = process_children_cpu_s();
    if (!find_key(&back, &altered, s, h)) {
        return shim_run_held(s, whole->program, &s->words, 0);
    }
    known->front_s = process_children_cpu_s() - began;
    int code = piece_do(s, &back);
    known->whole_s = code == 0 ? back.seconds : known->whole_s;
    keep_pace(s, known);
    s->held = back.recalled ? h->front_said : h->whole_said;
    if (back.recalled && altered &&
        (*h->front_said || file_has(s, value_of(s, "--stub_file_name"), NOWHERE))) {
        shim_take_slot(s);
        return run_front_end(s, whole->program, h, h->input, h->module)
                   ? 0
                   : shim_run_held(s, whole->program, &s->words, 0);
    }
    return code;
}

/* A source that is new shows by taking long that it pays. */
int optimiser_run(shim *s, piece *work)
{
    const char *path = value_of(s, "--orig_src_path_name");
    halves h = {.ptx = value_of(s, "-o"), .module = value_of(s, "--module_id_file_name")};
    EACH(word, &s->words) {
        h.input = text_ends(*word, ".cpp1.ii") ? *word : h.input;
    }
    if (!h.ptx || !text_ends(h.ptx, ".ptx") || !h.input || !path || !h.module ||
        text_list_has(&s->words, "--gen_module_id_file") ||
        text_list_has_like(&s->words, "-*@(lto|optix|split)*")) {
        return shim_run_held(s, work->program, &s->words, 0);
    }
    pace known = recall_pace(s, path);
    if (known.front_s == 0 || known.whole_s < paying_from(&known)) {
        int code =
            shim_run_held(s, work->program, &s->words, known.front_s > 0 ? paying_from(&known) : 0);
        if (code != SHIM_OUT_OF_PATIENCE) {
            return code;
        }
        known.whole_s = 2 * paying_from(&known);
        keep_pace(s, &known);
    }
    h.middle = text_format(s->a, "%s.ltoir", h.ptx);
    int code = run_in_halves(s, work, &h, &known);
    unlink(h.middle);
    return code;
}
