#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "cli/cli.h"
#include "driver/launch.h"
#include "init/workflow.h"

const command *const commands[] = {
    &init_command,  &plan_command,       &run_command,    &results_command, &log_command,
    &repro_command, &explain_command,    &report_command, &diff_command,    &kernels_command,
    &gate_command,  &artifacts_command,  &bisect_command, &export_command,  &import_command,
    &check_command, &toolchains_command, &doctor_command, &gc_command,      NULL};

const command *command_find(arena *a, const char *name, error *err)
{
    text_list names = {0};
    for (size_t i = 0; commands[i]; i++) {
        if (text_equal(commands[i]->name, name)) {
            return commands[i];
        }
        text_list_add(a, &names, commands[i]->name);
    }
    const char *near = options_suggestion(a, name, &names);
    error_describe(err, STATUS_USAGE, "unknown command \"%s\"%s", name,
                   *near ? near : "; see `cusweep --help`");
    return NULL;
}

typedef struct {
    const char *name;
    const char *brief; /* or NULL */
    const char *value; /* NULL for a switch */
    const char *help;
    bool (*accepts)(const char *value);
    const char *expected;
} option;

static bool is_count(const char *value)
{
    char *end = NULL;
    errno = 0;
    return strtol(value, &end, 10) >= 1 && !*end && errno == 0;
}

static bool is_stage(const char *value)
{
    return text_among(value, (const char *const[]){"build", "load", "gpu", NULL});
}

static double seconds_of(const char *value)
{
    SCOPED_ARENA(a);
    return value ? matrix_duration(a, value) : 0;
}

/* A bare number would be taken for minutes as often as for seconds. */
static bool is_budget(const char *value)
{
    return seconds_of(value) > 0 && value[strspn(value, "0123456789")];
}

static bool is_sample(const char *value)
{
    return text_equal(value, "pairwise");
}

