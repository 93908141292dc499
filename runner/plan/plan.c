#include "plan/plan.h"

#include <string.h>

#include "base/digest.h"
#include "model/run.h"
#include "plan/order.h"

enum {
    LONGEST_NAME = 160
};

static const char *unique_name(plan *p, const char *wanted)
{
    if (strlen(wanted) > LONGEST_NAME) {
        wanted = text_format(p->a, "%.*s-%.8s", LONGEST_NAME, wanted, digest_text(p->a, wanted));
    }
    if (map_add(p->names, wanted)) {
        map_set(p->names, wanted, arena_alloc(p->a, 1, sizeof(int)));
    }
    int *uses = map_get(p->names, wanted);
    return ++*uses == 1 ? wanted : text_format(p->a, "%s~%d", wanted, *uses);
}

/* Makes the task's name unique. */
static node *new_node(plan *p, task work)
{
    node *fresh = arena_alloc(p->a, 1, sizeof *fresh);
    fresh->task = work;
    fresh->task.name = unique_name(p, work.name);
    return fresh;
}

static const char *reuse_recipe(arena *a, const plan *p, size_t position)
{
    return plan_recipe(a, p->setup.matrix, p->setup.grid, &p->setup.grid->items[position]);
}

/* The digest of all the cell's inputs, or NULL. */
static const char *reuse_inputs(arena *a, const plan *p, const family *f, size_t position)
{
    /* What a build fetches is not known. */
    if (!p->setup.inputs || p->setup.matrix->build.network) {
        return NULL;
    }
    const toolset *tools = &f->tools;
    const char *const parts[] = {p->setup.inputs,
                                 reuse_recipe(a, p, position),
                                 p->setup.grid->items[position].id,
                                 tools->gcc.fingerprint,
                                 tools->cuda.fingerprint,
                                 tools->torch.fingerprint,
                                 tools->packages.fingerprint};
    text_list present = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        text_list_add_all(a, &present, parts[i], NULL);
    }
    return digest_text(a, text_list_join(a, &present, "\n"));
}

static void plan_decide(plan *p, const family *f, size_t position, result r, const task *by)
{
    SCOPED_ARENA(scratch);
    const char *inputs = r.verdict == VERDICT_ERROR ? NULL : reuse_inputs(scratch, p, f, position);
    p->setup.decide(p->setup.context,
                    &(decision){position, r, &f->tools, by->log, by->build_id, inputs, 0,
                                reuse_recipe(scratch, p, position), NULL, NULL});
    order_note_verdict(p, position, r.verdict);
}

static const char *plan_target(const plan *p, size_t position)
{
    return p->setup.grid->items[position].values[AXIS_GENCODE];
}

/* Decides the cells whose inputs are unchanged, and takes them out of the family. */
static void reuse_settle(plan *p, family *f)
{
    size_t kept = 0;
    for (size_t i = 0; i < f->cells.count; i++) {
        SCOPED_ARENA(scratch);
        decision earlier = {.cell = f->cells.items[i], .tools = &f->tools};
        earlier.inputs = p->setup.recall ? reuse_inputs(scratch, p, f, earlier.cell) : NULL;
        if (earlier.inputs && p->setup.recall(p->setup.context, scratch, &earlier) &&
            (!p->setup.retry_failed || earlier.result.verdict == VERDICT_PASS)) {
            earlier.recipe = reuse_recipe(scratch, p, earlier.cell);
            p->setup.decide(p->setup.context, &earlier);
            order_note_verdict(p, earlier.cell, earlier.result.verdict);
        } else {
            f->cells.items[kept++] = earlier.cell;
        }
    }
    f->cells.count = kept;
}

static node *new_build(plan *p, family *f, size_t position)
{
    node *fresh =
        new_node(p, (task){.kind = TASK_BUILD,
                           .name = p->setup.grid->items[position].id,
                           .tools = &f->tools,
                           .cell = position,
                           .expected_s = p->setup.past ? p->setup.past[position].cpu_s : 0});
    fresh->owner = f;
    return fresh;
}

static const char *refusal_advice(arena *a, const toolset *tools, cause why)
{
    const char *cuda = version_cut(a, tools->cuda.version, 2);
    if (why == CAUSE_ARCH_UNSUPPORTED) {
        return text_format(a, "CUDA %s builds for %s. Use one of these, or another CUDA.", cuda,
                           text_list_join(a, &tools->cuda.targets, ", "));
    }
    if (cause_family_of(why) == FAMILY_COMPILER) {
        return text_format(a, "Use an older %s with CUDA %s, or a newer CUDA.", tools->gcc.kind,
                           cuda);
    }
    return "These tools could not build an empty kernel, so nothing was learned about the project. "
           "The log has the probe's output.";
}

