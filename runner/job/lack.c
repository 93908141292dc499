#include "job/lack.h"

#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "job/checkout_search.h"
#include "job/complaint.h"
#include "job/log.h"
#include "source/commits.h"
#include "toolchain/cuda.h"
#include "toolchain/packages.h"

/* How the checkout shows that a thing of some kind is the project's own. @ is its name, and % the
 * first part of that. */
typedef struct {
    const char *kind, *noun;
    const char *paths;     /* a pattern for a file of the project's */
    const char *traces[4]; /* texts in its files, which count unless a known package has the name */
    const char *alien;     /* a pattern for names that no package brings */
} lack_kind;

static const lack_kind kinds[] = {
    {"header",
     "the header",
     "?(*/)@?(.in|.cmake)",
     {"\"@\""},
     "!(*.*)|/*|.*|sys/*|bits/*|THC/*|TH/"
     "*|[Ww]indows.h|direct.h|conio.h|io.h|intrin.h|tchar.h|sm_[0-9]*|"
     "device_*|host_*|texture_*|surface_*|math_functions*|cooperative_groups*"},
    {"library",
     "the library",
     "?(*/)lib@.*",
     {"add_library(@ ", "add_library(@\n", "lib@."},
     "cuda|cudart*|cudadevrt|stdc++*|c++*|:*|*_device"},
    {"package",
     "the package",
     "?(*/)@?(-)config.cmake*",
     {"project(@ ", "project(@)"},
     "CUDA*|Threads"},
    {"target", "the library", "", {NULL}, "*"},
    {"module",
     "the Python module",
     "?(*/)%?(.py|.pyx|/__init__.py)",
     {"PYBIND11_MODULE(%,", "name='%'", "name=\"%\""},
     "_*|imp|torch.*"},
    {"script", "the CMake module", "?(*/)@.cmake?(.in)", {"@.cmake"}, "-*"},
    {"macro",
     "the development package whose autoconf macro is or encloses",
     "",
     {"AC_DEFUN([@]"},
     "-*"},
    {"program", "the program", "?(*/)@", {"\n@:", "\n@ ()", "\n@()"}, "-*"},
};

static const char *with_name(arena *a, const char *form, const char *name)
{
    return text_replace(a, text_replace(a, form, "%", text_slice(a, name, strcspn(name, "."))), "@",
                        name);
}

static bool was_removed(arena *a, const source *pinned, const char *name)
{
    error unreadable;
    const commit_graph *history = pinned->commit ? commits_open(a, pinned, &unreadable) : NULL;
    return history && commits_removed(history, pinned->commit, name);
}

static bool is_alien(const lack_kind *kind, const char *name)
{
    SCOPED_ARENA(a);
    return fnmatch(text_format(a, "@(%s)", kind->alien), name, FNM_EXTMATCH) == 0;
}

static const lack_kind *kind_of(const char *missed)
{
    size_t i = COUNT_OF(kinds) - 1;
    while (i > 0 && !text_starts(missed, kinds[i].kind)) {
        i--;
    }
    return &kinds[i];
}

/* Toolkits had them until CUDA 11.5, and no package has. */
static bool is_of_the_samples(const char *name)
{
    return fnmatch("helper_@(cuda*|cusolver|functions|gl|image|math|string|timer).h",
                   path_name(name), FNM_EXTMATCH) == 0;
}

static bool links_to_anothers(const workspace *w, const char *stem)
{
    static const char *const uses[] = {"-l@ ", "-l@\n", "-l@\r", "find_package(@ ",
                                       "find_package(@)"};
    SCOPED_ARENA(a);
    const lack_kind *library = kind_of("library");
    checkout_search used = {.paths = ""};
    checkout_search made = {.paths = with_name(a, library->paths, stem)};
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        text_list_add(a, &used.traces, with_name(a, uses[i], stem));
    }
    for (size_t i = 0; library->traces[i]; i++) {
        text_list_add(a, &made.traces, with_name(a, library->traces[i], stem));
    }
    /* CMake writes -l for a name that is none of its targets. */
    const checkout_search planned = {.paths = "", .within = "*/link.txt", .traces = used.traces};
    return *stem && (checkout_shows(w, used) || checkout_shows(w, planned)) &&
           !checkout_shows(w, made);
}