static const option options[OPTION_COUNT] = {
    [OPTION_REF] = {"--ref", NULL, "REF", "the branch, tag or commit, instead of source.ref", NULL,
                    NULL},
    [OPTION_WORKTREE] = {"--worktree", NULL, NULL, "build a local repository's files as they are",
                         NULL, NULL},
    [OPTION_ONLY] = {"--only", NULL, "SELECTOR",
                     "only these cells: gcc=13,cuda=12.9 or a glob of ids; repeatable", NULL, NULL},
    [OPTION_JOBS] = {"--jobs", "-j", "N", "compilers at once, over all builds (default: the cores)",
                     is_count, "a number from 1 up"},
    [OPTION_ISOLATE] = {"--isolate", NULL, NULL, "use no earlier verdict and no compiler cache",
                        NULL, NULL},
    [OPTION_REBUILD] = {"--rebuild", NULL, NULL,
                        "reuse no verdict, and take nothing from the compiler cache", NULL, NULL},
    [OPTION_FAIL_FAST] = {"--fail-fast", NULL, NULL,
                          "stop at the first required cell that does not pass", NULL, NULL},
    [OPTION_NO_SANDBOX] = {"--no-sandbox", NULL, NULL,
                           "do without bubblewrap: the project's code gets all your rights", NULL,
                           NULL},
    [OPTION_RETRY_FAILED] = {"--retry-failed", NULL, NULL, "reuse no earlier verdict but pass",
                             NULL, NULL},
    [OPTION_FETCH] = {"--fetch", NULL, NULL,
                      "run build.fetch, with the network, and try what follows", NULL, NULL},
    [OPTION_NO_TRY] = {"--no-try", NULL, NULL, "only read the project; run none of its code", NULL,
                       NULL},
    [OPTION_CI] = {"--ci", NULL, "SERVICE", "also write a workflow for github or gitlab",
                   workflow_knows, "github or gitlab"},
    [OPTION_INDEX] = {"--index", NULL, NULL, "also write an index of the wheels, for pip", NULL,
                      NULL},
    [OPTION_BISECT] = {"--bisect", NULL, NULL, "find the first bad commit of each new finding",
                       NULL, NULL},
    [OPTION_NO_NOTIFY] = {"--no-notify", NULL, NULL, "do not run the matrix file's notify command",
                          NULL, NULL},
    [OPTION_WAIT] = {"--wait", NULL, NULL,
                     "wait for another run on this state, instead of refusing", NULL, NULL},
    [OPTION_SHARD] = {"--shard", NULL, "K/N", "only the Kth of N parts of the matrix", NULL, NULL},
    [OPTION_BUDGET] = {"--budget", NULL, "TIME",
                       "the most telling cells first, and stop after this time", is_budget,
                       "a time such as 90s, 20m or 1h30m"},
    [OPTION_SAMPLE] = {"--sample", NULL, "pairwise",
                       "only enough cells to have each pair of axis values", is_sample, "pairwise"},
    [OPTION_EXECUTOR] = {"--executor", NULL, "NAME", "where builds run: local (default) or slurm",
                         launch_knows_executor, "local or slurm"},
    [OPTION_REQUIRE_SANDBOX] = {"--require-sandbox", NULL, NULL,
                                "stop where bubblewrap cannot run, even if no cell needs it", NULL,
                                NULL},
    [OPTION_GOOD] = {"--good", NULL, "REF", "a branch, tag or commit at which the cell passes",
                     NULL, NULL},
    [OPTION_AGAINST] = {"--against", NULL, "REF",
                        "also require each cell that passed at this earlier release", NULL, NULL},
    [OPTION_STAGE] = {"--stage", NULL, "STAGE",
                      "the stage that a pass must have reached: build, load or gpu", is_stage,
                      "build, load or gpu"},
    [OPTION_NAME] = {"--name", NULL, "NAME",
                     "the matrix of this name (default: that of the latest run)", NULL, NULL},
    [OPTION_SCRIPT] = {"--script", NULL, NULL, "print a script that works without cusweep, instead",
                       NULL, NULL},
    [OPTION_OLDER_THAN] = {"--older-than", NULL, "AGE", "remove runs older than this, such as 90d",
                           NULL, NULL},
    [OPTION_KEEP] = {"--keep", NULL, "N", "remove all but the latest N runs of each matrix",
                     is_count, "a number from 1 up"},
    [OPTION_MAX_SIZE] = {"--max-size", NULL, "SIZE",
                         "remove the oldest until the state fits, such as 10G", NULL, NULL},
    [OPTION_DRY_RUN] = {"--dry-run", NULL, NULL, "say what would be removed, and remove nothing",
                        NULL, NULL},
    [OPTION_ARTIFACTS] = {"--artifacts", NULL, NULL,
                          "include what check.gpu needs on another machine", NULL, NULL},
    [OPTION_ALLOW_NEW] = {"--allow-new", NULL, NULL,
                          "let parts that do not fit an incomplete run begin another", NULL, NULL},
    [OPTION_RUN] = {"--run", NULL, "N", "that run (default: the latest)", is_count,
                    "a run's number"},
    [OPTION_OUT] = {"--out", "-o", "PATH", "where to write", NULL, NULL},
    [OPTION_FORMAT] = {"--format", NULL, "FORMAT", NULL, NULL, NULL},
    [OPTION_STATE] = {"--state", NULL, "DIR",
                      "where results, logs and mirrors are kept (default: .cusweep)", NULL, NULL},
    [OPTION_HELP] = {"--help", "-h", NULL, "show this help", NULL, NULL},
};

const char *options_suggestion(arena *a, const char *typed, const text_list *choices)
{
    const char *near = text_suggest(typed, choices->items);
    return near ? text_format(a, "; did you mean \"%s\"?", near) : "";
}