static result from_refusal(arena *a, const toolset *tools, const refusal *found)
{
    cause why = found->cause ? found->cause : CAUSE_TOOLCHAIN_UNAVAILABLE;
    result r = result_from_cause(why, found->evidence,
                                 found->advice ? found->advice : refusal_advice(a, tools, why));
    if (r.verdict != VERDICT_ERROR) {
        r.verdict = VERDICT_UNSUPPORTED;
        r.basis = BASIS_PROBED;
    }
    return r;
}

/* Settles what the probe refuses and readies the builds of the rest. */
static void builds_begin(plan *p, family *f, const node *probe)
{
    const refusal_list *refused = &probe->answer->refusals;
    const refusal *gcc = refusal_for(refused, NULL);
    if (gcc) {
        f->refusal = from_refusal(p->a, &f->tools, gcc);
    }
    for (size_t i = 0; i < f->cells.count; i++) {
        SCOPED_ARENA(scratch);
        size_t position = f->cells.items[i];
        const refusal *found = refusal_for(refused, plan_target(p, position));
        if (found) {
            plan_decide(p, f, position, from_refusal(scratch, &f->tools, found), &probe->task);
        } else if (f->refusal.verdict == VERDICT_ERROR) {
            plan_decide(p, f, position, f->refusal, &probe->task);
        } else {
            node *build = new_build(p, f, position);
            /* Cells with a gcc or a target in common wait for each other, so those that run
             * together differ in both. */
            build->turn = (i + f->cells.count - f->number % f->cells.count) % f->cells.count;
            order_offer(p, build);
        }
    }
}

/* Whether the task has succeeded. If it failed, so have the family's cells. */
static bool await(plan *p, family *f, node *needed)
{
    if (!needed->answer) {
        LIST_ADD(p->a, &needed->waiting, f);
        return false;
    }
    const result *failure = &needed->answer->failure;
    for (size_t i = 0; failure->verdict && i < f->cells.count; i++) {
        plan_decide(p, f, f->cells.items[i], *failure, &needed->task);
    }
    return !failure->verdict;
}

static node *shared_task(plan *p, const char *key, task work)
{
    if (!map_has(p->shared, key)) {
        work.name = text_copy(p->a, work.name);
        node *fresh = new_node(p, work);
        map_set(p->shared, key, fresh);
        order_enqueue(p, fresh);
        p->unanswered++;
    }
    return map_get(p->shared, key);
}

static node *ask_for_probe(plan *p, const family *f)
{
    SCOPED_ARENA(scratch);
    task probe = {
        .kind = TASK_PROBE, .name = text_format(scratch, "probe-%s", f->name), .tools = &f->tools};
    for (size_t i = 0; i < f->cells.count; i++) {
        text_list_add(p->a, &probe.targets, plan_target(p, f->cells.items[i]));
    }
    const char *torch = f->tools.torch.fingerprint;
    return shared_task(p,
                       text_format(scratch, "%s %s %s %s", f->tools.gcc.fingerprint,
                                   f->tools.cuda.fingerprint, torch ? torch : "",
                                   text_list_join(scratch, &probe.targets, " ")),
                       probe);
}

static node *ask_for(plan *p, toolchain_request request)
{
    SCOPED_ARENA(scratch);
    const json_t *asked = document_own(scratch, record_to_json(&request, toolchain_request_fields));
    const char *name =
        text_format(scratch, "%s%s%s%s", request.kind, request.version ? request.version : "",
                    request.cuda ? "-cuda" : "", request.cuda ? request.cuda : "");
    return shared_task(p, document_dump(scratch, asked),
                       (task){.kind = TASK_PROVIDE, .name = name, .request = request});
}

static bool obtain(plan *p, family *f, toolchain *slot, node *provider)
{
    if (!slot->kind && provider && await(p, f, provider)) {
        *slot = provider->answer->toolchain;
    }
    return slot->kind;
}

