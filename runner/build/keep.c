#include "build/keep.h"

#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "build/needed.h"
#include "build/pack.h"
#include "build/trace.h"

static manifest describe(const workspace *w, const evidence *seen)
{
    arena *a = w->a;
    const build_order *order = w->order;
    struct utsname host = {0};
    uname(&host);
    /* A pack may leave the machine, so it has no more of the order than a check needs. */
    manifest about = {.order = {.targets = order->targets,
                                .source.subdir = order->source.subdir,
                                .tools = order->tools,
                                .build = order->build},
                      .root = w->inside,
                      .machine = text_copy(a, host.machine),
                      .libraries = needed_libraries(w, &seen->artifacts)};
    toolset *tools = &about.order.tools;
    tools->gcc.variables = tools->cuda.variables = tools->torch.variables = (text_list){0};
    tracer t = trace_device_code(a, seen);
    for (size_t i = 0; i < t.sources.count; i++) {
        text_list_add_once(a, &about.fatbins, text_list_join(a, &t.sources.items[i].targets, "+"));
    }
    for (size_t i = 0; i < seen->artifacts.count; i++) {
        if (seen->artifacts.items[i].content.kind == BINARY_LIBRARY) {
            text_list_add_once(a, &about.folders, path_parent(a, seen->artifacts.items[i].path));
        }
    }
    return about;
}

/* Another attempt at the same build may be doing the same. */
static bool share(const char *pack, const char *path, error *err)
{
    SCOPED_ARENA(a);
    const char *draft = text_format(a, "%s.%ld.tmp", path, (long)getpid());
    bool linked = link(pack, draft) == 0 || symlink(path_name(pack), draft) == 0;
    bool shared =
        (linked && rename(draft, path) == 0) || error_system(err, "cannot write %s", path);
    unlink(draft);
    return shared;
}

static bool keep(text_list *withheld, const text_list *paths, const workspace *w,
                 const evidence *seen, error *err)
{
    const manifest about = describe(w, seen);
    bool kept = folder_make(path_parent(w->a, paths->items[0]), err) &&
                pack_write(withheld, paths->items[0], w, &about, err);
    for (size_t i = 1; kept && i < paths->count; i++) {
        kept = share(paths->items[0], paths->items[i], err);
    }
    return kept;
}

void keep_for_gpu(outcome *o, const workspace *w, const evidence *seen)
{
    arena *a = w->a;
    const build_order *order = w->order;
    text_list paths = {0};
    for (size_t i = 0; i < o->count && order->build.check_gpu; i++) {
        if (o->items[i].verdict == VERDICT_PASS) {
            /* Every executor has the log in the folder of its run. */
            long run = strtol(path_name(path_parent(a, order->log)), NULL, 10);
            text_list_add(a, &paths,
                          path_join(a, order->state, pack_path(a, run, order->cells.items[i])));
        }
    }
    if (paths.count == 0) {
        return;
    }
    error err;
    text_list withheld = {0};
    bool kept = keep(&withheld, &paths, w, seen, &err);
    for (result *r = o->items; r < o->items + o->count; r++) {
        if (r->verdict != VERDICT_PASS) {
            continue;
        }
        if (!kept) {
            const char *stage = r->stage;
            *r = result_from_error(a, &err, CAUSE_WORKER_LOST);
            r->stage = stage;
            continue;
        }
        text_list_add(a, &r->notes, KEEP_NOTE);
        if (withheld.count > 0) {
            text_list_add(a, &r->notes,
                          text_format(a, "%s%s was not kept for check.gpu: it holds a secret",
                                      proof_shown_path(withheld.items[0]),
                                      withheld.count > 1 ? ", with others," : ""));
        }
    }
}
