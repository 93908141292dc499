#include "sandbox/environment.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "model/target.h"
#include "toolchain/pip.h"
#include "toolchain/torch.h"

/* What CMake needs in order to build for the cell's target on a machine without that GPU. */

/* CMake passes any name on to nvcc, and checks the list only while it identifies the compiler. Its
 * script for that sets one of these two variables before the check, and the other at its end.
 * check_language starts another CMake, which a toolchain file of the project's keeps from this one.
 */
static const char family_script[] =
    "# An older CMake refuses 100f while it identifies nvcc, so it is shown 100 for that long.\n"
    "function(_cusweep_hide_family variable access value file)\n"
    "  if(NOT access MATCHES \"^MODIFIED\" OR NOT file MATCHES \"/CMakeDetermineCUDACompiler\")\n"
    "    return()\n"
    "  endif()\n"
    "  if(variable MATCHES \"ID_RUN$\" AND CMAKE_CUDA_ARCHITECTURES MATCHES \"[0-9]f\")\n"
    "    set(_cusweep_hidden \"${CMAKE_CUDA_ARCHITECTURES}\" PARENT_SCOPE)\n"
    "    string(REGEX REPLACE \"([0-9])f\" \"\\\\1\" plain \"${CMAKE_CUDA_ARCHITECTURES}\")\n"
    "    set(CMAKE_CUDA_ARCHITECTURES \"${plain}\" PARENT_SCOPE)\n"
    "  elseif(_cusweep_hidden STREQUAL \"$CACHE{CMAKE_CUDA_ARCHITECTURES}\")\n"
    "    unset(CMAKE_CUDA_ARCHITECTURES PARENT_SCOPE)\n"
    "  elseif(_cusweep_hidden)\n"
    "    set(CMAKE_CUDA_ARCHITECTURES \"${_cusweep_hidden}\" PARENT_SCOPE)\n"
    "  endif()\n"
    "endfunction()\n"
    "get_property(_cusweep_watching GLOBAL PROPERTY _cusweep_watching)\n"
    "if(NOT _cusweep_watching)\n"
    "  set_property(GLOBAL PROPERTY _cusweep_watching ON)\n"
    "  variable_watch(CMAKE_CUDA_COMPILER_ID_RUN _cusweep_hide_family)\n"
    "  variable_watch(CMAKE_CUDA_COMPILER_ENV_VAR _cusweep_hide_family)\n"
    "endif()\n"
    "if(CMAKE_TOOLCHAIN_FILE AND NOT CMAKE_TOOLCHAIN_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)\n"
    "  string(REPLACE f- - _cusweep_plain \"$ENV{CUDAARCHS}\")\n"
    "  set(ENV{CUDAARCHS} \"${_cusweep_plain}\")\n"
    "endif()\n";

/* The target comes from a variable, so that one program serves every cell. */
static const char native_header[] =
    "// CMake runs its test program to learn the GPU for `native`. This answers with the cell's.\n"
    "#include <stdio.h>\n"
    "#include <stdlib.h>\n"
    "__attribute__((constructor)) static void cusweep_name_gpu()\n"
    "{\n"
    "    const char *targets = getenv(\"CUSWEEP_TARGETS\");\n"
    "    char number[8];\n"
    "    if (targets && sscanf(targets, \"%*[a-z]_%7[0-9]\", number) == 1) {\n"
    "        exit(puts(number) < 0);\n"
    "    }\n"
    "}\n";

const char *workspace_cmake_targets(const workspace *w)
{
    return target_spelling(w->a, w->order->target, "cmake");
}

bool cmake_needs_family_script(const workspace *w)
{
    return strstr(workspace_cmake_targets(w), "f-");
}

bool cmake_write_helpers(const workspace *w, error *err)
{
    return workspace_write(w, CMAKE_NATIVE_HEADER, native_header, err) &&
           (!cmake_needs_family_script(w) ||
            workspace_write(w, CMAKE_FAMILY_SCRIPT, family_script, err));
}

