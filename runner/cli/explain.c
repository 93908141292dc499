#include <unistd.h>

#include "base/document.h"
#include "base/file.h"
#include "base/masker.h"
#include "cli/cli.h"
#include "diagnose/diagnose.h"

static const field diagnosis_fields[] = {
    FIELD(diagnosis, evidence, TEXT),
    FIELD(diagnosis, advice, TEXT),
    FIELD(diagnosis, also, TEXTS),
    FIELD(diagnosis, rule, TEXT),
    FIELD(diagnosis, gcc, TEXT),
    FIELD(diagnosis, cuda, TEXT),
    FIELD(diagnosis, torch, TEXT),
    FIELD(diagnosis, targets, TEXTS),
    {0},
};

static void print_json(arena *a, const diagnosis *found)
{
    json_t *object =
        document_own(a, json_pack("{ss so}", "cause", cause_id(found->cause), "line",
                                  found->line ? json_integer(found->line) : json_null()));
    json_object_update_new(object, record_to_json(found, diagnosis_fields));
    document_print(stdout, object);
}

static void print_text(arena *a, const diagnosis *found)
{
    printf("%s: %s\n", cause_id(found->cause), cause_title(found->cause));
    if (found->evidence) {
        printf("\n  line %ld: %s\n", found->line, found->evidence);
    }
    if (found->advice) {
        printf("\n%s\n", found->advice);
    }
    const char *const facts[][2] = {
        {"gcc ", found->gcc}, {"CUDA ", found->cuda}, {"torch ", found->torch}};
    text_list revealed = {0};
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        text_list_add_all(a, &revealed,
                          facts[i][1] ? text_format(a, "%s%s", facts[i][0], facts[i][1]) : NULL,
                          NULL);
    }
    text_list_extend(a, &revealed, &found->targets);
    if (revealed.count > 0) {
        printf("\nThe log names: %s\n", text_list_join(a, &revealed, ", "));
    }
    if (found->also.count > 0) {
        printf("\nLater, and independent of it: %s\n", text_list_join(a, &found->also, ", "));
    }
}

static status explain(const invocation *asked, error *err)
{
    const char *path = asked->operands.items[0];
    bool piped = text_equal(path, "-");
    const diagnose_hints nothing_known = {0};
    diagnosis found;
    if (piped ? !diagnose_stream(&found, asked->a, STDIN_FILENO, &nothing_known, err)
              : !diagnose_file(&found, asked->a, path, &nothing_known, err)) {
        return !piped && (!path_exists(path) || path_is_folder(path)) ? STATUS_USAGE : err->status;
    }
    if (found.no_log) {
        error_describe(err, STATUS_USAGE, "%s is %s", piped ? "the input" : path,
                       text_replace(asked->a, found.no_log, "FILE",
                                    piped ? "FILE" : text_quote(asked->a, path)));
        return err->status;
    }
    found.evidence = masker_text(asked->a, NULL, found.evidence);
    (option_wants_json(asked) ? print_json : print_text)(asked->a, &found);
    return STATUS_OK;
}

const command explain_command = {
    .name = "explain",
    .operands = "FILE|-",
    .summary = "find the cause in any build log",
    .details =
        "Finds the fault that stopped a build, quotes it, and says what to do. The log may come\n"
        "from anywhere, be pasted from a bug report, or be compressed. Needs no state.",
    .examples = "  cusweep explain build.log\n"
                "  pip install . 2>&1 | cusweep explain - --format json\n",
    .fewest = 1,
    .most = 1,
    .options = TAKES(FORMAT),
    .run = explain,
};
