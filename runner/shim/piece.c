#include "shim/piece.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/process.h"
#include "sandbox/secrets.h"
#include "shim/footprint.h"
#include "shim/spelling.h"
#include "toolchain/fingerprint.h"
#include "toolchain/installed.h"

/* A piece tells the one around it, in a file beside that of its calls, which paths it has used; or
 * this, if it has met a secret or could not be watched. */
#define USES_ENDING ".uses"
#define SPOILT "!"

/* A memo has these parts, and then the name and the content of each file. One that has a single
 * part says that the piece depends on its targets. */
enum {
    PART_FOOTPRINT,
    PART_SAID,
    PART_CALLS,
    PART_SECONDS,
    PART_FILES
};

typedef struct {
    shim *s;
    piece *work;
    call_spelling names;
    const char *for_all, *for_targets; /* its keys; the second may be NULL */
    bool by_targets;                   /* it is known to need the second */
} doing;

bool piece_can_share(const shim *s)
{
    /* The cache's own files must not be what meets that limit. */
    struct rlimit largest;
    return s->setup.cache_key && !getenv(SHIM_ALONE_VARIABLE) &&
           getrlimit(RLIMIT_FSIZE, &largest) == 0 && largest.rlim_cur == RLIM_INFINITY;
}

bool piece_add_input(const shim *s, piece *work, const char *path)
{
    error unreadable;
    memo_part content = {0};
    content.data = file_read(s->a, &content.size, path, &unreadable);
    if (content.data) {
        LIST_ADD(s->a, &work->inputs, content);
    }
    return content.data;
}

bool piece_names_targets(const char *word)
{
    return text_starts(word, "-D__CUDA_ARCH__=") || text_starts(word, "-D__CUDA_ARCH_LIST__=");
}

/* To ask whether it is defined gives the same answer for every target, as does a line for NVRTC. */
static bool asks_for_value(memo_part text, const char *name)
{
    static const char idle[] =
        "@(#*( )@(ifdef+( )|ifndef+( )|endif*|else*)|*[ !(&|]defined*( )?([(])*( )|"
        "#if defined[(]__CUDACC_RTC__[)] && [(])";
    SCOPED_ARENA(a);
    const char *end = text.data + text.size;
    for (const char *at = text.data; (at = memmem(at, (size_t)(end - at), name, strlen(name)));
         at++) {
        const char *line = memrchr(text.data, '\n', (size_t)(at - text.data));
        line = line ? line + 1 : text.data;
        if (fnmatch(idle, text_slice(a, line, (size_t)(at - line)), FNM_EXTMATCH) != 0) {
            return true;
        }
    }
    return false;
}

static bool asks_for_targets(const piece *work, memo_part text)
{
    SCOPED_ARENA(a);
    EACH(word, &work->targets) {
        if (asks_for_value(text, text_after(a, *word, "-D", "="))) {
            return true;
        }
    }
    return false;
}

static memo_part blanked(const doing *d, const char *text)
{
    memo_part copy = {text_copy(d->s->a, text), strlen(text)};
    spelling_blank(&d->names, copy);
    return copy;
}

static void make_keys(doing *d)
{
    arena *a = d->s->a;
    const piece *work = d->work;
    spelling_learn_process(&d->names, a, text_list_join(a, &work->words, " "));
    buffer facts = {0};
    EACH(fact, &work->facts) {
        buffer_print(a, &facts, "%zu %s\n", strlen(*fact), blanked(d, *fact).data);
    }
    for (size_t i = 0; !d->s->setup.own_host && i < work->inputs.count; i++) {
        spelling_learn_targets(&d->names, a, work->inputs.items[i]);
    }
    /* A macro on the command line may ask too. */
    const memo_part line = {text_copy(a, buffer_text(&facts)), facts.size};
    bool asks = !d->s->traced || d->s->setup.own_host || asks_for_targets(work, line);
    EACH(input, &work->inputs) {
        spelling_blank(&d->names, *input);
        buffer_print(a, &facts, "%s\n", digest_bytes(a, input->data, input->size));
        asks = asks || asks_for_targets(work, *input);
    }
    d->for_all = digest_bytes(a, facts.data, facts.size);
    if (work->targets.count > 0) {
        d->for_targets = digest_text(
            a, text_format(a, "%s %s", d->for_all, text_list_join(a, &work->targets, " ")));
        d->by_targets = asks;
    }
}

static const char *key_of(const doing *d)
{
    return d->by_targets ? d->for_targets : d->for_all;
}

static const char *uses_path(arena *a, const char *calls)
{
    return text_format(a, "%s" USES_ENDING, calls);
}

static void tell_outer(shim *s, const text_list *uses)
{
    const char *outer = getenv(SHIM_CALLS_VARIABLE);
    error ignored;
    if (outer && uses->count > 0 &&
        !calls_append_lines(uses_path(s->a, outer),
                            text_format(s->a, "%s\n", text_list_join(s->a, uses, "\n")),
                            &ignored)) {
        s->unrecorded = true;
    }
}

