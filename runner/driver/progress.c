#include "driver/progress.h"

#include <string.h>

#include "report/report.h"

typedef struct {
    const task *work;
    double since;
    bool announced;
} activity;

typedef struct {
    arena *a;
    sweep_watcher watcher;
    const grid *grid;
    size_t total, slots, decided;
    size_t built; /* cells that took a build */
    double began, build_s, last_build_s;
    bool live;
    terminal screen;
    activity *items;
    size_t count, capacity;
} progress;

void progress_say(const char *line)
{
    fprintf(stderr, "%s%s\n", terminal_is_live(stderr) ? "\r\033[K" : "", line);
}

const char *progress_tool_name(arena *a, const task *work)
{
    const toolchain_request *request = &work->request;
    const char *what = request->version ? text_format(a, "%s %s", request->kind, request->version)
                                        : text_list_join(a, &request->packages, ", ");
    return request->cuda ? text_format(a, "%s for CUDA %s", what, request->cuda) : what;
}

/* The time of the builds so far, spread over the cells that remain. */
static const char *estimate(arena *a, const progress *p, double now)
{
    if (p->built == 0) {
        return "";
    }
    size_t remaining = p->total - p->decided;
    double left = p->build_s / (double)p->built * (double)remaining;
    for (size_t i = 0; i < p->count; i++) {
        left -= p->items[i].work->kind == TASK_BUILD ? now - p->items[i].since : 0;
    }
    left /= (double)(remaining > 0 && remaining < p->slots ? remaining : p->slots);
    return left < 1 ? ", almost done"
                    : text_format(a, ", about %s left", text_duration(a, (double)(long)left));
}

static void draw(const progress *p)
{
    SCOPED_ARENA(a);
    double now = process_clock();
    buffer line = {0};
    buffer_print(a, &line, "[%zu/%zu] %s%s", p->decided, p->total, text_duration(a, now - p->began),
                 estimate(a, p, now));
    for (size_t i = 0; i < p->count; i++) {
        const task *work = p->items[i].work;
        buffer_print(a, &line, "%s%s", i ? ", " : ": ",
                     work->kind == TASK_PROVIDE
                         ? text_format(a, "getting %s", progress_tool_name(a, work))
                         : work->name);
    }
    fprintf(stderr, "\r%.*s\033[K", (int)terminal_of(stderr).width - 1, line.data);
}

static void tick(void *context)
{
    SCOPED_ARENA(a);
    progress *p = context;
    for (size_t i = 0; i < p->count && !p->live; i++) {
        activity *doing = &p->items[i];
        if (doing->work->kind == TASK_PROVIDE && !doing->announced &&
            process_clock() - doing->since > SLOW_TOOLCHAIN_S) {
            doing->announced = true;
            progress_say(text_format(a, "getting %s", progress_tool_name(a, doing->work)));
        }
    }
    if (p->live) {
        draw(p);
    }
}

static void started(void *context, const task *work)
{
    progress *p = context;
    if (p->count == p->capacity) {
        p->items = arena_extend(p->a, p->items, p->capacity++, sizeof *p->items);
    }
    p->items[p->count++] = (activity){work, process_clock(), false};
}

static void finished(void *context, const task *work, const task_answer *given)
{
    SCOPED_ARENA(a);
    progress *p = context;
    size_t at = 0;
    while (p->items[at].work != work) {
        at++;
    }
    double took = process_clock() - p->items[at].since;
    memmove(&p->items[at], &p->items[at + 1], (--p->count - at) * sizeof *p->items);
    /* On a cluster, the rest was spent in the queue. */
    double own_s = given->outcome.usage.wall_s;
    p->last_build_s = own_s > 0 ? own_s : took;
    if (work->kind == TASK_BUILD) {
        p->build_s += took;
    }
    const toolchain *found = &given->toolchain;
    if (found->kind) {
        progress_say(text_format(a, "%s: %s (%s)", progress_tool_name(a, work), found->version,
                                 found->origin));
    } else if (work->kind == TASK_PROVIDE) {
        progress_say(given->failure.evidence);
    }
}

static void decided(void *context, const decision *made)
{
    SCOPED_ARENA(a);
    progress *p = context;
    const result *r = &made->result;
    const char *name = verdict_name(r->verdict);
    const char *total = text_format(a, "%zu", p->total);
    const char *how = made->reused_from ? text_format(a, "  reused from run %ld", made->reused_from)
                      : r->stage        ? text_format(a, "  %s", text_duration(a, p->last_build_s))
                                        : "";
    p->built += r->stage && !made->reused_from;
    progress_say(text_format(a, "[%*zu/%s] %s %s%s%s%s", (int)strlen(total), ++p->decided, total,
                             report_paint(a, p->screen, r->verdict, text_format(a, "%-11s", name)),
                             p->grid->items[made->cell].id, r->cause == CAUSE_NONE ? "" : "  ",
                             r->cause == CAUSE_NONE ? "" : cause_id(r->cause), how));
}

const sweep_watcher *progress_begin(arena *a, const grid *g, size_t total, size_t slots)
{
    progress *p = arena_alloc(a, 1, sizeof *p);
    *p = (progress){.a = a,
                    .grid = g,
                    .total = total,
                    .slots = slots,
                    .began = process_clock(),
                    .live = terminal_is_live(stderr),
                    .screen = terminal_of(stderr)};
    p->watcher = (sweep_watcher){started, finished, decided, tick, p};
    return &p->watcher;
}

void progress_end(const sweep_watcher *watcher)
{
    const progress *p = watcher->context;
    fputs(p->live ? "\r\033[K" : "", stderr);
}
