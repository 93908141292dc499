#include "build/keep.h"

#include <stdlib.h>
#include <sys/utsname.h>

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
    manifest about = {.order = {.source.subdir = order->source.subdir,
                                .tools = order->tools,
                                .build = order->concealed},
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

void keep_for_gpu(result *r, const workspace *w, const evidence *seen)
{
    arena *a = w->a;
    const build_order *order = w->order;
    if (!order->build.check_gpu || r->verdict != VERDICT_PASS) {
        return;
    }
    /* Every executor has the log in the folder of its run. */
    long run = strtol(path_name(path_parent(a, order->log)), NULL, 10);
    const char *path = path_join(a, order->state, pack_path(a, run, order->cell));
    const manifest about = describe(w, seen);
    text_list withheld = {0};
    error err;
    if (!folder_make(path_parent(a, path), &err) || !pack_write(&withheld, path, w, &about, &err)) {
        stage reached = r->stage;
        *r = result_from_error(a, &err, CAUSE_WORKER_LOST);
        r->stage = reached;
        return;
    }
    r->unchecked = true;
    text_list_add(a, &r->notes, UNCHECKED_NOTE);
    if (withheld.count > 0) {
        text_list_add(a, &r->notes,
                      text_format(a, "%s%s was not kept for check.gpu: it holds a secret",
                                  proof_shown_path(withheld.items[0]),
                                  withheld.count > 1 ? ", with others," : ""));
    }
}
