/* The variables that a build sees. Nothing else of the user's environment reaches it. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/version.h"
#include "build/cmake.h"
#include "build/shim.h"
#include "toolchain/torch.h"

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
    {"CC", WORK_KIT "/bin/gcc"},
    {"CXX", WORK_KIT "/bin/g++"},
    {"COMPILER_PATH", SHIM_ASSEMBLER},
    {"CUDAHOSTCXX", WORK_KIT "/bin/g++"},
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

static void add_search_paths(const workspace *w, text_list *env, bool loading)
{
    arena *a = w->a;
    text_list programs = {0};
    text_list libraries = {0};
    text_list prefixes = {0};
    text_list_add(a, &programs, workspace_inside(w, WORK_KIT "/bin"));
    if (w->tools.torch.kind) {
        text_list_add(a, &programs, path_parent(a, w->tools.torch.program));
        text_list_add(a, &prefixes, w->tools.torch.cmake_prefix);
    }
    if (w->tools.packages.kind) {
        text_list_add(a, &programs, path_join(a, w->tools.packages.root, "bin"));
        text_list_add(a, &prefixes, w->tools.packages.root);
    }
    /* The load check does without gcc's own libstdc++, as a user's machine will. */
    text_list_add(a, &libraries, workspace_inside(w, loading ? WORK_STUBS : WORK_RUNTIME));
    /* torch loads the CUDA libraries that it was built with, and these must not come first. */
    if (!w->tools.torch.kind) {
        text_list_add(a, &libraries, workspace_inside(w, WORK_KIT "/lib64"));
    }
    set_search(a, env, "PATH", programs);
    for (const char *const *name = workspace_search_variables; *name; name++) {
        set_search(a, env, *name,
                   text_equal(*name, "LD_LIBRARY_PATH")     ? libraries
                   : text_equal(*name, "CMAKE_PREFIX_PATH") ? prefixes
                                                            : (text_list){0});
    }
}

/* HOME is the build's own, but `pip install --user` may have put cmake or torch into the real one.
 */
static void add_user_site(const workspace *w, text_list *env)
{
    const char *base = getenv("PYTHONUSERBASE");
    const char *home = getenv("HOME");
    if (!text_equal(w->tools.torch.origin, "conda-forge")) {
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
    if (!w->tools.torch.kind) {
        return;
    }
    text_list modules = {0};
    text_list_add(a, &modules, workspace_inside(w, WORK_SITE));
    if (w->tools.packages.kind) {
        text_list_add(a, &modules,
                      text_format(a, "%s/lib/python%s/site-packages", w->tools.packages.root,
                                  version_cut(a, w->tools.torch.python, 2)));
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
    add_search_paths(w, &env, loading);
    add_user_site(w, &env);
    add_torch(w, &env);
    /* No GPU is shown, so that what is built does not depend on the machine's. */
    text_list_add_all(a, &env, "LANG=C.UTF-8", "TERM=dumb", "CCACHE_DISABLE=1",
                      "CUDA_VISIBLE_DEVICES=", NULL);
    /* As root, tar restores owners, which takes a capability that the sandbox drops. */
    set(a, &env, "TAR_OPTIONS", geteuid() == 0 ? "--no-same-owner" : NULL);
    set(a, &env, "CUDAARCHS", workspace_cmake_targets(w));
    /* The one way to reach every CMake that a build starts. */
    set(a, &env, "CMAKE_TOOLCHAIN_FILE",
        cmake_needs_family_script(w) ? workspace_inside(w, CMAKE_FAMILY_SCRIPT) : NULL);
    set(a, &env, "CMAKE_BUILD_PARALLEL_LEVEL", text_format(a, "%ld", order->jobs));
    set(a, &env, "CUSWEEP_JOBS", text_format(a, "%ld", order->jobs));
    set(a, &env, "CUSWEEP_GCC", w->tools.gcc.version);
    set(a, &env, "CUSWEEP_CUDA", version_cut(a, w->tools.cuda.version, 2));
    set(a, &env, "CUSWEEP_TARGETS", order->target);
    add_passed(a, &env, &order->build);
    text_list_extend(a, &env, &order->build.env);
    return env;
}