/* The variables that a build sees. Nothing else of the user's environment reaches it. */

static const char *const inherited[] = {"USER", "LOGNAME", "TZ", NULL};

const char *const workspace_search_variables[] = {
    "LD_LIBRARY_PATH", "CMAKE_PREFIX_PATH",  "PKG_CONFIG_PATH", "CPATH",
    "C_INCLUDE_PATH",  "CPLUS_INCLUDE_PATH", "LIBRARY_PATH",    NULL};

static const char *const inherited_with_network[] = {
    "http_proxy",     "https_proxy",    "no_proxy",           "HTTP_PROXY",
    "HTTPS_PROXY",    "NO_PROXY",       "SSL_CERT_FILE",      "SSL_CERT_DIR",
    "GIT_SSL_CAINFO", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", NULL};

/* Relative to the workspace. Each build system reads other names for the same things. */
static const char *const steering[][2] = {
    {"HOME", WORK_HOME},
    {"TMPDIR", WORK_TMP},
    {"GIT_CEILING_DIRECTORIES", ""},
    {"COMPILER_PATH", SHIM_ASSEMBLER},
    {"TORCH_EXTENSIONS_DIR", WORK_JIT},
    {"CMAKE_LIBRARY_PATH", WORK_STUBS},
    {"NVCC", WORK_KIT "/bin/nvcc"},
    {"CUDACXX", WORK_KIT "/bin/nvcc"},
    {"CUDA_NVCC_EXECUTABLE", WORK_KIT "/bin/nvcc"},
    {"CUDA_HOME", WORK_KIT},
    {"CUDA_PATH", WORK_KIT},
    {"CUDA_ROOT", WORK_KIT},
    {"CUDA_BIN_PATH", WORK_KIT},
    {"CUDA_TOOLKIT_ROOT_DIR", WORK_KIT},
    {"CUDAToolkit_ROOT", WORK_KIT},
};

static void set(arena *a, text_list *env, const char *name, const char *value)
{
    if (value && *value) {
        text_list_add(a, env, text_format(a, "%s=%s", name, value));
    }
}

static void inherit(arena *a, text_list *env, const char *const *names)
{
    for (; *names; names++) {
        set(a, env, *names, getenv(*names));
    }
}

/* Our folders, then the user's, without those that would bring in another CUDA runtime. */
static void set_search(arena *a, text_list *env, const char *name, text_list folders)
{
    const char *theirs = getenv(name);
    text_list more = text_split(a, theirs ? theirs : "", ":");
    for (size_t i = 0; i < more.count; i++) {
        if (text_equal(name, "PATH") ||
            !(path_exists(path_join(a, more.items[i], "cuda_runtime_api.h")) ||
              path_exists(path_join(a, more.items[i], "libcudart_static.a")))) {
            text_list_add(a, &folders, more.items[i]);
        }
    }
    set(a, env, name, text_list_join(a, &folders, ":"));
}

static void add_compilers(const workspace *w, text_list *env)
{
    static const char *const names[] = {"CC",       "CXX",      "CUDAHOSTCXX", "OMPI_CC",
                                        "OMPI_CXX", "MPICH_CC", "MPICH_CXX"};
    const toolchain *host = &w->tools.gcc;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *name = text_ends(names[i], "CXX") ? compiler_cxx_name(host->kind) : host->kind;
        set(w->a, env, names[i], workspace_inside(w, path_join(w->a, WORK_KIT "/bin", name)));
    }
    set(w->a, env, text_equal(host->kind, "clang") ? "CUSWEEP_CLANG" : "CUSWEEP_GCC",
        host->version);
}

/* Where the requirements of `build.pip` are, or NULL. */
static const char *pip_folder(const workspace *w)
{
    return w->tools.packages.kind && w->order->build.pip.count > 0
               ? path_join(w->a, w->tools.packages.root, PIP_FOLDER)
               : NULL;
}

