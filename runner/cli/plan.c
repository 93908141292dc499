#include <stdio.h>
#include <string.h>

#include "cli/cli.h"
#include "driver/forecast.h"
#include "plan/shard.h"

enum {
    GITHUB_MOST_JOBS = 256
};

static json_t *number_or_null(long number)
{
    return number > 0 ? json_integer(number) : json_null();
}

static json_t *cell_json(const grid *g, size_t position, const forecast *ahead)
{
    json_t *axes = json_object();
    for (size_t i = 0; i < g->axes.count; i++) {
        const char *value = g->items[position].values[i];
        document_set_text(axes, i == AXIS_GCC ? compiler_kind(value) : g->axes.items[i],
                          i == AXIS_GCC ? compiler_version(value) : value);
    }
    json_t *row = json_pack("{ss so}", "id", g->items[position].id, "axes", axes);
    if (ahead->cells) {
        json_object_set_new(row, "build", number_or_null((long)ahead->cells[position].build));
        json_object_set_new(row, "reused_from", number_or_null(ahead->cells[position].reused_from));
    }
    return row;
}

/* One cell at a time, so that a huge plan is never all in memory as JSON. */
static void print_json(const grid *g, const forecast *ahead)
{
    const char *separator = "";
    fputs("{\"cells\": [", stdout);
    for (size_t i = 0; i < g->count; i++) {
        SCOPED_ARENA(a);
        if (g->items[i].selected) {
            printf("%s\n  %s", separator,
                   document_dump(a, document_own(a, cell_json(g, i, ahead))));
            separator = ",";
        }
    }
    SCOPED_ARENA(a);
    json_t *rest = document_own(
        a, json_pack("{so so so so}", "within_budget",
                     ahead->fitting < 0 ? json_null() : json_integer(ahead->fitting), "builds",
                     ahead->cells ? json_integer((json_int_t)ahead->builds) : json_null(),
                     "to_install", document_strings(&ahead->missing), "expected_s",
                     ahead->expected_s < 0 ? json_null() : json_real(ahead->expected_s)));
    printf("\n], %s\n", document_dump(a, rest) + strlen("{"));
}

static const char *fate_text(arena *a, const fate *f)
{
    if (f->reused_from) {
        return text_format(a, "%s, reused from run %ld", verdict_name(f->verdict), f->reused_from);
    }
    return f->build ? text_format(a, "build %zu", f->build) : verdict_name(f->verdict);
}

static void print_table(const grid *g, const forecast *ahead)
{
    size_t width = 0;
    size_t count = 0;
    size_t reused = 0;
    for (size_t i = 0; i < g->count; i++) {
        width = strlen(g->items[i].id) > width ? strlen(g->items[i].id) : width;
    }
    for (size_t i = 0; i < g->count; i++) {
        SCOPED_ARENA(a);
        if (g->items[i].selected && ahead->cells) {
            printf("%-*s  %s\n", (int)width, g->items[i].id, fate_text(a, &ahead->cells[i]));
            reused += ahead->cells[i].reused_from > 0;
        } else if (g->items[i].selected) {
            puts(g->items[i].id);
        }
        count += g->items[i].selected;
    }
    SCOPED_ARENA(a);
    printf("\n%zu %s", count, count == 1 ? "cell" : "cells");
    if (!ahead->cells) {
        puts(". With --only, a smaller part shows its builds and what will be reused.");
        return;
    }
    printf(": %zu %s, %zu reused. Expected time: %s.\n", ahead->builds,
           ahead->builds == 1 ? "build" : "builds", reused,
           ahead->expected_s < 0 ? "not known before the first run"
                                 : text_format(a, "about %s", text_duration(a, ahead->expected_s)));
    if (ahead->fitting >= 0) {
        printf("The budget is enough for about %s.\n",
               text_amount(a, (size_t)ahead->fitting, "build"));
    }
    if (ahead->left_out > 0) {
        printf("The sample leaves out %s, but for the neighbours of a failure.\n",
               text_amount(a, ahead->left_out, "cell"));
    }
    if (ahead->missing.count > 0) {
        printf("Not on this machine yet: %s.\n", text_list_join(a, &ahead->missing, ", "));
    }
}

/* On one line, as $GITHUB_OUTPUT wants it. No job is without cells. */
static void print_github(const invocation *asked, const grid *g)
{
    size_t groups = 0;
    shard_groups(&groups, asked->a, g);
    size_t jobs = (size_t)option_number(asked, OPTION_JOBS, GITHUB_MOST_JOBS);
    jobs = jobs < GITHUB_MOST_JOBS ? jobs : GITHUB_MOST_JOBS;
    jobs = jobs < groups ? jobs : groups;
    fputs("{\"include\":[", stdout);
    for (size_t job = 1; job <= jobs; job++) {
        printf("%s{\"shard\":\"%zu/%zu\",\"name\":\"%zu-of-%zu\"}", job > 1 ? "," : "", job, jobs,
               job, jobs);
    }
    puts("]}");
}

static status list_cells(const invocation *asked, error *err)
{
    loaded file;
    forecast ahead;
    bool github = text_equal(option_text(asked, OPTION_FORMAT), "github");
    if (github && option_text(asked, OPTION_SHARD)) {
        error_describe(err, STATUS_USAGE,
                       "--format github chooses the shards itself; -j N allows it at most N");
        return err->status;
    }
    if (github && (asked->options.sampled || asked->options.budget_s > 0)) {
        error_describe(
            err, STATUS_USAGE,
            "--format github lists shards; give --budget and --sample to each shard's run");
        return err->status;
    }
    if (!load_matrix(&file, &asked->options, asked->operands.items[0], false, err)) {
        return err->status;
    }
    if (github) {
        print_github(asked, &file.grid);
        return STATUS_OK;
    }
    if (!forecast_make(&ahead, &asked->options, &file, err)) {
        return err->status;
    }
    (option_wants_json(asked) ? print_json : print_table)(&file.grid, &ahead);
    return STATUS_OK;
}

const command plan_command = {
    .name = "plan",
    .operands = "MATRIX",
    .summary = "check a matrix file, and list its cells and builds",
    .details =
        "Lists the cells of a matrix file with the build that will decide each, what will be\n"
        "reused, and the expected time. Builds and installs nothing.\n"
        "--format github prints a GitHub Actions matrix of shards instead, of at most -j N jobs.",
    .examples = "  cusweep plan nightly.yaml\n"
                "  cusweep plan nightly.yaml --ref v1.2.0 --only cuda=12 --format json\n"
                "  cusweep plan nightly.yaml --shard 2/3\n",
    .fewest = 1,
    .most = 1,
    .options = TAKES(REF) | TAKES(WORKTREE) | TAKES(ONLY) | TAKES(JOBS) | TAKES(ISOLATE) |
               TAKES(REBUILD) | TAKES(RETRY_FAILED) | TAKES(NO_SANDBOX) | TAKES(FORMAT) |
               TAKES(SHARD) | TAKES(BUDGET) | TAKES(SAMPLE),
    .formats = (const char *const[]){"table", "json", "github", NULL},
    .run = list_cells,
};
