#include "cli/show.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    USUAL_WIDTH = 100
};

bool show_is_live(FILE *stream)
{
    return isatty(fileno(stream)) && !text_equal(getenv("TERM"), "dumb");
}

terminal show_terminal(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR");
    struct winsize size = {0};
    bool sized = ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return (terminal){show_is_live(stream) && !(no_colour && *no_colour),
                      sized ? size.ws_col : USUAL_WIDTH};
}

json_t *show_read_since(arena *a, store *s, long run, baseline since, error *err)
{
    json_t *document = store_read_run(a, s, run, &since, err);
    if (document) {
        report_derive(document);
    }
    return document;
}

json_t *show_read(arena *a, store *s, long run, error *err)
{
    return show_read_since(a, s, run, (baseline){0}, err);
}

long show_run_asked(const invocation *asked, store *s, error *err)
{
    const char *name = option_text(asked, OPTION_NAME);
    long run = option_number(asked, OPTION_RUN, 0);
    if (name && run) {
        error_describe(err, STATUS_USAGE,
                       "--name picks a matrix's latest run, so it takes no --run");
        return 0;
    }
    return run ? run : store_latest_run(s, name, err);
}

json_t *show_read_asked(const invocation *asked, error *err)
{
    store *s = store_open(asked->a, option_state(asked), false, err);
    long run = s ? show_run_asked(asked, s, err) : 0;
    return run ? show_read(asked->a, s, run, err) : NULL;
}

static const json_t *find_cell(arena *a, const json_t *run, const char *id, error *err)
{
    const json_t *cells = json_object_get(run, "cells");
    text_list ids = {0};
    for (size_t i = 0; i < json_array_size(cells); i++) {
        const json_t *row = json_array_get(cells, i);
        if (text_equal(document_text(row, "id"), id)) {
            return row;
        }
        text_list_add(a, &ids, document_text(row, "id"));
    }
    const char *near = options_suggestion(a, id, &ids);
    error_describe(
        err, STATUS_USAGE, "run %.0f has no cell \"%s\"%s", document_number(run, "run"), id,
        *near || ids.count == 0 ? near : text_format(a, "; an id looks like %s", ids.items[0]));
    return NULL;
}

const json_t *show_cell_asked(const json_t **run, const invocation *asked, error *err)
{
    SCOPED_ARENA(connection);
    const char *id = asked->operands.items[0];
    store *s = store_open(connection, option_state(asked), false, err);
    long number = s ? show_run_asked(asked, s, err) : 0;
    if (number && !option_text(asked, OPTION_RUN)) {
        long decided = store_last_run_with(s, option_text(asked, OPTION_NAME), id);
        number = decided ? decided : number;
    }
    *run = number ? store_read_run(asked->a, s, number, NULL, err) : NULL;
    return *run ? find_cell(asked->a, *run, id, err) : NULL;
}

static void print_json(FILE *to, const json_t *run, terminal screen)
{
    (void)to;
    (void)screen;
    document_print(run);
}

/* The first is the default. */
#define FORMATS(ROW)                                                                               \
    ROW("table", report_print)                                                                     \
    ROW("json", print_json)                                                                        \
    ROW("csv", report_csv)                                                                         \
    ROW("markdown", report_markdown)                                                               \
    ROW("junit", report_junit)
#define NAME(name, print) name,
#define PRINTER(name, print) print,

const char *const show_formats[] = {FORMATS(NAME) NULL};

void show_run(const invocation *asked, const json_t *run)
{
    static report_format *const printers[] = {FORMATS(PRINTER)};
    size_t chosen = COUNT_OF(printers) - 1;
    while (chosen > 0 && !text_equal(show_formats[chosen], option_text(asked, OPTION_FORMAT))) {
        chosen--;
    }
    printers[chosen](stdout, run, show_terminal(stdout));
}