static void add_search_paths(const workspace *w, text_list *env, bool loading)
{
    arena *a = w->a;
    text_list programs = {0};
    text_list libraries = {0};
    text_list prefixes = {0};
    text_list descriptions = {0};
    text_list_add(a, &programs, workspace_inside(w, WORK_KIT "/bin"));
    text_list_add_all(a, &programs, pip_folder(w) ? path_join(a, pip_folder(w), "bin") : NULL,
                      NULL);
    if (w->tools.torch.kind) {
        text_list_add(a, &programs, path_parent(a, w->tools.torch.program));
        text_list_add(a, &prefixes, w->tools.torch.cmake_prefix);
        text_list_add_all(a, &prefixes,
                          w->tools.packages.kind ? workspace_inside(w, WORK_PYTHON) : NULL, NULL);
    }
    if (w->tools.packages.kind) {
        text_list_add(a, &programs, path_join(a, w->tools.packages.root, "bin"));
        text_list_add(a, &prefixes, w->tools.packages.root);
        text_list_add_all(a, &descriptions, path_join(a, w->tools.packages.root, "lib/pkgconfig"),
                          path_join(a, w->tools.packages.root, "share/pkgconfig"), NULL);
        set(a, env, "ACLOCAL_PATH",
            text_format(a, "%s/share/aclocal:/usr/share/aclocal", w->tools.packages.root));
    }
    /* The load check does without gcc's own libstdc++, as a user's machine will. */
    text_list_add_all(a, &libraries, loading ? NULL : workspace_inside(w, WORK_RUNTIME), NULL);
    /* A build may run what it has linked to the driver, if only to list its tests. */
    text_list_add(a, &libraries, workspace_inside(w, WORK_STUBS));
    /* torch loads the CUDA libraries that it was built with, and these must not come first. */
    if (!w->tools.torch.kind) {
        text_list_add(a, &libraries, workspace_inside(w, WORK_KIT "/lib64"));
    }
    set_search(a, env, "PATH", programs);
    for (const char *const *name = workspace_search_variables; *name; name++) {
        set_search(a, env, *name,
                   text_equal(*name, "LD_LIBRARY_PATH")     ? libraries
                   : text_equal(*name, "CMAKE_PREFIX_PATH") ? prefixes
                   : text_equal(*name, "PKG_CONFIG_PATH")   ? descriptions
                                                            : (text_list){0});
    }
}

/* HOME is the build's own, but `pip install --user` may have put cmake or torch into the real one.
 */
static void add_user_site(const workspace *w, text_list *env)
{
    const char *base = getenv("PYTHONUSERBASE");
    const char *home = getenv("HOME");
    if (!w->tools.torch.entry) {
        set(w->a, env, "PYTHONUSERBASE",
            base   ? base
            : home ? path_join(w->a, home, ".local")
                   : NULL);
    }
}

static void add_torch(const workspace *w, text_list *env)
{
    arena *a = w->a;
    set(a, env, "TORCH_CUDA_ARCH_LIST", torch_arch_list(a, w->order->target));
    set(a, env, "MAX_JOBS", text_format(a, "%ld", w->order->jobs));
    text_list_add_all(a, env, "FORCE_CUDA=1", "TORCH_NO_COMPILER_WRAPPER=1", NULL);
    /* To pip, 0 turns the option on. Offline, it could not fill an environment of its own. */
    set(a, env, "PIP_NO_BUILD_ISOLATION",
        w->order->sandbox && !w->order->build.network ? "0" : NULL);
    if (!w->tools.torch.kind && !text_equal(w->order->build.recipe, "python") && !pip_folder(w)) {
        return;
    }
    text_list modules = {0};
    text_list_add_all(a, &modules, workspace_inside(w, WORK_SITE), pip_folder(w), NULL);
    if (w->tools.packages.kind && w->tools.torch.kind) {
        const char *theirs = text_format(a, "%s/lib/python%s/site-packages", w->tools.packages.root,
                                         version_cut(a, w->tools.torch.python, 2));
        /* A package may have brought a second torch. */
        text_list_add_all(a, &modules,
                          path_exists(path_join(a, theirs, "torch"))
                              ? path_absolute(a, w->tools.torch.cmake_prefix, "../../..")
                              : NULL,
                          NULL);
        text_list_add(a, &modules, theirs);
    }
    set(a, env, "PYTHONPATH", text_list_join(a, &modules, ":"));
    text_list_add_all(a, env, "PYTHONUNBUFFERED=1", "PIP_DISABLE_PIP_VERSION_CHECK=1",
                      "PIP_ROOT_USER_ACTION=ignore", NULL);
}

