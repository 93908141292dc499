#include "driver/launch.h"

#include <signal.h>
#include <string.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/machine.h"
#include "driver/forecast.h"
#include "driver/progress.h"
#include "executor/slurm.h"
#include "job/inputs.h"
#include "job/sandbox_trial.h"
#include "plan/shard.h"
#include "repro/guide.h"
#include "repro/repro.h"
#include "sandbox/secrets.h"
#include "source/commits.h"
#include "store/parts.h"
#include "store/project.h"
#include "store/sharing.h"
#include "store/verdicts.h"
#include "toolchain/installed.h"

enum {
    NETWORK_LAG_S = 90 /* NFS trusts what it has seen of a folder for up to a minute */
};

static bool open_slurm(sweep *s, const run_options *asked, const machine *usable, error *err)
{
    s->slots = (size_t)(asked->jobs ? asked->jobs : s->matrix->slurm->jobs);
    return executor_slurm(
        &s->executor, asked->a,
        &(slurm_setup){.settings = s->matrix->slurm,
                       .state = s->state,
                       .jobs = s->slots,
                       .local_slots = (size_t)usable->cores,
                       .lag_s = sharing_is_networked(s->state) ? NETWORK_LAG_S : 0,
                       .say = progress_say},
        err);
}

static bool open_local(sweep *s, const run_options *asked, const machine *usable, error *err)
{
    (void)err;
    if (slurm_left_behind(s->state)) {
        fprintf(stderr,
                "cusweep: warning: an earlier run may have left tasks on Slurm. --executor slurm "
                "takes them over; to end them, run `scancel --name=%s` and remove %s/slurm.\n",
                slurm_job_name(asked->a, s->state), s->state);
    }
    s->slots = (size_t)(asked->jobs ? asked->jobs : usable->cores);
    s->executor = executor_local(asked->a);
    return true;
}

/* The first is the default. */
static const struct {
    const char *name;
    bool (*open)(sweep *s, const run_options *asked, const machine *usable, error *err);
} executors[] = {{"local", open_local}, {"slurm", open_slurm}};

static size_t executor_named(const char *name)
{
    size_t at = COUNT_OF(executors) - 1;
    while (at > 0 && !text_equal(executors[at].name, name)) {
        at--;
    }
    return at;
}

bool launch_knows_executor(const char *name)
{
    return text_equal(executors[executor_named(name)].name, name);
}

/* Sets `s->executor`, and the slots and memory that go with it. */
static bool launch_executor(sweep *s, const run_options *asked, error *err)
{
    const machine usable = machine_measure();
    s->memory_kb = usable.memory_kb;
    return executors[executor_named(asked->executor)].open(s, asked, &usable, err);
}

/* What the matrix file hands to its builds from this machine. */
static bool check_handed(arena *a, const matrix_build *build, error *err)
{
    text_list warnings = {0};
    for (size_t i = 0; i < build->show.count; i++) {
        const char *path = build->show.items[i];
        if (!strchr(path, '$') && !path_exists(path)) {
            text_list_add(a, &warnings, text_format(a, "build.show: %s does not exist", path));
        }
    }
    bool fit = secrets_check(&warnings, a, build, err);
    load_warn(&warnings);
    return fit;
}

/* `latest` leaves an image where a newer version is on offer elsewhere. */
static bool is_in_image(const matrix_pins *pins, const char *kind, const char *version)
{
    toolchain_request request = toolchain_request_for(pins, kind, version);
    return request.image &&
           (!text_equal(version, "latest") || text_equal(request.named_version, "latest"));
}

static bool is_contained(const sweep *s, const cell *c)
{
    const matrix_pins *pins = &s->matrix->pins;
    const char *torch = grid_value(s->grid, c, "torch");
    if (!torch && text_equal(s->matrix->build.recipe, "torch")) {
        torch = toolchain_request_for(pins, "torch", "latest").named_version;
    }
    return is_in_image(pins, "cuda", c->values[AXIS_CUDA]) ||
           is_in_image(pins, compiler_kind(c->values[AXIS_GCC]),
                       compiler_version(c->values[AXIS_GCC])) ||
           (torch && !text_equal(torch, "latest") && is_in_image(pins, "torch", torch));
}

/* A container has an isolation of its own, but check.gpu runs outside it. */
static bool is_needed(const sweep *s)
{
    bool needed = !s->matrix || s->matrix->build.check_gpu;
    for (size_t i = 0; !needed && i < s->grid->count; i++) {
        needed = s->grid->items[i].selected && !is_contained(s, &s->grid->items[i]);
    }
    return needed;
}

bool launch_sandbox(sweep *s, const run_options *asked, error *err)
{
    bool required = asked->require_sandbox;
    bool declined = asked->no_sandbox;
    if (required && declined) {
        return error_set(err, STATUS_USAGE,
                         "--require-sandbox and --no-sandbox contradict each other; give one");
    }
    if (s->matrix && !check_handed(asked->a, &s->matrix->build, err)) {
        return false;
    }
    if (declined) {
        s->sandbox = NULL;
        return true;
    }
    error why = {0};
    s->sandbox = sandbox_require(asked->a, &why);
    return s->sandbox || !(required || is_needed(s)) || error_set(err, why.status, "%s", why.text);
}

/* What the parts of one run have in common. The matrix's own digest would not do: it has the paths
 * of the source and the toolchains, which differ between machines. */
