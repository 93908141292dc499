#include "cli/cli.h"

const command *const commands[] = {&init_command,    &plan_command,   &run_command,
                                   &results_command, &log_command,    &repro_command,
                                   &explain_command, &report_command, &diff_command,
                                   &gate_command,    &bisect_command, &export_command,
                                   &import_command,  &check_command,  &toolchains_command,
                                   &doctor_command,  &gc_command,     NULL};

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