static void add_passed(arena *a, text_list *env, const matrix_build *build)
{
    for (size_t i = 0; i < build->pass_env.count; i++) {
        const char *name = build->pass_env.items[i];
        const char *value = getenv(name);
        if (value && !text_list_has(&build->secrets, name)) {
            text_list_add(a, env, text_format(a, "%s=%s", name, value));
        }
    }
}

const char *workspace_variable(const text_list *env, const char *name)
{
    size_t size = strlen(name);
    for (size_t i = env->count; i-- > 0;) {
        if (text_starts(env->items[i], name) && env->items[i][size] == '=') {
            return env->items[i] + size + 1;
        }
    }
    return NULL;
}

text_list workspace_with_folders(const workspace *w, const text_list *texts)
{
    arena *a = w->a;
    const char *project = workspace_inside(w, *w->order->source.subdir ? w->project : WORK_SOURCE);
    const char *packages = w->tools.packages.kind ? w->tools.packages.root : "/usr";
    text_list filled = {0};
    EACH(text, texts) {
        text_list_add(a, &filled,
                      text_replace(a, text_replace(a, *text, FOLDER_PROJECT, project),
                                   FOLDER_PACKAGES, packages));
    }
    return filled;
}

text_list workspace_environment(const workspace *w, bool loading)
{
    arena *a = w->a;
    const build_order *order = w->order;
    text_list env = {0};
    inherit(a, &env, inherited);
    if (order->build.network) {
        inherit(a, &env, inherited_with_network);
    }
    for (size_t i = 0; i < COUNT_OF(steering); i++) {
        set(a, &env, steering[i][0], workspace_inside(w, steering[i][1]));
    }
    add_compilers(w, &env);
    add_search_paths(w, &env, loading);
    add_user_site(w, &env);
    add_torch(w, &env);
    /* No GPU is shown, so that what is built does not depend on the machine's. */
    text_list_add_all(a, &env, "LANG=C.UTF-8", "TERM=dumb", "CCACHE_DISABLE=1",
                      "CUDA_VISIBLE_DEVICES=", NULL);
    /* An older loader tries 20 variants of each folder, and a watched build is stopped at each. */
    text_list_add(a, &env, "LD_HWCAP_MASK=0");
    /* As root, tar restores owners, which takes a capability that the sandbox drops. */
    set(a, &env, "TAR_OPTIONS", geteuid() == 0 ? "--no-same-owner" : NULL);
    set(a, &env, "CUDAARCHS", workspace_cmake_targets(w));
    /* The one way to reach every CMake that a build starts. */
    set(a, &env, "CMAKE_TOOLCHAIN_FILE",
        cmake_needs_family_script(w) ? workspace_inside(w, CMAKE_FAMILY_SCRIPT) : NULL);
    set(a, &env, "CMAKE_BUILD_PARALLEL_LEVEL", text_format(a, "%ld", order->jobs));
    set(a, &env, "MAKEFLAGS", order->ahead ? text_format(a, "-j%ld", order->jobs) : NULL);
    set(a, &env, "CUSWEEP_JOBS", text_format(a, "%ld", order->jobs));
    set(a, &env, "CUSWEEP_CUDA", version_cut(a, w->tools.cuda.version, 2));
    set(a, &env, "CUSWEEP_TARGETS", order->target);
    add_passed(a, &env, &order->build);
    const text_list given = workspace_with_folders(w, &order->build.env);
    text_list_extend(a, &env, &given);
    return env;
}