static bool outer_is_spoilt(const shim *s)
{
    const char *outer = getenv(SHIM_CALLS_VARIABLE);
    error none;
    const char *told = outer ? file_read(s->a, NULL, uses_path(s->a, outer), &none) : NULL;
    return told && (text_starts(told, SPOILT) || strstr(told, "\n" SPOILT));
}

static void count(const doing *d, const char *line)
{
    error ignored;
    if (d->work->is_call) {
        calls_append_lines(shim_path(d->s, WORK_CACHE_LOG), line, &ignored);
    }
}

static bool restore_files(const doing *d, const memo *kept)
{
    for (size_t i = PART_FILES; i + 1 < kept->count; i += 2) {
        const memo_part *name = &kept->items[i];
        error ignored;
        spelling_fill(&d->names, name[0]);
        spelling_fill(&d->names, name[1]);
        /* An output that the words name may be another than the one that was kept. */
        size_t number = (i - PART_FILES) / 2;
        const char *path =
            number < d->work->outputs.count ? d->work->outputs.items[number] : name->data;
        if (*name->data && !file_write(path, name[1].data, name[1].size, &ignored)) {
            return false;
        }
    }
    return true;
}

static bool recall(doing *d)
{
    shim *s = d->s;
    memo kept = memo_read(s->a, s->setup.cache, key_of(d));
    if (kept.count == 1 && d->for_targets && !d->by_targets) {
        d->by_targets = true;
        return recall(d);
    }
    text_list uses = {0};
    if (kept.count < PART_FILES ||
        (s->setup.own_host && strstr(kept.items[PART_CALLS].data, "\"" CALL_SHARED "\"")) ||
        !footprint_holds(&uses, s, kept.items[PART_FOOTPRINT].data) || !restore_files(d, &kept)) {
        return false;
    }
    spelling_fill(&d->names, kept.items[PART_SAID]);
    s->said = s->held = kept.items[PART_SAID].data;
    shim_record_again(s, kept.items[PART_CALLS].data);
    tell_outer(s, &uses);
    d->work->recalled = true;
    d->work->seconds = strtod(kept.items[PART_SECONDS].data, NULL);
    count(d, "hit\n");
    return true;
}

/* What the files that it has read mean for keeping it. False where they forbid that. */
static bool weigh_reads(doing *d, bool *spoilt, const text_list *inputs)
{
    const shim *s = d->s;
    bool timeless = true;
    EACH(use, inputs) {
        SCOPED_ARENA(a);
        const char *path = *use + 1;
        bool own = footprint_is_the_builds(s, path);
        bool searching = d->for_targets && !d->by_targets;
        struct stat info;
        error unreadable;
        memo_part text = {0};
        if (**use == FOOTPRINT_READ && (own || searching || secrets_are_about()) &&
            stat(path, &info) == 0 && S_ISREG(info.st_mode) &&
            (own || !((info.st_mode & S_IXUSR) && info.st_size > 1 << 20))) {
            text.data = file_read(a, &text.size, path, &unreadable);
        }
        if (text.data && !text_starts(text.data, "\177ELF")) {
            *spoilt |= secrets_in_compile(text.data, text.size);
            d->by_targets |= searching && asks_for_targets(d->work, text);
            timeless &= !own || !(strstr(text.data, "__TIME") || strstr(text.data, "__DATE__"));
        }
    }
    return timeless;
}

/* An output that was not made has an empty name. */
static bool add_files(memo *kept, const doing *d, const text_list *written)
{
    arena *a = d->s->a;
    text_list paths = {0};
    text_list_extend(a, &paths, &d->work->outputs);
    text_list named = {0};
    EACH(output, &d->work->outputs) {
        text_list_add(a, &named, path_absolute(a, NULL, *output));
    }
    EACH(path, written) {
        text_list_add_all(
            a, &paths, text_list_has(&named, path_absolute(a, NULL, *path)) ? NULL : *path, NULL);
    }
    EACH(path, &paths) {
        error err;
        memo_part content = {0};
        content.data = file_read(a, &content.size, *path, &err);
        if (!content.data && path_exists(*path)) {
            return false;
        }
        LIST_ADD(a, kept, blanked(d, content.data ? *path : ""));
        content = content.data ? content : blanked(d, "");
        spelling_blank(&d->names, content);
        LIST_ADD(a, kept, content);
    }
    return true;
}

static bool holds_a_secret(const memo *parts)
{
    EACH(part, parts) {
        if (secrets_in_compile(part->data, part->size)) {
            return true;
        }
    }
    return false;
}