/* `*joined` gets a value that is part of the word, as in --jobs=4 and -j4. */
static bool find_option(option_id *id, const char **joined, arena *a, const char *word, error *err)
{
    const char *name = text_slice(a, word, word[1] == '-' ? strcspn(word, "=") : 2);
    text_list names = {0};
    for (*id = 0; *id < OPTION_COUNT; ++*id) {
        if (text_equal(name, options[*id].name) || text_equal(name, options[*id].brief)) {
            const char *rest = word + strlen(name);
            *joined = !*rest ? NULL : rest + (*rest == '=');
            return true;
        }
        text_list_add(a, &names, options[*id].name);
    }
    name = word[1] == '-' ? name : word;
    return error_set(err, STATUS_USAGE, "unknown option \"%s\"%s", name,
                     options_suggestion(a, name, &names));
}

static bool take_option(invocation *out, const text_list *words, size_t *i, error *err)
{
    option_id id = 0;
    const char *value = NULL;
    if (!find_option(&id, &value, out->a, words->items[*i], err)) {
        return false;
    }
    const option *o = &options[id];
    if (!o->value && value) {
        return error_set(err, STATUS_USAGE, "%s takes no value", o->name);
    }
    if (o->value && !value && *i + 1 < words->count && !text_starts(words->items[*i + 1], "--")) {
        value = words->items[++*i];
    }
    if (o->value && (!value || !*value)) {
        return error_set(err, STATUS_USAGE, "%s needs a value: %s %s", o->name, o->name, o->value);
    }
    if (o->accepts && !o->accepts(value)) {
        return error_set(err, STATUS_USAGE, "%s takes %s, not \"%s\"", o->name, o->expected, value);
    }
    text_list_add(out->a, &out->given[id], value ? value : "");
    return true;
}

bool options_parse(invocation *out, const text_list *words, error *err)
{
    bool only_operands = false;
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (only_operands || word[0] != '-' || !word[1]) {
            text_list_add(out->a, &out->operands, word);
        } else if (text_equal(word, "--")) {
            only_operands = true;
        } else if (!take_option(out, words, &i, err)) {
            return false;
        }
    }
    return true;
}

static bool takes(const command *c, option_id id)
{
    return (c->options | TAKES(STATE) | TAKES(HELP)) & (UINT64_C(1) << id);
}

static const char *const *formats_of(const command *c)
{
    static const char *const usual[] = {"table", "json", NULL};
    return c->formats ? c->formats : usual;
}

/* "table, json or csv"; `first` follows the first of them. */
static const char *formats_text(arena *a, const command *c, const char *first)
{
    const char *const *names = formats_of(c);
    buffer text = {0};
    buffer_print(a, &text, "%s%s", *names, first);
    for (names++; *names; names++) {
        buffer_print(a, &text, "%s%s", names[1] ? ", " : " or ", *names);
    }
    return text.data;
}

static void type_options(invocation *asked)
{
    asked->options = (run_options){.a = asked->a,
                                   .state = option_state(asked),
                                   .typed_state = option_text(asked, OPTION_STATE),
                                   .token = asked->options.token,
                                   .ref = option_text(asked, OPTION_REF),
                                   .shard = option_text(asked, OPTION_SHARD),
                                   .executor = option_text(asked, OPTION_EXECUTOR),
                                   .against = option_text(asked, OPTION_AGAINST),
                                   .stage = option_text(asked, OPTION_STAGE),
                                   .worktree = option_text(asked, OPTION_WORKTREE),
                                   .isolate = option_text(asked, OPTION_ISOLATE),
                                   .rebuild = option_text(asked, OPTION_REBUILD),
                                   .retry_failed = option_text(asked, OPTION_RETRY_FAILED),
                                   .fail_fast = option_text(asked, OPTION_FAIL_FAST),
                                   .bisect = option_text(asked, OPTION_BISECT),
                                   .no_notify = option_text(asked, OPTION_NO_NOTIFY),
                                   .wait = option_text(asked, OPTION_WAIT),
                                   .no_sandbox = option_text(asked, OPTION_NO_SANDBOX),
                                   .require_sandbox = option_text(asked, OPTION_REQUIRE_SANDBOX),
                                   .budget_s = seconds_of(option_text(asked, OPTION_BUDGET)),
                                   .began = process_clock(),
                                   .sampled = option_text(asked, OPTION_SAMPLE),
                                   .only = asked->given[OPTION_ONLY],
                                   .jobs = option_number(asked, OPTION_JOBS, 0)};
}