/* A header may be in quotes and yet another's: that of a library which the project links to, and
 * does not make. Its name may only start with the library's. */
static bool goes_with_a_library(const workspace *w, const char *header)
{
    enum {
        SHORTEST_START = 4
    };
    size_t whole = strcspn(header, "/.");
    size_t start = strcspn(header, "/._-");
    return links_to_anothers(w, text_slice(w->a, header, whole)) ||
           (start < whole && start >= SHORTEST_START && !text_starts(header, "cuda") &&
            links_to_anothers(w, text_slice(w->a, header, start)));
}

/* Whether a header's path leads out of the checkout, from every file that names it. */
static bool lies_beside(const workspace *w, const char *header)
{
    SCOPED_ARENA(a);
    checkout_search named = {.paths = with_name(a, "?(*/)@?(.in|.cmake)", path_name(header))};
    for (const char *at = header; text_starts(at, "../"); at += strlen("../")) {
        named.least_depth++;
    }
    text_list_add(a, &named.traces, text_format(a, "\"%s\"", header));
    return named.least_depth > 0 && !checkout_shows(w, named) &&
           !was_removed(a, &w->order->source, path_name(header));
}

/* A package that is not required is missed only when its target is. */
static bool was_sought_in_vain(const workspace *w, const char *package)
{
    SCOPED_ARENA(a);
    checkout_search cached = {.paths = "", .within = "?(*/)CMakeCache.txt"};
    text_list_add(a, &cached.traces, text_format(a, "=%s_DIR-NOTFOUND", package));
    return checkout_shows(w, cached);
}

static bool is_the_projects(const workspace *w, const lack_kind *kind, const char *name)
{
    SCOPED_ARENA(a);
    bool known = packages_known(a, name);
    bool header = text_equal(kind->kind, "header");
    checkout_search s = {.paths = with_name(a, kind->paths, name)};
    bool anothers = known || (header && (is_of_the_samples(name) || goes_with_a_library(w, name)));
    for (size_t i = 0; !anothers && kind->traces[i]; i++) {
        text_list_add(a, &s.traces, with_name(a, kind->traces[i], name));
    }
    if (header && !known && strchr(name, '/')) {
        s.folder = text_format(a, "/%.*s/", (int)strcspn(name, "/"), name);
    }
    if (!known && is_alien(kind, name)) {
        return !text_equal(kind->kind, "target") || !was_sought_in_vain(w, name);
    }
    const char *file = header                             ? name
                       : text_equal(kind->kind, "script") ? text_format(a, "%s.cmake", name)
                                                          : NULL;
    return checkout_shows(w, s) || (file && !known && was_removed(a, &w->order->source, file));
}

const char *lack_of_part(arena *a, const char *part)
{
    const char *name = path_name(part);
    name = text_starts(name, "lib") ? text_after(a, name, "lib", ".") : name;
    return packages_known(a, name) ? text_format(a, "library %s", name) : NULL;
}

/* What a toolkit or torch that is here does not have, it has dropped or not yet got. */
static bool belongs_to_the_cell(const workspace *w, const char *name)
{
    const cuda_library *library = libraries_mentioned(text_format(w->a, "CUDA_%s", name));
    /* conda-forge packages the static ones apart. */
    return library ? !strstr(name, "_static") && libraries_present(w->a, &w->order->tools, library)
                   : w->tools.torch.kind && text_equal(packages_known(w->a, name), PACKAGE_TORCH);
}

