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

json_t *show_read(arena *a, store *s, long run, error *err)
{
    json_t *document = store_read_run(a, s, run, err);
    if (document) {
        report_derive(document);
    }
    return document;
}

json_t *show_read_asked(const invocation *asked, error *err)
{
    store *s = store_open(asked->a, option_state(asked), false, err);
    return s ? show_read(asked->a, s, option_number(asked, OPTION_RUN, 0), err) : NULL;
}

const char *const show_formats[] = {"table", "json", NULL};

void show_run(const invocation *asked, const json_t *run)
{
    if (option_wants_json(asked)) {
        document_print(run);
    } else {
        report_print(stdout, run, show_terminal(stdout));
    }
}
