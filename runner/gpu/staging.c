#include "gpu/staging.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "recipe/recipe.h"
#include "sandbox/bubblewrap.h"
#include "sandbox/secrets.h"
#include "toolchain/kinds.h"
#include "toolchain/toolchain.h"

enum {
    LONGEST_TIMEOUT_S = 30 * 24 * 3600
};

/* An extension is bound to the minor versions of Python and torch, and to the major one of CUDA. */
static const char *torch_label(arena *a, const toolchain *torch)
{
    return text_format(a, "Python %s with torch %s for CUDA %s", version_cut(a, torch->python, 2),
                       version_cut(a, torch->version, 2), version_cut(a, torch->cuda, 1));
}

static const char *borrow_torch(toolchain *out, arena *a, const toolchain *built)
{
    text_list pythons = {0};
    text_list_add_all(a, &pythons, "python", "python3",
                      text_format(a, "python%s", version_cut(a, built->python, 2)), NULL);
    toolchain_list installed = toolchain_installed(a);
    for (size_t i = 0; i < installed.count; i++) {
        text_list_add_all(
            a, &pythons,
            text_equal(installed.items[i].kind, "torch") ? installed.items[i].root : NULL, NULL);
    }
    text_list seen = {0};
    for (size_t i = 0; i < pythons.count; i++) {
        text_list files = {0};
        error cannot_build;
        *out = (toolchain){0};
        /* It tells of a torch even where that lacks the headers to build with. */
        identify_torch(out, &files, a, pythons.items[i], &cannot_build);
        const char *label = out->kind && out->cuda ? torch_label(a, out) : NULL;
        if (text_equal(label, torch_label(a, built))) {
            return NULL;
        }
        if (label) {
            text_list_add_once(a, &seen, label);
        }
    }
    return text_format(a, "it needs %s, and PATH has %s", torch_label(a, built),
                       seen.count > 0 ? text_list_join(a, &seen, " and ") : "no torch for CUDA");
}

/* A toolchain that is known by its version alone. */
static toolchain absent(const toolchain *built)
{
    static const char nowhere[] = "/nonexistent";
    return (toolchain){.kind = built->kind,
                       .version = built->version,
                       .program = nowhere,
                       .c_program = nowhere,
                       .root = nowhere,
                       .bin = nowhere,
                       .include = nowhere,
                       .lib = nowhere};
}

/* A bundle must not choose among this host's variables, so each is given to it under a prefix. */
static void take_passed(staging *s, arena *a)
{
    text_list names = {0};
    text_list_merge(a, &names, &s->written.secrets);
    text_list_merge(a, &names, &s->written.pass_env);
    for (size_t i = 0; i < names.count; i++) {
        const char *value = secrets_lookup(names.items[i]);
        if (value) {
            text_list_add(a, &s->passed, text_format(a, "%s=%s", names.items[i], value));
        } else if (strstr(s->written.check_gpu, names.items[i])) {
            text_list_add_once(a, &s->missing, names.items[i]);
        }
    }
}

const char *stage_plan(staging *s, arena *a, const check_host *here, const char *folder)
{
    const build_order *built = &s->about.order;
    struct utsname host = {0};
    uname(&host);
    if (!text_equal(host.machine, s->about.machine)) {
        return text_format(a, "it was built for %.20s, and this host is %s", s->about.machine,
                           host.machine);
    }
    s->written = secrets_reveal(a, &built->build, NULL);
    secrets_reveal(a, &(matrix_build){.env = built->build.env, .check_gpu = built->build.check_gpu},
                   &s->missing);
    s->order = *built;
    s->order.build = s->written;
    if (here->foreign) {
        take_passed(s, a);
        /* The sandbox would show the paths that these name, and pass on the variables. */
        long timeout_s = built->build.timeout_s;
        s->order =
            (build_order){.target = built->target,
                          .source.subdir = built->source.subdir,
                          .build = {.network = built->build.network,
                                    .timeout_s = timeout_s > 0 && timeout_s < LONGEST_TIMEOUT_S
                                                     ? timeout_s
                                                     : LONGEST_TIMEOUT_S}};
    }
    s->order.state = here->root;
    s->order.sandbox = here->sandbox;
    s->order.source.url = "";
    s->order.jobs = 1;
    s->borrowed = here->foreign || built->tools.cuda.image ||
                  !path_exists(built->tools.cuda.program) ||
                  (built->tools.torch.kind && !path_exists(built->tools.torch.program));
    const char *lack = NULL;
    if (s->borrowed) {
        s->order.tools =
            (toolset){.gcc = absent(&built->tools.gcc), .cuda = absent(&built->tools.cuda)};
        lack = built->tools.torch.kind ? borrow_torch(&s->order.tools.torch, a, &built->tools.torch)
                                       : NULL;
    }
    s->w = workspace_at(a, &s->order, folder);
    return lack;
}