static const char *line_to_add(const workspace *w, const char *wanted, bool known)
{
    arena *a = w->a;
    if (w->tools.cuda.image) {
        return "Install it in the image.";
    }
    if (text_equal(wanted, PACKAGE_TORCH)) {
        return "Add this line under matrix: `torch: [latest]`";
    }
    text_list line = text_split(a, wanted ? wanted : "", ",");
    const text_list *listed = &w->order->build.packages;
    if (line.count == 0 || packages_have(listed, line.items[0])) {
        return "Install it, or name the conda-forge package and version that has it under "
               "build.packages.";
    }
    text_list all = {0};
    EACH(old, listed) {
        bool replaced = text_equal(package_name(a, *old), package_name(a, line.items[0]));
        text_list_add_all(a, &all, replaced ? NULL : *old, NULL);
    }
    text_list_merge(a, &all, &line);
    for (size_t i = 0; i < all.count; i++) {
        all.items[i] =
            strpbrk(all.items[i], "<>=, ") ? text_format(a, "\"%s\"", all.items[i]) : all.items[i];
    }
    return text_format(a, "Install it or, %sput this line under build: `packages: [%s]`",
                       known ? "to have it installed, " : "if conda-forge has it by this name, ",
                       text_list_join(a, &all, ", "));
}

/* The advice for when no package has helped. */
static const char *advice_by_hand(arena *a, const lack_kind *kind, const char *specification,
                                  const char *complaint)
{
    static const char *const found_otherwise[] = {"program", "macro", NULL};
    if (text_equal(kind->kind, "module")) {
        return text_format(
            a,
            "This machine lacks %s %s, and no package of conda-forge's helped. If pip "
            "knows it by this name, put this line under build: `pip: [%s]`",
            kind->noun, specification, text_slice(a, specification, strcspn(specification, ".")));
    }
    const char *variable =
        text_equal(kind->kind, "script") ? "CMAKE_MODULE_PATH" : complaint_variable(a, complaint);
    const char *line =
        !variable
            ? "env: {CMAKE_PREFIX_PATH: FOLDER, CPATH: FOLDER/include, LIBRARY_PATH: FOLDER/lib}"
        : text_starts(variable, "CMAKE_") ||
                (strstr(complaint, "CMake") && !strcasestr(complaint, " env"))
            ? text_format(a, "args: [-D%s=FOLDER]", variable)
            : text_format(a, "env: {%s: FOLDER}", variable);
    return text_format(
        a, "This machine lacks %s %s, and no package of conda-forge's helped. Install it%s",
        kind->noun, specification,
        text_among(kind->kind, found_otherwise)
            ? "."
            : text_format(a, " in some FOLDER, and put this line under build: `%s`", line));
}

static bool is_listed(const workspace *w, const char *name)
{
    const text_list brought = text_split(w->a, packages_known(w->a, name), ",");
    return packages_have(&w->order->build.packages, package_name(w->a, brought.items[0]));
}

/* Where no rule has told what is lacking. */
static const char *package_spoken_of(const result *r, const workspace *w)
{
    arena *a = w->a;
    const char *named = NULL;
    switch (r->cause) {
    case CAUSE_UNKNOWN:
        named = complaint_subject(a, r->evidence);
        return named ? named : complaint_last_sought(a, log_last_words(a, w->order->log));
    case CAUSE_LIBRARY_NOT_FOUND:
        return complaint_subject(a, r->evidence);
    case CAUSE_SOURCE_ERROR:
    case CAUSE_LINK_ERROR:
        named = complaint_done_without(a, r->evidence, w->order->log);
        return named && !is_listed(w, named) ? named : NULL;
    default:
        return NULL;
    }
}

