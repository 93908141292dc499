#include "cli/complete.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "cli/cli.h"
#include "store/store.h"

/* Writes the man page from the tables of commands and options, as a step of cusweep's own build. */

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

typedef struct {
    invocation asked;       /* the words before the cursor's, without the command */
    const command *chosen;  /* or NULL */
    const char *typed;      /* of the word or value at the cursor */
    const char *shells_own; /* "files", "folders" or "nothing" */
    text_list candidates;
} completion;

static void offer_cells(completion *c)
{
    arena *a = c->asked.a;
    error ignored;
    const char *given = option_text(&c->asked, OPTION_STATE);
    const char *home = getenv("HOME");
    const char *state = given && home && text_starts(given, "~/") ? path_join(a, home, given + 2)
                                                                  : option_state(&c->asked);
    store *s = store_open(a, state, false, &ignored);
    if (s) {
        c->candidates = store_cell_ids(a, s, option_number(&c->asked, OPTION_RUN, 0));
    }
}

/* `placeholder` is a word of a usage line: "CELL", "NAME|MATRIX...", or a literal as "list". */
static void offer(completion *c, const char *placeholder)
{
    static const char *const files[] = {"MATRIX", "FILE", "BUNDLE", "PATH", NULL};
    static const char *const folders[] = {"DIR", "SOURCE", NULL};
    static const char *const cells[] = {"CELL", "SELECTOR", NULL};
    text_list kinds = text_split(c->asked.a, placeholder, "[]|.");
    for (size_t i = 0; i < kinds.count; i++) {
        if (text_among(kinds.items[i], files)) {
            c->shells_own = "files";
        } else if (text_among(kinds.items[i], folders)) {
            c->shells_own = "folders";
        } else if (text_among(kinds.items[i], cells)) {
            offer_cells(c);
        } else if (islower((unsigned char)*kinds.items[i])) {
            text_list_add(c->asked.a, &c->candidates, kinds.items[i]);
        }
    }
}

/* A usage line may have several forms: "list | install NAME... | remove NAME...". */
static void offer_operand(completion *c)
{
    arena *a = c->asked.a;
    const text_list *before = &c->asked.operands;
    text_list forms = text_split(a, text_replace(a, c->chosen->operands, " | ", "\n"), "\n");
    for (size_t i = 0; i < forms.count; i++) {
        text_list words = text_split(a, forms.items[i], " ");
        const char *last = words.items[words.count - 1];
        if (before->count > 0 && islower((unsigned char)*words.items[0]) &&
            !text_equal(words.items[0], before->items[0])) {
            continue;
        }
        if (before->count < words.count || strstr(last, "...")) {
            offer(c, before->count < words.count ? words.items[before->count] : last);
        }
    }
}

static void offer_for_command(completion *c, const char *open_option)
{
    arena *a = c->asked.a;
    option_views views = options_of(a, c->chosen);
    for (size_t i = 0; i < views.count; i++) {
        const option_view *o = &views.items[i];
        if (!open_option && *c->typed == '-') {
            text_list_add(a, &c->candidates, o->name);
        } else if (open_option && o->value &&
                   (text_equal(open_option, o->name) || text_equal(open_option, o->brief))) {
            c->candidates = o->choices;
            offer(c, o->value);
        }
    }
    if (!open_option && *c->typed != '-') {
        offer_operand(c);
    }
}

static void offer_commands(completion *c)
{
    for (size_t i = 0; commands[i]; i++) {
        text_list_add(c->asked.a, &c->candidates, commands[i]->name);
    }
    if (*c->typed == '-') {
        text_list_add_all(c->asked.a, &c->candidates, "--help", "--version", NULL);
    }
}

static bool parse_before(completion *c, const text_list *words)
{
    error ignored;
    c->asked = (invocation){.a = c->asked.a};
    if (!options_parse(&c->asked, words, &ignored)) {
        return false;
    }
    text_list *operands = &c->asked.operands;
    if (operands->count > 0) {
        c->chosen = command_find(c->asked.a, operands->items[0], &ignored);
        bool wants_command = operands->count == 1 && text_equal(operands->items[0], "help");
        *operands = (text_list){operands->items + 1, operands->count - 1};
        return c->chosen || wants_command;
    }
    return true;
}

static void find_candidates(completion *c, const char *line)
{
    arena *a = c->asked.a;
    /* The added letter makes a word at the cursor even where none is begun. */
    text_list words = text_words(a, text_format(a, "%sx", line));
    if (words.count < 2) {
        return;
    }
    const char *last = words.items[words.count - 1];
    text_list before = {words.items + 1, words.count - 2};
    const char *open_option = NULL;
    c->typed = text_slice(a, last, strlen(last) - 1);
    if (text_starts(c->typed, "--") && strchr(c->typed, '=')) {
        open_option = text_slice(a, c->typed, strcspn(c->typed, "="));
        c->typed += strlen(open_option) + 1;
    }
    bool parsed = parse_before(c, &before);
    if (!parsed && before.count > 0 && !open_option) {
        /* The last word may be an option that waits for its value. */
        open_option = before.items[--before.count];
        parsed = parse_before(c, &before);
    }
    if (parsed && c->chosen) {
        offer_for_command(c, open_option);
    } else if (parsed && !open_option) {
        offer_commands(c);
    }
}

int complete_main(const text_list *arguments)
{
    SCOPED_ARENA(a);
    if (arguments->count != 2) {
        return STATUS_USAGE;
    }
    completion c = {.asked = {.a = a}, .typed = "", .shells_own = "nothing"};
    find_candidates(&c, arguments->items[0]);
    puts(c.shells_own);
    /* The shell breaks words at "=" too, and keeps what comes before that. */
    size_t replaced = strlen(arguments->items[1]);
    size_t kept = strlen(c.typed) > replaced ? strlen(c.typed) - replaced : 0;
    for (size_t i = 0; i < c.candidates.count; i++) {
        const char *word = c.candidates.items[i];
        /* It inserts them unquoted, and ids may come from an imported file. */
        if (text_starts(word, c.typed) && text_equal(text_quote(a, word), word)) {
            puts(word + kept);
        }
    }
    return STATUS_OK;
}