/* A whole call has all of the cell's fingerprints in its key. */
static text_list less_pinned(const shim *s, const text_list *inputs)
{
    SCOPED_ARENA(a);
    const text_map *pinned = fingerprint_pinned_files(a, &s->setup.tools);
    text_list rest = {0};
    EACH(use, inputs) {
        text_list_add_all(s->a, &rest, contents_are_as_listed(pinned, *use + 1) ? NULL : *use,
                          NULL);
    }
    return rest;
}

/* False where the piece around it must not be kept either. */
static bool keep(doing *d, const footprint_watch *watch, const text_list *uses, const char *calls)
{
    shim *s = d->s;
    arena *a = s->a;
    const piece *work = d->work;
    text_list written = {0};
    const text_list inputs = footprint_inputs(&written, s, uses);
    const char *line = text_list_join(a, &work->words, " ");
    bool spoilt = text_list_has(uses, SPOILT) || outer_is_spoilt(s) ||
                  secrets_in_compile(line, strlen(line)) || holds_a_secret(&work->inputs);
    bool was_by_targets = d->by_targets;
    bool timeless = weigh_reads(d, &spoilt, &inputs);
    if (spoilt) {
        return false;
    }
    if (d->by_targets && !was_by_targets) {
        memo_write_text(s->setup.cache, d->for_all, "");
    }
    if (!timeless || work->unfit || !s->held || (d->by_targets && work->only_for_all)) {
        return true;
    }
    const text_list watched = work->is_call ? less_pinned(s, &inputs) : inputs;
    const char *footprint = footprint_describe(s, &watched, watch);
    memo kept = {0};
    memo_add_text(a, &kept, footprint ? footprint : "");
    LIST_ADD(a, &kept, blanked(d, s->held));
    memo_add_text(a, &kept, calls);
    memo_add_text(a, &kept, text_format(a, "%.3f", work->seconds));
    if (!footprint || !add_files(&kept, d, &written) || holds_a_secret(&kept)) {
        return false;
    }
    memo_write(s->setup.cache, key_of(d), &kept);
    return true;
}

static int run(shim *s, piece *work)
{
    double began = process_children_cpu_s();
    int code = work->run ? work->run(s, work) : shim_run_held(s, work->program, &work->words, 0);
    work->seconds = process_children_cpu_s() - began;
    return code;
}

static const char *take_file(arena *a, const char *path)
{
    error none;
    const char *text = file_read(a, NULL, path, &none);
    unlink(path);
    return text ? text : "";
}

/* On a hit nothing runs, so what the shims within it have recorded is kept with it. */
static int produce(doing *d)
{
    shim *s = d->s;
    arena *a = s->a;
    const char *outer = text_copy(a, getenv(SHIM_CALLS_VARIABLE));
    const char *inner = shim_scratch(s, text_format(a, "-%d.jsonl", s->depth));
    unlink(inner);
    unlink(uses_path(a, inner));
    setenv(SHIM_CALLS_VARIABLE, inner, 1);
    const footprint_watch watch = footprint_begin(s);
    s->depth++;
    int code = run(s, d->work);
    s->depth--;
    text_list uses = text_split(a, take_file(a, uses_path(a, inner)), "\n");
    bool whole = footprint_end(&uses, s, &watch);
    (void)(outer ? setenv(SHIM_CALLS_VARIABLE, outer, 1) : unsetenv(SHIM_CALLS_VARIABLE));
    const char *calls = take_file(a, inner);
    if (code != 0 && d->work->in_steps) {
        return code; /* it is to be confirmed, and then records its own */
    }
    shim_record_again(s, calls);
    for (size_t i = 0; !s->traced && i < d->work->reads.count; i++) {
        text_list_add(a, &uses,
                      text_format(a, "%c%s", FOOTPRINT_READ,
                                  path_absolute(a, NULL, d->work->reads.items[i])));
    }
    if (code == 0 && !(whole && !s->unrecorded && keep(d, &watch, &uses, calls))) {
        text_list_add(a, &uses, SPOILT);
    }
    tell_outer(s, &uses);
    count(d, code == 0 ? "miss\n" : "");
    return code;
}

int piece_do(shim *s, piece *work)
{
    doing d = {.s = s, .work = work};
    make_keys(&d);
    if (recall(&d)) {
        return 0;
    }
    if (work->in_steps) {
        return produce(&d);
    }
    if (d.by_targets && work->only_for_all) {
        shim_take_slot(s);
        return run(s, work);
    }
    SCOPED_ARENA(turn);
    shim_take_turn(s, turn, key_of(&d));
    if (recall(&d)) {
        return 0;
    }
    shim_take_slot(s);
    return produce(&d);
}

void piece_count(long *hits, long *misses, const char *log)
{
    SCOPED_ARENA(a);
    error absent;
    const char *text = file_read(a, NULL, log, &absent);
    text_list lines = text_split(a, text ? text : "", "\n");
    EACH(line, &lines) {
        *hits += text_equal(*line, "hit");
        *misses += text_equal(*line, "miss");
    }
}