static bool bring_libraries(const staging *s, const check_host *here, error *err)
{
    arena *a = s->w.a;
    const char *folder = workspace_outside(&s->w, WORK_PACKAGES);
    bool fine = folder_make(folder, err);
    for (size_t i = 0; fine && i < s->about.libraries.count; i++) {
        const char *carried =
            path_join(a, here->root, pack_library_path(a, s->about.libraries.items[i]));
        /* Without it, the host's own may do. */
        fine = !path_exists(carried) ||
               link(carried, path_join(a, folder, path_name(carried))) == 0 ||
               error_system(err, "cannot link %s", carried);
    }
    return fine;
}

bool stage_fill(staging *s, zipfile *pack, const check_host *here, error *err)
{
    const workspace *w = &s->w;
    /* The stand-in for the driver's library must not hide the real one. */
    return pack_unpack(&s->missing, pack, &s->about, w, !here->foreign, err) &&
           folder_make(workspace_outside(w, WORK_HOME), err) &&
           folder_make(workspace_outside(w, WORK_TMP), err) &&
           (s->borrowed ? bring_libraries(s, here, err)
                        : workspace_make_kit(w, err) && workspace_brief_shim(w, NULL, false, err) &&
                              folder_remove(workspace_outside(w, WORK_STUBS), err));
}

/* Search paths that were linked into the products lead nowhere once the workspace has moved. */
static const char *library_search(const staging *s, const text_list *env)
{
    static const char name[] = "LD_LIBRARY_PATH=";
    arena *a = s->w.a;
    bool moved = !text_equal(s->about.root, s->w.inside);
    text_list folders = {0};
    for (size_t i = 0; moved && i < s->about.folders.count; i++) {
        text_list_add(a, &folders, workspace_inside(&s->w, s->about.folders.items[i]));
    }
    if (s->borrowed) {
        text_list_add(a, &folders, workspace_inside(&s->w, WORK_PACKAGES));
    }
    for (size_t i = env->count; i-- > 0;) {
        if (text_starts(env->items[i], name)) {
            text_list_add(a, &folders, env->items[i] + strlen(name));
            break;
        }
    }
    return text_format(a, "%s%s", name, text_list_join(a, &folders, ":"));
}

static text_list sandbox_with_gpu(const workspace *w)
{
    arena *a = w->a;
    text_list all = sandbox_command(w);
    text_list words = {0};
    text_list_extend(a, &words, &(text_list){all.items, all.count - 1});
    text_list devices = path_glob(a, "/dev/nvidia*");
    text_list_add(a, &devices, "/dev/dxg"); /* WSL */
    for (size_t i = 0; i < devices.count; i++) {
        text_list_add_all(a, &words, "--dev-bind-try", devices.items[i], devices.items[i], NULL);
    }
    text_list_add(a, &words, all.items[all.count - 1]);
    return words;
}

process_spec stage_command(const staging *s, const check_host *here, const device *gpu)
{
    const workspace *w = &s->w;
    arena *a = w->a;
    /* bubblewrap has the check's variables, and must not load a library that the build made. */
    process_spec spec = {.clear_env = true,
                         .folder = s->order.sandbox ? "/" : workspace_outside(w, w->project)};
    text_list usual = workspace_environment(w, true);
    const char *kit = text_format(a, "=%s", workspace_inside(w, WORK_KIT));
    for (size_t i = 0; i < usual.count; i++) {
        if (!s->borrowed || !strstr(usual.items[i], kit) || text_starts(usual.items[i], "PATH=")) {
            text_list_add(a, &spec.env, usual.items[i]);
        }
    }
    text_list secrets = secrets_environment(a, &s->order.build);
    text_list_extend(a, &spec.env, &secrets);
    text_list_extend(a, &spec.env, &s->passed);

    /* A bundle's variables are set inside the sandbox, since one could steer bubblewrap itself. */
    const text_list late = here->foreign ? s->written.env : (text_list){0};
    text_list_extend(a, &usual, &late);
    spec.argv = s->order.sandbox ? sandbox_with_gpu(w) : (text_list){0};
    text_list_add(a, &spec.argv, "/usr/bin/env");
    text_list_extend(a, &spec.argv, &late);
    text_list_add_all(a, &spec.argv, library_search(s, &usual),
                      text_format(a, "CUDA_VISIBLE_DEVICES=%s", gpu->uuid), "CUDA_FORCE_PTX_JIT=0",
                      NULL);
    text_list shell = recipe_shell(a, s->written.check_gpu);
    text_list_extend(a, &spec.argv, &shell);
    return spec;
}
