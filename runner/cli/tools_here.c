#include "cli/tools_here.h"

#include <stdint.h>
#include <string.h>

#include "cli/load.h"
#include "toolchain/toolchain.h"

static toolchain find_toolchain(text_list *missing, arena *a, const task *work)
{
    toolchain_request request = work->request;
    request.no_install = true;
    toolchain found;
    error why;
    if (!toolchain_provide(&found, a, &request, &why)) {
        found = (toolchain){.kind = request.kind,
                            .version = "0.0",
                            .python = "0.0",
                            .program = "",
                            .fingerprint = work->name};
        text_list_add_once(a, missing,
                           request.version ? text_format(a, "%s %s", request.kind, request.version)
                                           : "conda packages");
    }
    return found;
}

void tools_here_provide(text_list *missing, arena *a, plan *p)
{
    for (task *work; (work = plan_next(p, TASK_PROVIDE));) {
        plan_finish(p, work, &(task_answer){.toolchain = find_toolchain(missing, a, work)});
    }
}

static toolset without_stand_ins(toolset tools)
{
    for (toolchain *tool = tools.all; tool < tools.all + COUNT_OF(tools.all); tool++) {
        tool->fingerprint = text_equal(tool->version, "0.0") ? NULL : tool->fingerprint;
    }
    return tools;
}

const toolset *tools_here(arena *a, const matrix *m, const grid *g)
{
    /* Nothing fails, is refused or is reused, so every cell comes to a build and none is decided.
     */
    plan *p = plan_new(a, &(plan_setup){.matrix = m, .grid = g});
    tools_here_provide(&(text_list){0}, a, p);
    for (task *work; (work = plan_next(p, TASK_PROBE));) {
        plan_finish(p, work, &(task_answer){0});
    }
    toolset *of_cell = arena_alloc(a, g->count, sizeof *of_cell);
    for (const task *work; (work = plan_next(p, TASK_BUILD));) {
        of_cell[work->cell] = without_stand_ins(*work->tools);
    }
    return of_cell;
}

task_answer tools_install(arena *a, const toolchain_request *request, bool *failed)
{
    toolchain found;
    error err;
    if (!toolchain_provide(&found, a, request, &err)) {
        fprintf(stderr, "cusweep: %s\n", err.text);
        *failed = true;
        result why = result_from_error(a, &err, CAUSE_TOOLCHAIN_UNAVAILABLE);
        return (task_answer){.failure = why};
    }
    printf("%s %s (%s): %s\n", found.kind, found.version, found.image ? found.image : found.origin,
           found.program ? found.program : found.root);
    fflush(stdout);
    return (task_answer){.toolchain = found};
}

static void ignore(void *context, const decision *made)
{
    (void)context;
    (void)made;
}

bool tools_install_for_matrix(const run_options *asked, const char *path, bool *failed, error *err)
{
    arena *a = asked->a;
    loaded file;
    if (!load_matrix(&file, asked, path, true, err)) {
        return false;
    }
    plan *p =
        plan_new(a, &(plan_setup){.matrix = &file.matrix, .grid = &file.grid, .decide = ignore});
    for (task *work; (work = plan_next(p, TASK_PROVIDE));) {
        const task_answer given = tools_install(a, &work->request, failed);
        plan_finish(p, work, &given);
    }
    return true;
}
