#include "toolchain/probe.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "container/container.h"
#include "model/target.h"
#include "toolchain/fingerprint.h"
#include "toolchain/installed.h"
#include "toolchain/kinds.h"
#include "toolchain/torch.h"

typedef struct {
    const char *words;
    cause cause;
} wording;

static const wording wordings[] = {
    {"Unsupported gpu architecture", CAUSE_ARCH_UNSUPPORTED},
    {"is not defined for option 'gpu-", CAUSE_ARCH_UNSUPPORTED},
    {"for non family-specific and family-specific", CAUSE_ARCH_UNSUPPORTED},
    {"unsupported GNU version", CAUSE_HOST_COMPILER_TOO_NEW},
    {"unsupported clang version", CAUSE_HOST_COMPILER_TOO_NEW},
    {"No space left on device", CAUSE_DISK_FULL},
    {"Killed", CAUSE_OUT_OF_MEMORY},
    {"gave no answer in", CAUSE_TIMEOUT},
    {"error", CAUSE_TOOLCHAIN_UNAVAILABLE},
    {"", CAUSE_TOOLCHAIN_UNAVAILABLE},
};

typedef struct {
    arena *a;
    const toolset *tools;
    const char *folder;
} prober;

static refusal read_failure(arena *a, const char *output)
{
    text_list lines = text_split(a, output, "\n");
    for (size_t i = 0; i < COUNT_OF(wordings); i++) {
        for (size_t j = 0; j < lines.count; j++) {
            const char *at = strstr(lines.items[j], wordings[i].words);
            if (at) {
                bool in_header = wordings[i].cause == CAUSE_HOST_COMPILER_TOO_NEW;
                const char *end = in_header ? strstr(at, " The nvcc flag") : NULL;
                return (refusal){.cause = wordings[i].cause,
                                 .evidence =
                                     end ? text_slice(a, at, (size_t)(end - at)) : lines.items[j]};
            }
        }
    }
    return (refusal){.cause = CAUSE_TOOLCHAIN_UNAVAILABLE,
                     .evidence = "nvcc failed without a word"};
}

/* Builds the empty kernel into a program or, with `dry`, only has nvcc check the request. */
static refusal try_kernel(const prober *p, const char *target_id, bool dry)
{
    arena *a = p->a;
    const toolchain *gcc = &p->tools->gcc;
    process_spec spec = identify_process(a, gcc);
    spec.folder = p->folder;
    /* Not by its path, in which nvcc would stumble over a comma or a quote. */
    text_list_add(a, &spec.env, "TMPDIR=.");
    text_list_add_all(a, &spec.argv, p->tools->cuda.program, "-ccbin", gcc->program, "empty.cu",
                      NULL);
    for (size_t i = 0; i < gcc->flags.count; i++) {
        text_list_add_all(a, &spec.argv, "-Xcompiler", gcc->flags.items[i], NULL);
    }
    text_list_add_all(a, &spec.argv, gcc->specs ? "-Xcompiler=-specs=gcc.specs" : NULL, NULL);
    text_list flags = target_flags(a, target_id);
    text_list_extend(a, &spec.argv, &flags);
    text_list_add_all(a, &spec.argv, dry ? "--dryrun" : NULL, NULL);

    const char *command = text_list_join(a, &spec.argv, " ");
    const char *key =
        text_format(a, "probe %s %s %s", gcc->fingerprint, p->tools->cuda.fingerprint, command);
    const char *note = installed_recall(a, key);
    const char *output = note ? note + 1 : NULL;
    if (!note && !p->folder) {
        return (refusal){.cause = CAUSE_NONE, .evidence = NULL};
    }
    bool works = note ? note[0] == '+' : container_capture(&output, a, gcc, &spec) == 0;
    refusal found =
        works ? (refusal){.cause = CAUSE_NONE, .evidence = NULL} : read_failure(a, output);
    const char *change = note ? NULL : intact_check(a, p->tools);
    if (change) {
        found = (refusal){.cause = CAUSE_TOOLCHAIN_UNAVAILABLE, .evidence = change};
    }
    if (!note && cause_family_of(found.cause) != FAMILY_MACHINE) {
        installed_remember(key, works ? "+" : text_format(a, "-%s", output));
    }
    if (p->folder) {
        fprintf(stderr, "cusweep: probe: %s\n%s", command, works ? "" : output);
    }
    return found;
}

refusal_list probe_toolchain(arena *a, const toolset *tools, const text_list *targets,
                             const char *scratch_folder)
{
    static const char kernel[] = "__global__ void empty() {}\nint main() { return 0; }\n";
    const prober p = {a, tools, scratch_folder};
    refusal_list refused = {0};
    error err;
    const char *specs = tools->gcc.specs ? tools->gcc.specs : "";
    if (scratch_folder &&
        (!file_write(path_join(a, scratch_folder, "empty.cu"), kernel, strlen(kernel), &err) ||
         !file_write(path_join(a, scratch_folder, "gcc.specs"), specs, strlen(specs), &err))) {
        cause why = err.system_code == ENOSPC ? CAUSE_DISK_FULL : CAUSE_TOOLCHAIN_UNAVAILABLE;
        LIST_ADD(a, &refused, (refusal){.cause = why, .evidence = text_copy(a, err.text)});
        return refused;
    }
    bool gcc_tried = false;
    for (size_t i = 0; i < targets->count; i++) {
        refusal found = try_kernel(&p, targets->items[i], true);
        if (found.cause == CAUSE_NONE && !gcc_tried) {
            found = try_kernel(&p, targets->items[i], false);
            gcc_tried = found.cause != CAUSE_ARCH_UNSUPPORTED;
            if (gcc_tried && found.cause != CAUSE_NONE) {
                LIST_ADD(a, &refused, found);
                continue;
            }
        }
        if (found.cause != CAUSE_NONE) {
            found.target = targets->items[i];
            LIST_ADD(a, &refused, found);
        }
    }
    if (tools->torch.kind && scratch_folder) {
        torch_probe(&refused, a, tools, targets);
    }
    return refused;
}
