#include "cli/show.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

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

run_record *show_read_asked(const invocation *asked, error *err)
{
    store *s = store_open(asked->a, option_state(asked), false, err);
    long run = s ? show_run_asked(asked, s, err) : 0;
    return run ? store_read_derived(asked->a, s, run, (baseline){0}, err) : NULL;
}

static const run_cell *find_cell(arena *a, const run_record *run, const char *id, error *err)
{
    text_list ids = {0};
    EACH(c, &run->cells) {
        if (text_equal(c->id, id)) {
            return c;
        }
        text_list_add(a, &ids, c->id);
    }
    const char *near = options_suggestion(a, id, &ids);
    error_describe(err, STATUS_USAGE, "run %ld has no cell \"%s\"%s", run->number, id,
                   *near || ids.count == 0 ? near
                                           : text_format(a, "; an id looks like %s", ids.items[0]));
    return NULL;
}

const run_cell *show_cell_asked(const run_record **run, const invocation *asked, size_t operand,
                                error *err)
{
    SCOPED_ARENA(connection);
    const char *id = asked->operands.items[operand];
    store *s = store_open(connection, option_state(asked), false, err);
    long number = s ? show_run_asked(asked, s, err) : 0;
    if (number && !option_text(asked, OPTION_RUN)) {
        long decided = store_last_run_with(s, option_text(asked, OPTION_NAME), id);
        number = decided ? decided : number;
    }
    *run = number ? store_read_run(asked->a, s, number, NULL, err) : NULL;
    return *run ? find_cell(asked->a, *run, id, err) : NULL;
}
