#include "cli/manual.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "cli/cli.h"

/* So that roff takes none of it for a request, and that what a reader copies works in a shell. */
static const char *escaped(arena *a, const char *text)
{
    static const char *const escapes[][2] = {{"\\", "\\e"},  {"-", "\\-"},    {"'", "\\(aq"},
                                             {"`", "\\(ga"}, {"\"", "\\(dq"}, {"~", "\\(ti"},
                                             {"^", "\\(ha"}};
    for (size_t i = 0; i < COUNT_OF(escapes); i++) {
        text = text_replace(a, text, escapes[i][0], escapes[i][1]);
    }
    return text_format(a, "\\&%s", text_replace(a, text, "\n.", "\n\\&."));
}

static void add_options(arena *a, buffer *out, const command *c)
{
    option_views views = options_of(a, c);
    for (size_t i = 0; i < views.count; i++) {
        const option_view *o = &views.items[i];
        if (o->id != OPTION_HELP) {
            buffer_print(a, out, ".TP\n\\fB%s\\fR\n%s\n", escaped(a, o->label),
                         escaped(a, o->help));
        }
    }
}

static void add_examples(arena *a, buffer *out, const command *c)
{
    text_list lines = text_split(a, c->examples, "\n");
    buffer_print(a, out, ".PP\nExamples:\n.RS 2\n.EX\n");
    for (size_t i = 0; i < lines.count; i++) {
        buffer_print(a, out, "%s\n", escaped(a, text_trim(a, lines.items[i])));
    }
    buffer_print(a, out, ".EE\n.RE\n");
}

static const char *sections(arena *a)
{
    buffer out = {0};
    for (size_t i = 0; commands[i]; i++) {
        const command *c = commands[i];
        const char *heading = text_trim(a, text_format(a, "cusweep %s %s", c->name, c->operands));
        buffer_print(a, &out, ".SS \"%s\"\n%s\n", escaped(a, heading), escaped(a, c->details));
        add_options(a, &out, c);
        add_examples(a, &out, c);
    }
    return buffer_text(&out);
}

int manual_main(const text_list *arguments)
{
    SCOPED_ARENA(a);
    error err = {STATUS_USAGE, 0, "usage: cusweep " MANUAL_COMMAND " TEMPLATE OUTPUT"};
    const char *page = arguments->count == 2 ? file_read(a, NULL, arguments->items[0], &err) : NULL;
    if (page) {
        page = text_replace(a, page, "@VERSION@", CUSWEEP_VERSION);
        page = text_replace(a, page, "@COMMANDS@\n", sections(a));
    }
    if (page && file_write(arguments->items[1], page, strlen(page), &err)) {
        return STATUS_OK;
    }
    fprintf(stderr, "cusweep: %s\n", err.text);
    return (int)err.status;
}