remedies lack_excuse(result *r, const workspace *w, const char *missed)
{
    arena *a = w->a;
    if (r->verdict != VERDICT_FAIL && r->cause != CAUSE_TOOL_MISSING &&
        r->cause != CAUSE_TOOLCHAIN_UNAVAILABLE) {
        return (remedies){0};
    }
    const char *named = missed ? NULL : package_spoken_of(r, w);
    missed = named ? text_format(a, "package %s", named) : missed;
    if (r->cause == CAUSE_UNKNOWN && strcasestr(r->evidence, "CUDA samples")) {
        missed = "header helper_cuda.h";
    }
    if (!missed) {
        return (remedies){0};
    }
    const lack_kind *kind = kind_of(missed);
    const char *specification = strchr(missed, ' ') + 1;
    const char *name = package_name(a, specification);
    if (belongs_to_the_cell(w, name)) {
        return (remedies){0};
    }
    if (text_equal(kind->kind, "header") && lies_beside(w, name)) {
        r->verdict = VERDICT_ERROR;
        r->cause = CAUSE_DEPENDENCY_MISSING;
        r->advice = text_format(a,
                                "%s lies outside the source. Name a folder that holds both it and "
                                "the project as source.url, and the project's as source.subdir.",
                                name);
        return (remedies){0};
    }
    if (r->verdict == VERDICT_FAIL ? is_the_projects(w, kind, name)
                                   : !packages_known(a, name) && is_the_projects(w, kind, name)) {
        if (r->verdict != VERDICT_FAIL) {
            r->verdict = VERDICT_FAIL;
            r->cause = CAUSE_SOURCE_ERROR;
            r->advice = text_format(
                a, "%s is the project's own, and is not on PATH. Call it by its path.", name);
        }
        return (remedies){0};
    }
    if (is_of_the_samples(name)) {
        r->verdict = VERDICT_ERROR;
        r->cause = CAUSE_DEPENDENCY_MISSING;
        r->advice =
            "The build needs the helpers of NVIDIA's samples, which no toolkit has any more. "
            "Clone NVIDIA/cuda-samples into some FOLDER, and put this line under build: "
            "`env: {CPATH: FOLDER/Common}`";
        return (remedies){.samples = true};
    }
    text_list wanted = packages_for(a, name);
    for (size_t i = 0; i < wanted.count; i++) {
        wanted.items[i] = text_format(a, "%s%s", wanted.items[i], specification + strlen(name));
    }
    r->verdict = VERDICT_ERROR;
    bool of_cuda = r->cause == CAUSE_TOOLCHAIN_UNAVAILABLE ||
                   libraries_mentioned(text_format(a, "CUDA_%s", name));
    r->cause = of_cuda                             ? CAUSE_TOOLCHAIN_UNAVAILABLE
               : text_equal(kind->kind, "program") ? CAUSE_TOOL_MISSING
                                                   : CAUSE_DEPENDENCY_MISSING;
    const char *best = wanted.count > 0 ? wanted.items[0] : NULL;
    r->advice = text_format(a, "This machine lacks %s %s. %s", kind->noun, specification,
                            line_to_add(w, best, packages_known(a, name)));
    return (remedies){.packages = wanted,
                      .by_hand = text_equal(best, PACKAGE_TORCH)
                                     ? NULL
                                     : advice_by_hand(a, kind, specification, r->evidence)};
}

remedies lack_behind_host_build(result *r, const workspace *w)
{
    arena *a = w->a;
    const text_list missed = complaint_instead_of_cuda(a, w->order->log);
    text_list names = {0};
    text_list wanted = {0};
    EACH(name, &missed) {
        if (!is_listed(w, *name) && !belongs_to_the_cell(w, *name)) {
            text_list_add(a, &names, *name);
            text_list_add_once(a, &wanted, packages_known(a, *name));
        }
    }
    if (wanted.count == 0) {
        return w->order->trial.on ? (remedies){.further = complaint_all_missed(a, w->order->log)}
                                  : (remedies){0};
    }
    const char *all = text_list_join(a, &wanted, ",");
    r->advice =
        text_format(a, "The build went on without %s, and may have left CUDA out for that. %s",
                    text_list_join(a, &names, " and "), line_to_add(w, all, true));
    remedies found = {0};
    text_list_add(a, &found.packages, all);
    return found;
}

