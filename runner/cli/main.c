#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/masker.h"
#include "cli/cli.h"
#include "cli/complete.h"
#include "container/container.h"
#include "executor/worker.h"
#include "gpu/job.h"
#include "job/contained.h"
#include "shim/shim.h"
#include "source/source.h"

/* What cusweep, its build and its completion start, and no user does. */
static const struct {
    const char *name;
    int (*run)(const text_list *arguments);
} hidden[] = {
    {SHIM_COMMAND, shim_main},     {INSIDE_COMMAND, inside_main},
    {WORKER_COMMAND, worker_main}, {COMPLETE_COMMAND, complete_main},
    {MANUAL_COMMAND, manual_main}, {GPU_JOB_COMMAND, gpu_job_main},
};

static void print_overview(FILE *to)
{
    fputs("cusweep finds with which gcc, CUDA and GPU target a project really builds, and why "
          "not.\n\n"
          "usage: cusweep COMMAND [OPTIONS]\n\nCommands:\n",
          to);
    for (size_t i = 0; commands[i]; i++) {
        fprintf(to, "  %-12s %s\n", commands[i]->name, commands[i]->summary);
    }
    fputs("\nExamples:\n"
          "  cusweep init .                 write cusweep.yaml for the project in this folder\n"
          "  cusweep run cusweep.yaml       sweep it; the page is .cusweep/site/index.html\n"
          "  cusweep log gcc13-cuda12.9-sm_80\n"
          "  cusweep run --help             a command's options and examples\n\n"
          "Exit codes: 0 every required cell passes; 1 one does not; 2 bad usage or matrix file;\n"
          "3 no answer; 128+N stopped by signal N.\n",
          to);
}

static const char *shift(text_list *words)
{
    if (words->count == 0) {
        return NULL;
    }
    words->count--;
    return *words->items++;
}

/* Jobs, hooks and Slurm's records all get our environment, and /proc shows it as it first was. */
static const char *take_token(arena *a)
{
    char *value = getenv(SOURCE_TOKEN_VARIABLE);
    if (!value) {
        return NULL;
    }
    const char *token = text_trim(a, value);
    explicit_bzero(value, strlen(value));
    unsetenv(SOURCE_TOKEN_VARIABLE);
    return *token ? token : NULL;
}

static status dispatch(arena *a, const text_list *words, error *err)
{
    invocation asked = {.a = a, .options.token = take_token(a)};
    if (!options_parse(&asked, words, err)) {
        return err->status;
    }
    const char *name = shift(&asked.operands);
    bool help = option_text(&asked, OPTION_HELP) || text_equal(name, "help");
    name = text_equal(name, "help") ? shift(&asked.operands) : name;
    if (!name) {
        print_overview(help ? stdout : stderr);
        return help ? STATUS_OK : STATUS_USAGE;
    }
    const command *chosen = command_find(a, name, err);
    if (chosen && help) {
        options_print_help(chosen);
        return STATUS_OK;
    }
    return chosen && options_check(&asked, chosen, err) ? chosen->run(&asked, err) : err->status;
}

int main(int argc, char **argv)
{
    text_list words = {(const char **)argv + 1, (size_t)argc - 1};
    text_list rest = words;
    const char *first = shift(&rest);
    for (size_t i = 0; i < COUNT_OF(hidden); i++) {
        if (text_equal(first, hidden[i].name)) {
            return hidden[i].run(&rest);
        }
    }
    if (text_equal(first, "--version")) {
        puts("cusweep " CUSWEEP_VERSION);
        return STATUS_OK;
    }
    SCOPED_ARENA(a);
    error err = {0};
    status code = dispatch(a, &words, &err);
    if ((fflush(stdout) != 0 || ferror(stdout)) && !*err.text) {
        error_describe_system(&err, "cannot write the output");
        code = err.status;
    }
    if (*err.text && code != STATUS_OK) {
        /* A mistake in a file starts with its place, as editors expect. */
        const char *colon = strchr(err.text, ':');
        bool placed = code == STATUS_USAGE && colon && colon[1] >= '1' && colon[1] <= '9';
        fprintf(stderr, "%s%s\n", placed ? "" : "cusweep: ", masker_text(a, NULL, err.text));
    }
    return (int)code;
}