/* Its `kind` is NULL where the cell needs no torch. */
static toolchain_request torch_request(const plan *p, const cell *first)
{
    const matrix *m = p->setup.matrix;
    const char *version = grid_value(p->setup.grid, first, "torch");
    if (!version && !text_equal(m->build.recipe, "torch")) {
        return (toolchain_request){0};
    }
    toolchain_request request =
        toolchain_request_for(&m->pins, "torch", version ? version : "latest");
    /* Without the axis, the torch that the file names is the one that is meant. */
    request.version = !version && request.named_version ? request.named_version : request.version;
    request.python = grid_value(p->setup.grid, first, "python");
    /* Which torch is the newest depends on the toolkit, and that on the image. */
    request.image = text_equal(request.version, "latest") ? NULL : request.image;
    return request;
}

/* The first toolchain that turns out to live in an image takes the cell's others there. */
static bool choose_image(const char **image, plan *p, family *f, const toolchain_request *request,
                         toolchain *slot)
{
    if (*image || !request->image) {
        return true;
    }
    if (!obtain(p, f, slot, ask_for(p, *request))) {
        return false;
    }
    *image = slot->image;
    return true;
}

static bool obtain_tools(plan *p, family *f, const cell *first)
{
    const matrix_pins *pins = &p->setup.matrix->pins;
    toolchain_request gcc = compiler_request_for(pins, first->values[AXIS_GCC]);
    toolchain_request cuda = toolchain_request_for(pins, "cuda", first->values[AXIS_CUDA]);
    toolchain_request torch = torch_request(p, first);
    toolset *tools = &f->tools;
    const char *image = NULL;
    if (!choose_image(&image, p, f, &cuda, &tools->cuda) ||
        !choose_image(&image, p, f, &gcc, &tools->gcc) ||
        !choose_image(&image, p, f, &torch, &tools->torch)) {
        return false;
    }
    gcc.within = cuda.within = torch.within = image;
    /* Both are asked for before either is awaited, so that they are found side by side. */
    node *for_gcc = tools->gcc.kind ? NULL : ask_for(p, gcc);
    node *for_cuda = tools->cuda.kind ? NULL : ask_for(p, cuda);
    if (!obtain(p, f, &tools->gcc, for_gcc) || !obtain(p, f, &tools->cuda, for_cuda)) {
        return false;
    }
    torch.cuda = tools->cuda.version;
    return !torch.kind || tools->torch.kind || obtain(p, f, &tools->torch, ask_for(p, torch));
}

static bool obtain_packages(plan *p, family *f, const cell *first)
{
    /* ATen/cuda/CUDAContext.h includes their headers, and cuSOLVER's include the other two's. */
    static const char *const algebra[] = {"libcublas-dev", "libcusolver-dev", "libcusparse-dev"};
    const matrix *m = p->setup.matrix;
    const toolset *tools = &f->tools;
    toolchain_request request = {
        .kind = "packages", .cuda = tools->cuda.version, .within = tools->cuda.image};
    bool asked = m->build.packages.count > 0;
    if (asked) {
        request.packages = matrix_build_for(p->a, m, p->setup.grid, first).packages;
        request.python = tools->torch.kind ? version_cut(p->a, tools->torch.python, 2) : NULL;
    }
    const char *python = grid_value(p->setup.grid, first, "python");
    if (python && !tools->torch.kind && text_equal(m->build.recipe, "python")) {
        text_list_add_all(p->a, &request.packages, "pip", "setuptools", NULL);
        request.python = text_equal(python, "latest") ? NULL : python;
        asked = true;
    }
    bool needs_all = tools->torch.kind || text_list_has(&request.packages, "libcusolver-dev");
    for (size_t i = 0; needs_all && !request.within && i < COUNT_OF(algebra); i++) {
        if (!text_list_has(&tools->cuda.libraries, algebra[i])) {
            text_list_add_once(p->a, &request.packages, algebra[i]);
        }
    }
    if (m->build.pip.count > 0) {
        request.pip = matrix_build_for(p->a, m, p->setup.grid, first).pip;
        request.interpreter = tools->torch.program;
        request.index = toolchain_request_for(&m->pins, "torch", "").index;
        asked = true;
    }
    request.torch = asked ? tools->torch.version : NULL;
    if (request.packages.count + request.pip.count == 0) {
        return true;
    }
    node *provider = ask_for(p, request);
    /* Many extensions do without those headers, and a build that misses one says so itself. */
    bool dispensable = !asked && provider->answer && provider->answer->failure.verdict;
    return dispensable || obtain(p, f, &f->tools.packages, provider);
}

