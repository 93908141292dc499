/* What a family needs before it can be built. Families that need the same thing share its task. */
#include "base/document.h"
#include "base/version.h"
#include "model/run.h"
#include "plan/internal.h"

static node *shared_task(plan *p, const char *key, task work)
{
    if (!map_has(p->shared, key)) {
        work.name = text_copy(p->a, work.name);
        map_set(p->shared, key, plan_enqueue(p, work, 0));
    }
    return map_get(p->shared, key);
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
    toolchain_request gcc = toolchain_request_for(pins, "gcc", first->values[AXIS_GCC]);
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
    /* ATen/cuda/CUDAContext.h includes their headers. */
    static const char *const for_torch[] = {"libcublas-dev", "libcusolver-dev", "libcusparse-dev"};
    const matrix *m = p->setup.matrix;
    const toolset *tools = &f->tools;
    toolchain_request request = {
        .kind = "packages", .cuda = tools->cuda.version, .within = tools->cuda.image};
    bool asked = m->build.packages.count > 0;
    if (asked) {
        request.packages = matrix_build_for(p->a, m, p->setup.grid, first).packages;
        request.python = tools->torch.kind ? version_cut(p->a, tools->torch.python, 2) : NULL;
    }
    for (size_t i = 0; tools->torch.kind && !request.within && i < COUNT_OF(for_torch); i++) {
        if (!text_list_has(&tools->cuda.libraries, for_torch[i])) {
            text_list_add_once(p->a, &request.packages, for_torch[i]);
        }
    }
    if (request.packages.count == 0) {
        return true;
    }
    node *provider = ask_for(p, request);
    /* Many extensions do without those headers, and a build that misses one says so itself. */
    bool dispensable = !asked && provider->answer && provider->answer->failure.verdict;
    return dispensable || obtain(p, f, &f->tools.packages, provider);
}

void tools_advance(plan *p, family *f)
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
