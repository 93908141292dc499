#include <stdint.h>
#include <string.h>

#include "base/file.h"
#include "cli/cli.h"
#include "driver/forecast.h"
#include "toolchain/installed.h"
#include "toolchain/toolchain.h"

static void add_rows(json_t *rows, const toolchain_list *list, bool installed)
{
    for (size_t i = 0; i < list->count; i++) {
        const toolchain *t = &list->items[i];
        json_array_append_new(
            rows,
            json_pack("{ss ss ss so so}", "kind", t->kind, "version", t->version, "origin",
                      t->origin, "name", document_string(installed ? path_name(t->root) : NULL),
                      "path", document_string(t->program ? t->program : t->root)));
    }
}

static status list(const invocation *asked, error *err)
{
    (void)err;
    arena *a = asked->a;
    json_t *rows = json_array();
    const json_t *document = document_own(a, json_pack("{so}", "toolchains", rows));
    const toolchain_list found[] = {toolchain_on_machine(a, "gcc"),
                                    toolchain_on_machine(a, "clang"),
                                    toolchain_on_machine(a, "cuda"), toolchain_installed(a)};
    for (size_t i = 0; i < COUNT_OF(found); i++) {
        add_rows(rows, &found[i], i + 1 == COUNT_OF(found));
    }
    if (option_wants_json(asked)) {
        document_print(stdout, document);
        return STATUS_OK;
    }
    printf("%-9s %-12s %-28s %s\n", "KIND", "VERSION", "INSTALLED AS", "PATH");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *name = document_text(row, "name");
        printf("%-9s %-12s %-28s %s\n", document_text(row, "kind"), document_text(row, "version"),
               name ? name : "(the machine's)", document_text(row, "path"));
    }
    return STATUS_OK;
}

/* The operands after the verb, with "gcc 13", "gcc=13" and "gcc13" all as "gcc-13". */
static text_list names_given(const invocation *asked)
{
    arena *a = asked->a;
    text_list names = {0};
    for (size_t i = 1; i < asked->operands.count; i++) {
        const char *word = asked->operands.items[i];
        const char *kind = text_starts(word, "gcc")     ? "gcc"
                           : text_starts(word, "clang") ? "clang"
                           : text_starts(word, "cuda")  ? "cuda"
                                                        : NULL;
        const char *rest = kind ? word + strlen(kind) : "";
        if (kind && !*rest && i + 1 < asked->operands.count) {
            rest = asked->operands.items[++i];
        }
        const char *version = kind ? matrix_version(a, kind, rest + strspn(rest, "-=@")) : NULL;
        text_list_add(a, &names, version ? text_format(a, "%s-%s", kind, version) : word);
    }
    return names;
}

static status install(const invocation *asked, error *err)
{
    arena *a = asked->a;
    text_list names = names_given(asked);
    bool failed = false;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const char *kind = text_slice(a, name, strcspn(name, "-"));
        const char *version =
            name[strlen(kind)] ? matrix_version(a, kind, name + strlen(kind) + 1) : NULL;
        if (version && !text_equal(version, "all") &&
            (text_among(kind, compiler_kinds) || text_equal(kind, "cuda"))) {
            tools_install(a, &(toolchain_request){.kind = kind, .version = version}, &failed);
        } else if (!path_exists(name)) {
            error_describe(err, STATUS_USAGE,
                           "\"%s\" is neither a matrix file nor a name such as gcc-13 or cuda-12.9",
                           name);
            return err->status;
        } else if (!tools_install_for_matrix(&asked->options, name, &failed, err)) {
            return err->status;
        }
    }
    return failed ? STATUS_NO_ANSWER : STATUS_OK;
}

static status uninstall(const invocation *asked, error *err)
{
    arena *a = asked->a;
    text_list names = names_given(asked);
    text_list installed = installed_names(a);
    for (size_t i = 0; i < names.count; i++) {
        if (!text_list_has(&installed, names.items[i])) {
            error_describe(
                err, STATUS_USAGE, "cusweep has not installed \"%s\"; it has %s", names.items[i],
                installed.count > 0 ? text_list_join(a, &installed, ", ") : "installed nothing");
            return err->status;
        }
    }
    for (size_t i = 0; i < names.count; i++) {
        if (!installed_remove(names.items[i], err)) {
            return err->status;
        }
        printf("removed %s\n", names.items[i]);
    }
    return STATUS_OK;
}

static status toolchains(const invocation *asked, error *err)
{
    static const struct {
        const char *name;
        bool takes_names;
        status (*run)(const invocation *asked, error *err);
    } verbs[] = {{"list", false, list}, {"install", true, install}, {"remove", true, uninstall}};
    const char *verb = asked->operands.count > 0 ? asked->operands.items[0] : "list";
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        if (text_equal(verbs[i].name, verb) &&
            verbs[i].takes_names == (asked->operands.count > 1)) {
            return verbs[i].run(asked, err);
        }
    }
    error_describe(err, STATUS_USAGE, "usage: cusweep toolchains %s", toolchains_command.operands);
    return err->status;
}

const command toolchains_command = {
    .name = "toolchains",
    .operands = "list | install NAME|MATRIX... | remove NAME...",
    .summary = "list, install or remove compilers and toolkits",
    .details =
        "Lists the machine's toolchains and those that cusweep installed from conda-forge. The\n"
        "installed ones are shared by all sweeps, under $CUSWEEP_TOOLCHAINS (default:\n"
        "~/.cache/cusweep/toolchains). A sweep installs what it lacks by itself.",
    .examples = "  cusweep toolchains list\n"
                "  cusweep toolchains install gcc-13 cuda-12.9\n"
                "  cusweep toolchains install nightly.yaml     all that this matrix needs\n"
                "  cusweep toolchains remove gcc-13\n",
    .most = SIZE_MAX,
    .options = TAKES(FORMAT) | TAKES(ONLY),
    .run = toolchains,
};
