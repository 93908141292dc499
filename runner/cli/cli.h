/* The command line: what was asked for, and the commands that answer. */
#ifndef CUSWEEP_CLI_CLI_H
#define CUSWEEP_CLI_CLI_H

#include <stdint.h>

#include "base/error.h"
#include "driver/options.h"

typedef enum {
    OPTION_REF,
    OPTION_WORKTREE,
    OPTION_ONLY,
    OPTION_JOBS,
    OPTION_ISOLATE,
    OPTION_REBUILD,
    OPTION_RETRY_FAILED,
    OPTION_FAIL_FAST,
    OPTION_BISECT,
    OPTION_NO_NOTIFY,
    OPTION_WAIT,
    OPTION_SHARD,
    OPTION_BUDGET,
    OPTION_SAMPLE,
    OPTION_EXECUTOR,
    OPTION_NO_SANDBOX,
    OPTION_REQUIRE_SANDBOX,
    OPTION_GOOD,
    OPTION_AGAINST,
    OPTION_STAGE,
    OPTION_NAME,
    OPTION_NO_TRY,
    OPTION_FETCH,
    OPTION_CI,
    OPTION_SCRIPT,
    OPTION_OLDER_THAN,
    OPTION_KEEP,
    OPTION_MAX_SIZE,
    OPTION_DRY_RUN,
    OPTION_ARTIFACTS,
    OPTION_INDEX,
    OPTION_ALLOW_NEW,
    OPTION_RUN,
    OPTION_OUT,
    OPTION_FORMAT,
    OPTION_STATE,
    OPTION_HELP,
    OPTION_COUNT
} option_id;

typedef struct {
    arena *a;
    text_list operands;
    text_list given[OPTION_COUNT]; /* every value of each option; "" for a switch */
    run_options options;           /* the same, typed, once options_check has passed */
} invocation;

typedef struct {
    const char *name;
    const char *operands; /* as the usage line shows them */
    const char *summary;
    const char *details, *examples;
    size_t fewest, most;             /* operands */
    uint64_t options;                /* a set of TAKES(...), beside --state and --help */
    const char *const *formats;      /* of --format, ended by NULL; table and json when absent */
    const char *helps[OPTION_COUNT]; /* of the options that mean something else here */

    /* Returns the exit code. With a text in `err`, that is printed. */
    status (*run)(const invocation *asked, error *err);
} command;

#define TAKES(name) (UINT64_C(1) << OPTION_##name)

extern const command init_command, plan_command, run_command, results_command, log_command,
    repro_command, explain_command, report_command, diff_command, gate_command, bisect_command,
    export_command, import_command, check_command, toolchains_command, doctor_command, gc_command,
    kernels_command, artifacts_command;

/* In the order of the help, and ended by NULL. */
extern const command *const commands[];

/* NULL, with a near name, when there is none. */
const command *command_find(arena *a, const char *name, error *err);

/* Sorts the words into options and operands. Options may come anywhere before "--". */
bool options_parse(invocation *out, const text_list *words, error *err);

/* Whether the command takes what was given. */
bool options_check(invocation *asked, const command *c, error *err);

/* One option of a command, for the help, the man page and completion. */
typedef struct {
    option_id id;
    const char *name;
    const char *brief; /* or NULL */
    const char *value; /* such as "DIR"; NULL for a switch */
    const char *label; /* "-j, --jobs N" */
    const char *help;
    text_list choices; /* of its value, where they are few */
} option_view;

typedef struct {
    option_view *items;
    size_t count;
} option_views;

option_views options_of(arena *a, const command *c);

void options_print_help(const command *c);

/* The last value given, or NULL. */
const char *option_text(const invocation *asked, option_id id);
long option_number(const invocation *asked, option_id id, long otherwise);
bool option_wants_json(const invocation *asked);
const char *option_state(const invocation *asked); /* absolute */

/* Ends a message with `; did you mean "x"?` where one of `choices` is near. */
const char *options_suggestion(arena *a, const char *typed, const text_list *choices);

#endif
