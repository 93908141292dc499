#include "driver/doctor.h"
#include "base/document.h"
#include "cli/cli.h"

static status doctor(const invocation *asked, error *err)
{
    (void)err;
    static const field check_fields[] = {FIELD(machine_check, name, TEXT),
                                         FIELD(machine_check, ok, FLAG),
                                         FIELD(machine_check, detail, TEXT),
                                         {0}};
    const examination e = doctor_examine(asked->a, option_state(asked));
    json_t *checks = document_own(asked->a, json_array());
    EACH(check, &e) {
        json_array_append_new(checks, record_to_json(check, check_fields));
        if (!option_wants_json(asked)) {
            printf("%-8s %-11s %s\n", check->ok ? "ok" : "LACKING", check->name, check->detail);
        }
    }
    if (option_wants_json(asked)) {
        document_print(stdout, document_own(asked->a, json_pack("{sO}", "checks", checks)));
    }
    return STATUS_OK;
}

const command doctor_command = {
    .name = "doctor",
    .operands = "",
    .summary = "say what this machine has and lacks",
    .details =
        "Checks the compilers, helper programs, Slurm, sandbox, container engine and disks, and "
        "says\nwhat each lack costs.",
    .examples = "  cusweep doctor\n"
                "  cusweep doctor --format json\n",
    .options = TAKES(FORMAT),
    .run = doctor,
};
