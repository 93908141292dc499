/* Any bytes as a build log: they are cleaned, and get a cause. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "diagnose/diagnose.h"
#include "fuzz.h"

/* Loading them takes far longer than reading one input. */
static const rule_list *rules_once(void)
{
    static arena *kept;
    static rule_list rules;
    if (!kept) {
        error err;
        kept = arena_new();
        fuzz_require(rules_load(&rules, kept, &err), "the rules load");
    }
    return &rules;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(a);
    int log = memfd_create("log", MFD_CLOEXEC);
    fuzz_require(log >= 0 && file_put(log, data, size) && lseek(log, 0, SEEK_SET) == 0,
                 "there is room for the log");
    diagnosis found;
    const diagnose_hints hints = {.failed = size % 2};
    const char *failure = engine_run(&found, a, rules_once(), log, &hints);
    if (!failure) {
        fuzz_require(found.cause == CAUSE_NONE ? size % 2 == 0 : found.advice != NULL,
                     "a failure has a cause, with advice");
        fuzz_require(!found.evidence || !strpbrk(found.evidence, "\n\r\033"),
                     "evidence is one clean line");
    } else {
        fuzz_require(*failure, "a refusal has a text");
    }
    close(log);
    return 0;
}