bool lack_is_strange_header(const workspace *w, const char *missed)
{
    SCOPED_ARENA(a);
    const lack_kind *kind = missed ? kind_of(missed) : NULL;
    if (!kind || !text_equal(kind->kind, "header")) {
        return false;
    }
    const char *name = strchr(missed, ' ') + 1;
    return !packages_known(a, name) && !is_alien(kind, name) &&
           !checkout_shows(w, (checkout_search){.paths = with_name(a, kind->paths, name)}) &&
           !was_removed(a, &w->order->source, name);
}

/* Unless the standard is marked as required, a CMake that does not know it takes an older one
 * without a word. */
static bool cmake_dropped_standard(const workspace *w)
{
    SCOPED_ARENA(a);
    const char *root = workspace_outside(w, WORK_SOURCE);
    const text_list records = path_glob(a, path_join(a, path_join(a, w->outside, w->project),
                                                     "build/CMakeFiles/*/CMakeCUDACompiler.cmake"));
    const char *known = records.count > 0 ? workspace_read(a, root, records.items[0]) : NULL;
    checkout_search asked = {.paths = ""};
    text_list_add_all(a, &asked.traces, "CUDA_STANDARD 20", "cuda_std_20", NULL);
    return known && !strstr(known, "cuda_std_20") &&
           version_compare(w->tools.cuda.version, "12") >= 0 && checkout_shows(w, asked);
}

text_list lack_excuse_package(result *r, const workspace *w)
{
    arena *a = w->a;
    text_list wanted = {0};
    const char *root = w->tools.packages.root;
    const char *within = r->verdict == VERDICT_FAIL && w->tools.packages.kind
                             ? text_after(a, r->evidence, root, " ")
                             : NULL;
    const char *passage =
        r->verdict == VERDICT_FAIL && root ? log_cmake_error(a, w->order->log, r->line) : NULL;
    if (within && strstr(within, ".so") &&
        strstr(r->evidence, text_format(a, "%s undefined reference", within))) {
        r->advice = "A library of build.packages cannot be linked with this gcc, most often since "
                    "conda-forge built it with a newer one. Name an older version of that package, "
                    "or install the library on the machine.";
    } else if (passage && strstr(passage, ".a\"") && strstr(passage, root)) {
        EACH(listed, &w->order->build.packages) {
            const char *name = package_name(a, *listed);
            if (text_ends(name, "-dev") &&
                strstr(passage, text_slice(a, name, strlen(name) - strlen("-dev")))) {
                text_list_add(a, &wanted, text_replace(a, name, "-dev", "-static"));
            }
        }
        r->advice = text_format(
            a, "One of build.packages keeps its static libraries in a package of their own. %s",
            line_to_add(w, wanted.count > 0 ? wanted.items[0] : NULL, true));
    } else if (within && text_starts(within, "/targets/") && strstr(r->evidence, "non-existent")) {
        text_list_add(a, &wanted, "libcublas-dev");
        r->advice = text_format(a, "One of build.packages expects NVIDIA's headers beside it. %s",
                                line_to_add(w, wanted.items[0], true));
    } else if (within && text_starts(r->evidence, text_format(a, "CMake Error at %s/lib", root))) {
        text_list_add(a, &wanted, "cmake");
        r->advice = text_format(a,
                                "The CMake files of one of build.packages fail, most often since "
                                "they need a newer CMake. %s",
                                line_to_add(w, "cmake", true));
    } else if (r->verdict == VERDICT_FAIL && r->cause == CAUSE_CXX_STANDARD &&
               cmake_dropped_standard(w)) {
        text_list_add(a, &wanted, PACKAGE_CMAKE_FOR_CUDA_20);
        r->advice = text_format(a,
                                "The project asks for C++20 in its CUDA sources, and this CMake is "
                                "too old to pass that on. %s",
                                line_to_add(w, PACKAGE_CMAKE_FOR_CUDA_20, true));
    } else {
        return wanted;
    }
    r->verdict = VERDICT_ERROR;
    r->cause = CAUSE_DEPENDENCY_MISSING;
    return wanted;
}