/* Asks for the family's tools and probe, and goes on to its builds when they are all there. */
static void tools_advance(plan *p, family *f)
{
    const cell *first = &p->setup.grid->items[f->cells.items[0]];
    if (!obtain_tools(p, f, first) || !obtain_packages(p, f, first)) {
        return;
    }
    if (!f->recalled) {
        f->recalled = true;
        reuse_settle(p, f);
    }
    if (f->cells.count == 0) {
        return;
    }
    node *probe = ask_for_probe(p, f);
    if (await(p, f, probe)) {
        builds_begin(p, f, probe);
    }
}

plan *plan_new(arena *a, const plan_setup *setup)
{
    SCOPED_ARENA(scratch);
    plan *p = arena_alloc(a, 1, sizeof *p);
    *p = (plan){.a = a, .setup = *setup, .shared = map_new(a), .names = map_new(a)};
    text_map *positions = map_new(scratch);
    struct {
        family *items;
        size_t count;
    } families = {0};
    for (size_t i = 0; i < setup->grid->count; i++) {
        if (!(setup->open ? setup->open[i] : setup->grid->items[i].selected)) {
            continue;
        }
        SCOPED_ARENA(one_cell);
        const char *id = setup->grid->items[i].id;
        const char *own = strstr(id, text_format(one_cell, "-%s", plan_target(p, i)));
        const char *name = text_format(one_cell, "%.*s%s", (int)(own - id), id,
                                       own + 1 + strlen(plan_target(p, i)));
        size_t at = map_position(positions, name);
        if (at >= families.count) {
            LIST_ADD(a, &families, (family){.name = text_copy(a, name), .number = at});
        }
        LIST_ADD(a, &families.items[at].cells, i);
    }
    order_begin(p);
    for (size_t i = 0; i < families.count; i++) {
        tools_advance(p, &families.items[i]);
    }
    order_advance(p);
    return p;
}

size_t plan_ready(const plan *p, task_kind kind)
{
    return p->queues[kind].count - p->queues[kind].started;
}

task *plan_next(plan *p, task_kind kind)
{
    queue *ready = &p->queues[kind];
    return plan_ready(p, kind) > 0 ? &ready->items[ready->started++]->task : NULL;
}

static void builds_finish(plan *p, const node *done, const task_answer *given)
{
    family *f = done->owner;
    const task *build = &done->task;
    const outcome o = given->outcome;
    result r = given->failure.verdict ? given->failure : o.result;
    if (r.verdict == VERDICT_PENDING) {
        r = result_from_cause(CAUSE_WORKER_LOST, "the build's outcome is incomplete", "Run again.");
    }
    r.basis = BASIS_BUILT;
    bool mount_ended =
        r.cause == CAUSE_WORKER_LOST && r.evidence && strstr(r.evidence, CAUSE_MOUNT_ENDED);
    if (mount_ended ? !build->is_second_try
                    : r.cause == CAUSE_OUT_OF_MEMORY && !build->needs_room) {
        node *again = new_build(p, f, build->cell);
        again->task.is_second_try = true;
        again->task.needs_room = !mount_ended;
        again->urgency = done->urgency;
        order_enqueue(p, again);
        return;
    }
    bool refused = r.cause == f->refusal.cause;
    if (f->refusal.verdict == VERDICT_UNSUPPORTED && r.verdict != VERDICT_ERROR &&
        (refused || !o.gcc_accepted)) {
        r = f->refusal;
        r.line = refused ? o.result.line : 0;
    }
    plan_decide(p, f, build->cell, r, build);
}

void plan_finish(plan *p, task *done, const task_answer *given)
{
    node *finished = (node *)done;
    if (done->kind == TASK_BUILD) {
        builds_finish(p, finished, given);
        return;
    }
    finished->answer = memcpy(arena_alloc(p->a, 1, sizeof *given), given, sizeof *given);
    record_detach(finished->answer, p->a, answer_fields);
    for (size_t i = 0; i < finished->waiting.count; i++) {
        tools_advance(p, finished->waiting.items[i]);
    }
    p->unanswered--;
    order_advance(p);
}

const char *plan_recipe(arena *a, const matrix *m, const grid *g, const cell *c)
{
    SCOPED_ARENA(scratch);
    matrix_build build = matrix_build_for(scratch, m, g, c);
    return digest_text(
        a,
        document_dump(scratch, document_own(scratch, record_to_json(&build, matrix_build_fields))));
}