bool options_check(invocation *asked, const command *c, error *err)
{
    type_options(asked);
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        if (asked->given[id].count > 0 && !takes(c, id)) {
            return error_set(err, STATUS_USAGE, "%s does not take %s; see `cusweep %s --help`",
                             c->name, options[id].name, c->name);
        }
    }
    for (size_t i = 0; i < asked->given[OPTION_FORMAT].count; i++) {
        const char *format = asked->given[OPTION_FORMAT].items[i];
        if (!text_among(format, formats_of(c))) {
            return error_set(err, STATUS_USAGE, "--format takes %s, not \"%s\"",
                             formats_text(asked->a, c, ""), format);
        }
    }
    if (asked->operands.count > c->most) {
        return error_set(err, STATUS_USAGE, "unexpected \"%s\"; usage: cusweep %s %s",
                         asked->operands.items[c->most], c->name, c->operands);
    }
    return asked->operands.count >= c->fewest ||
           error_set(err, STATUS_USAGE, "usage: cusweep %s %s", c->name, c->operands);
}

/* Where `expected` lists alternatives, they are those of its words that the option accepts. */
static text_list choices_of(arena *a, const command *c, option_id id)
{
    const option *o = &options[id];
    text_list choices = {0};
    for (const char *const *name = formats_of(c); id == OPTION_FORMAT && *name; name++) {
        text_list_add(a, &choices, *name);
    }
    bool lists = o->accepts && strstr(o->expected, " or ");
    text_list words = text_split(a, lists ? o->expected : "", ", ");
    for (size_t i = 0; lists && i < words.count; i++) {
        if (o->accepts(words.items[i])) {
            text_list_add(a, &choices, words.items[i]);
        }
    }
    return choices;
}

option_views options_of(arena *a, const command *c)
{
    option_views views = {0};
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        const option *o = &options[id];
        if (takes(c, id)) {
            const char *label =
                text_format(a, "%s%s%s%s%s", o->brief ? o->brief : "", o->brief ? ", " : "",
                            o->name, o->value ? " " : "", o->value ? o->value : "");
            const char *help = id == OPTION_FORMAT ? formats_text(a, c, " (default)")
                               : c->helps[id]      ? c->helps[id]
                                                   : o->help;
            LIST_ADD(
                a, &views,
                (option_view){id, o->name, o->brief, o->value, label, help, choices_of(a, c, id)});
        }
    }
    return views;
}

void options_print_help(const command *c)
{
    SCOPED_ARENA(a);
    printf("usage: cusweep %s %s%s[OPTIONS]\n\n%s\n\nOptions:\n", c->name, c->operands,
           *c->operands ? " " : "", c->details);
    option_views views = options_of(a, c);
    for (size_t i = 0; i < views.count; i++) {
        printf("  %-20s %s\n", views.items[i].label, views.items[i].help);
    }
    printf("\nExamples:\n%s", c->examples);
}

const char *option_text(const invocation *asked, option_id id)
{
    const text_list *values = &asked->given[id];
    return values->count > 0 ? values->items[values->count - 1] : NULL;
}

long option_number(const invocation *asked, option_id id, long otherwise)
{
    const char *value = option_text(asked, id);
    return value ? strtol(value, NULL, 10) : otherwise;
}

bool option_wants_json(const invocation *asked)
{
    return text_equal(option_text(asked, OPTION_FORMAT), "json");
}

const char *option_state(const invocation *asked)
{
    const char *given = option_text(asked, OPTION_STATE);
    const char *real = path_real(asked->a, given ? given : ".cusweep");
    return real ? real : path_absolute(asked->a, NULL, given ? given : ".cusweep");
}
