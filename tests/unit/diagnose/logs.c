#include "logs.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "diagnose/diagnose.h"
#include "unit.h"

static void close_descriptor(void *descriptor)
{
    close(*(int *)descriptor);
}

int log_descriptor(arena *a, const char *data, size_t size)
{
    int *descriptor = arena_alloc(a, 1, sizeof *descriptor);
    *descriptor = memfd_create("log", MFD_CLOEXEC);
    assert_true(*descriptor >= 0);
    arena_defer(a, close_descriptor, descriptor);
    assert_true(file_put(*descriptor, data, size));
    assert_int_equal(lseek(*descriptor, 0, SEEK_SET), 0);
    return *descriptor;
}

diagnosis log_diagnose_with(arena *a, const char *text, const diagnose_hints *hints)
{
    diagnosis found;
    error err;
    if (!diagnose_stream(&found, a, log_descriptor(a, text, strlen(text)), hints, &err)) {
        fail_msg("%s", err.text);
    }
    return found;
}

diagnosis log_diagnose(arena *a, const char *text)
{
    return log_diagnose_with(a, text, &(diagnose_hints){0});
}

diagnosis log_diagnose_by(arena *a, const rule_list *rules, const char *data, size_t size)
{
    diagnosis found;
    assert_null(engine_run(&found, a, rules, log_descriptor(a, data, size), &(diagnose_hints){0}));
    return found;
}

rule_list log_rules(arena *a)
{
    rule_list rules;
    error err;
    if (!rules_load(&rules, a, &err)) {
        fail_msg("%s", err.text);
    }
    return rules;
}

void assert_cause(const char *text, cause expected)
{
    SCOPED_ARENA(a);
    diagnosis found = log_diagnose(a, text);
    if (found.cause != expected) {
        fail_msg("expected %s, got %s by %s for:\n%s", cause_id(expected), cause_id(found.cause),
                 found.rule ? found.rule : "no rule", text);
    }
}