static const char *outline(arena *a, const sweep *s, bool sharded)
{
    SCOPED_ARENA(scratch);
    const json_t *build =
        document_own(scratch, record_to_json(&s->matrix->build, matrix_build_fields));
    buffer text = {0};
    buffer_print(scratch, &text, "%s\n%s\n", s->matrix->subdir, document_dump(scratch, build));
    for (const cell *c = s->grid->items; c < s->grid->items + s->grid->count; c++) {
        /* With another --only, the groups are dealt out differently. */
        buffer_print(scratch, &text, "%s %d %d\n", c->id, (int)c->need,
                     !sharded || c->selected || c->elsewhere);
    }
    return digest_text(a, text.data);
}

/* Notes in the run that it is one part of a matrix, where --shard says so. */
static bool launch_shard(const sweep *s, const run_options *asked, error *err)
{
    shard part;
    return shard_parse(&part, asked->shard, err) &&
           store_note_shard(s->store, s->run, s->grid, part.number, part.count,
                            outline(asked->a, s, part.count > 1), err);
}

bool launch_prepare(sweep *out, const run_options *asked, loaded *file, error *err)
{
    *out = (sweep){.matrix = &file->matrix,
                   .grid = &file->grid,
                   .state = asked->state,
                   .rebuild = asked->rebuild,
                   .retry_failed = asked->retry_failed,
                   .fail_fast = asked->fail_fast,
                   .isolate = asked->isolate};
    if (!load_may_choose(asked, &file->grid, err)) {
        return false;
    }
    out->store = store_open(asked->a, out->state, true, err);
    installed_hold(asked->a);
    /* A reader that goes away must not end the sweep. */
    signal(SIGPIPE, SIG_IGN);
    return out->store && store_name_matrix(&file->matrix, asked->a, out->store, err) &&
           launch_sandbox(out, asked, err) && launch_executor(out, asked, err);
}

/* As in run_subject. */
static const char *branch_of(const sweep *s, const run_options *asked)
{
    static const char *const prefixes[] = {"refs/", "heads/", "tags/", "remotes/", "origin/"};
    const char *ref = s->source->ref;
    if ((s->source->kind == SOURCE_WORKTREE)) {
        return "working tree";
    }
    if (!asked->ref || !s->source->commit ||
        lineage_is_tip(s->source, s->matrix->url, s->matrix->ref)) {
        return asked->against ? text_format(asked->a, "against %s", asked->against) : NULL;
    }
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        ref += text_starts(ref, prefixes[i]) ? strlen(prefixes[i]) : 0;
    }
    return ref;
}

typedef struct {
    arena *a;
    const sweep *s;
    standing *now;
    const toolset *tools; /* of each cell; looked for only when there is a run to resume */
} resumption;

static bool verdict_stands(void *context, const run_cell *c)
{
    resumption *r = context;
    r->tools = r->tools ? r->tools : tools_here(r->a, r->s->matrix, r->s->grid);
    const toolset *now = &r->tools[c->position];
    for (const toolchain *tool = now->all; tool < now->all + COUNT_OF(now->all); tool++) {
        const char *then = pairs_get(&c->fingerprints, tool->kind);
        if (then && !text_equal(then, tool->fingerprint)) {
            return false;
        }
    }
    return !standing_change(r->now, c);
}

/* Where an interrupted run would mix verdicts of two machines or two demands, a new one begins, and
 * reuses what it may. */
static bool start_run(run_start *out, const sweep *s, const run_options *asked, run_purpose purpose,
                      error *err)
{
    SCOPED_ARENA(a);
    const run_subject subject = {
        .matrix = s->matrix,
        .grid = s->grid,
        .source = s->source,
        .isolate = s->isolate,
        .guide = purpose == RUN_SWEEP ? guide_of(a, s->matrix, s->source) : (build_guide){0},
        .purpose = purpose,
        .branch = purpose == RUN_SWEEP ? branch_of(s, asked) : NULL,
        .conditions =
            text_format(a, "%s %d %d\n", inputs_common(a, s->source, &s->matrix->build, true),
                        s->rebuild, s->retry_failed),
        .stands = verdict_stands,
        .context = &(resumption){.a = a, .s = s, .now = standing_new(a, s->store, s->source)}};
    return store_start_run(out, asked->a, s->store, &subject, err);
}

bool launch_sweep(sweep *s, const run_options *asked, sweep_role role, error *err)
{
    run_purpose purpose = role == SWEEP_WHOLE ? RUN_SWEEP : RUN_BISECT;
    run_start start = {0};
    if (!start_run(&start, s, asked, purpose, err)) {
        return false;
    }
    s->run = start.number;
    s->sampled = purpose == RUN_SWEEP && asked->sampled;
    s->deadline = role != SWEEP_STEP && asked->budget_s > 0 ? asked->began + asked->budget_s : 0;
    s->open = start.open;
    s->other_ref = (asked->ref || asked->against) && branch_of(s, asked);
    const kept_run kept = kept_of(s->source, s->matrix, s->sandbox);
    if (!kept_write(&kept, s->state, s->run, err) || !launch_gpu_prepare(s, err)) {
        return false;
    }
    if (role == SWEEP_STEP) {
        return sweep_run(s, err) && launch_gpu(s, err);
    }
    size_t open = 0;
    for (size_t i = 0; i < s->grid->count; i++) {
        open += start.open[i];
    }
    fprintf(stderr, "%s run %ld of %s: %zu %s to decide\n", start.resumed ? "resuming" : "starting",
            start.number, s->matrix->name, open, open == 1 ? "cell" : "cells");
    if (role == SWEEP_WHOLE && !launch_shard(s, asked, err)) {
        return false;
    }
    s->watcher = progress_begin(asked->a, s->grid, open, s->slots);
    bool finished = sweep_run(s, err);
    progress_end(s->watcher);
    s->watcher = NULL;
    return finished && launch_gpu(s, err);
}
