#include "toolchain/pip.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/masker.h"
#include "base/process.h"
#include "toolchain/installed.h"
#include "toolchain/kinds.h"

#define PYTORCH_INDEX "https://download.pytorch.org/whl"
#define NO_SOLUTION "No solution found"

enum {
    TIMEOUT_S = 3 * 3600,
    TORCH_GB = 8,
    MINORS = 10 /* that a tag such as cu124 can name */
};

typedef struct {
    const char *uv;
    const toolchain_request *request;
    const char *index, *version, *python; /* of the torch that was chosen */
    const char *older;                    /* a pattern of the entries that it replaces, or NULL */
} installer;

static const char *find_uv(arena *a, error *err)
{
    const char *program = path_find_program(a, "uv", NULL);
    if (program || !conda_program(a)) {
        error_describe(err, STATUS_NO_ANSWER, "it is installed with uv, which is not on PATH");
        return program;
    }
    conda_order order = {.space_gb = 1};
    text_list_add(a, &order.packages, "uv");
    const char *folder = installed_add(a, ".uv", &order, err);
    return folder ? path_join(a, folder, "bin/uv") : NULL;
}

/* `index` is searched first, and stays off the command line for its password's sake. A failure is
 * printed. What uv says is in `*said`. */
static bool run_uv(const char **said, arena *a, const installer *with, const char *index,
                   const text_list *words)
{
    /* There it reads no project's settings. */
    process_spec spec = {.folder = "/", .timeout_s = TIMEOUT_S};
    text_list_add_all(a, &spec.argv, with->uv, "--color=never", NULL);
    text_list_extend(a, &spec.argv, words);
    text_list_add_all(a, &spec.env, index ? text_format(a, "UV_INDEX=%s", index) : NULL, NULL);
    int code = process_capture(said, a, &spec);
    *said = masker_text(a, NULL, *said);
    fputs(code == 0 ? "" : *said, stderr);
    return code == 0;
}

static bool uv_failed(arena *a, const char *said, error *err)
{
    const text_list words = text_split(a, said, " \n");
    return error_set(err, STATUS_NO_ANSWER, "uv says: %.400s", text_list_join(a, &words, " "));
}

static text_list install_words(arena *a, const char *python)
{
    text_list words = {0};
    text_list_add_all(a, &words, "pip", "install", "--only-binary=:all:", "--break-system-packages",
                      "--python", python, NULL);
    return words;
}

static const char *index_below(arena *a, const char *top, bool nightly, const char *tag)
{
    return text_format(a, "%.*s%s%s%s", (int)strlen(top) - text_ends(top, "/"), top,
                       nightly ? "/nightly" : "", tag ? "/" : "", tag ? tag : "");
}

const char *pip_torch_index(arena *a, const char *version)
{
    return index_below(a, PYTORCH_INDEX, strstr(version, ".dev"), text_after(a, version, "+", ""));
}

/* The tags that can serve the request, best first: its own, or the toolkit's minor version, then
 * those below it, then those above. */
static text_list tags_for(arena *a, const toolchain_request *request)
{
    text_list tags = {0};
    text_list_add_all(a, &tags, text_after(a, request->version, "+", ""), NULL);
    char *rest = NULL;
    long major = strtol(request->cuda, &rest, 10);
    long minor = *rest ? strtol(rest + 1, NULL, 10) : 0;
    for (long i = 0; i < MINORS && !strchr(request->version, '+'); i++) {
        text_list_add(a, &tags, text_format(a, "cu%ld%ld", major, i <= minor ? minor - i : i));
    }
    return tags;
}

/* An index of the user's may be laid out as PyTorch's is, or have all its wheels in one place. */
static text_list indexes_for(arena *a, const toolchain_request *request)
{
    bool nightly = text_starts(request->version, "nightly");
    const text_list tags = tags_for(a, request);
    text_list indexes = {0};
    EACH(tag, &tags) {
        text_list_add(
            a, &indexes,
            index_below(a, request->index ? request->index : PYTORCH_INDEX, nightly, *tag));
    }
    if (request->index) {
        text_list_add_once(a, &indexes, index_below(a, request->index, nightly, NULL));
        text_list_add_once(a, &indexes, index_below(a, request->index, false, NULL));
    }
    return indexes;
}

static text_list pythons_for(arena *a, const toolchain_request *request)
{
    if (request->python) {
        return text_split(a, request->python, "");
    }
    const char *own = conda_program(a) ? NULL : path_find_program(a, "python3", NULL);
    const char *version =
        own ? text_after(a, identify_ask(a, own, "--version"), "Python ", "\n") : NULL;
    return text_split(a,
                      text_format(a, "%s 3.12 3.13 3.11 3.10 3.14 3.9",
                                  version ? version_cut(a, version, 2) : ""),
                      " ");
}

static bool fits(arena *a, const toolchain_request *request, const char *version)
{
    const text_list tags = tags_for(a, request);
    bool nightly = text_starts(request->version, "nightly");
    return text_list_has(&tags, text_after(a, version, "+", "")) &&
           nightly == (strstr(version, ".dev") != NULL) &&
           (nightly || version_within(version, request->version));
}

/* Sets `*version` to what one index offers for one Python, or NULL. False when it cannot be asked.
 */
static bool ask_index(const char **version, arena *a, const installer *with, const char *index,
                      const char *python, error *err)
{
    const char *wanted = with->request->version;
    bool nightly = text_starts(wanted, "nightly");
    const char *line = nightly ? "torch"
                       : version_precision(wanted) > 2
                           ? text_format(a, "torch==%s", wanted)
                           : text_format(a, "torch==%s.*", version_cut(a, wanted, 2));
    const char *folder = folder_temporary(a, err);
    const char *file = folder ? path_absolute(a, folder, "requirements.in") : NULL;
    if (!file || !file_write(file, line, strlen(line), err)) {
        return false;
    }
    process_spec spec = {.folder = folder, .timeout_s = TIMEOUT_S};
    text_list_add_all(a, &spec.argv, with->uv, "--color=never", "pip", "compile", "--quiet",
                      "--no-header", "--no-deps", "--only-binary=:all:", "--refresh-package=torch",
                      "--python-version", python, file, nightly ? "--prerelease=allow" : NULL,
                      NULL);
    /* Any Python can ask for another version's wheels, but uv would first download that one. */
    text_list_add_all(a, &spec.env,
                      path_find_program(a, "python3", NULL) ? "UV_PYTHON_DOWNLOADS=never" : NULL,
                      NULL);
    text_list_add_all(a, &spec.env, text_format(a, "UV_INDEX=%s", index),
                      text_format(a, "UV_DEFAULT_INDEX=%s", index), NULL);
    const char *said = NULL;
    bool found = process_capture(&said, a, &spec) == 0;
    *version = found ? text_after(a, said, "torch==", " \n") : NULL;
    return found || strstr(said, NO_SOLUTION) || uv_failed(a, masker_text(a, NULL, said), err);
}

/* The day of a nightly build; 0 for a release. */
static long day_of(const char *version)
{
    const char *dev = strstr(version, ".dev");
    return dev ? strtol(dev + strlen(".dev"), NULL, 10) : 0;
}

/* An index keeps the last nightly build of a CUDA that it has dropped, so the newest of all wins.
 */
static bool resolve(installer *with, arena *a, error *err)
{
    const toolchain_request *request = with->request;
    const text_list indexes = indexes_for(a, request);
    const text_list pythons = pythons_for(a, request);
    EACH(python, &pythons) {
        EACH(index, &indexes) {
            const char *version = NULL;
            if (!ask_index(&version, a, with, *index, *python, err)) {
                return false;
            }
            if (version && fits(a, request, version) &&
                (!with->version || day_of(version) > day_of(with->version))) {
                with->index = *index;
                with->version = version;
                with->python = *python;
            }
        }
        if (with->version) {
            return true;
        }
    }
    return error_set(err, STATUS_NO_ANSWER, "%s has no wheel of it for %sPython %s",
                     masker_text(a, NULL, request->index ? request->index : PYTORCH_INDEX),
                     strchr(request->version, '+')
                         ? ""
                         : text_format(a, "CUDA %s and ", version_cut(a, request->cuda, 1)),
                     text_list_join(a, &pythons, ", "));
}

static void discard_older(arena *a, const char *pattern)
{
    const text_list names = installed_names(a);
    EACH(name, &names) {
        if (pattern && fnmatch(pattern, *name, 0) == 0) {
            installed_discard(*name);
        }
    }
}

/* conda-forge has brought Python and the tools of a build, unless there is no conda. */
static bool install_torch(const char *prefix, const void *context, error *err)
{
    SCOPED_ARENA(a);
    const installer *with = context;
    const char *python = path_join(a, prefix, "bin/python");
    text_list make = {0};
    text_list words = install_words(a, python);
    text_list_add(a, &words, text_format(a, "torch==%s", with->version));
    if (!path_exists(python)) {
        text_list_add_all(a, &make, "venv", "--no-project", "--python", with->python, prefix, NULL);
        text_list_add_all(a, &words, "setuptools", "wheel", "pip", "ninja", "numpy", NULL);
    }
    const char *said = NULL;
    if ((make.count > 0 && !run_uv(&said, a, with, NULL, &make)) ||
        !run_uv(&said, a, with, with->index, &words)) {
        return uv_failed(a, said, err);
    }
    fprintf(stderr, "installed torch %s from %s\n", with->version,
            masker_text(a, NULL, with->index));
    discard_older(a, with->older);
    return true;
}

/* What follows the version in an entry's name. A password may change, and is not part of it. */
static const char *name_ending(arena *a, const toolchain_request *request)
{
    const char *index = request->index ? masker_text(a, NULL, request->index) : PYTORCH_INDEX;
    return text_format(a, PIP_MARK "%.6s%s%s", digest_text(a, index),
                       request->python ? "-python" : "", request->python ? request->python : "");
}

/* The names sort by their versions, so this is the newest. */
static const char *installed_torch(arena *a, const toolchain_request *request)
{
    const text_list names = installed_names(a);
    const char *found = NULL;
    EACH(name, &names) {
        if (text_starts(*name, "torch-") && text_ends(*name, name_ending(a, request)) &&
            fits(a, request, text_after(a, *name, "torch-", "-"))) {
            found = *name;
        }
    }
    return found;
}

bool pip_choose_torch(const char **name, conda_order *order, arena *a,
                      const toolchain_request *request, error *err)
{
    bool nightly = text_starts(request->version, "nightly");
    *name = installed_torch(a, request);
    if (request->no_install ||
        (*name && !nightly && !contents_damage(a, installed_find(a, *name)))) {
        return *name || error_set(err, STATUS_NO_ANSWER, "it is not installed");
    }
    installer *with = arena_alloc(a, 1, sizeof *with);
    *with = (installer){.uv = find_uv(a, err), .request = request};
    if (!with->uv || !resolve(with, a, err)) {
        return false;
    }
    const char *ending = name_ending(a, request);
    *name = text_format(a, "torch-%s%s", with->version, ending);
    with->older =
        nightly ? text_format(a, "torch-*.dev*%s%s", strchr(with->version, '+'), ending) : NULL;
    *order = (conda_order){.space_gb = TORCH_GB, .complete = install_torch, .context = with};
    if (conda_program(a)) {
        text_list_add_all(a, &order->packages, text_format(a, "python=%s", with->python),
                          "setuptools", "pip", "wheel", "ninja", "numpy", NULL);
    }
    return true;
}

/* uv is asked what the Python's own environment lacks, and just that goes into the prefix. So a
 * requirement that needs torch gets the version that fits the cell's, and no second torch. */
static bool install_requirements(const char *prefix, const void *context, error *err)
{
    SCOPED_ARENA(a);
    const installer *with = context;
    const toolchain_request *request = with->request;
    const char *own = path_join(a, prefix, "bin/python3");
    const char *python = !request->interpreter && path_exists(own) ? own : with->python;
    text_list ask = install_words(a, python);
    text_list_add_all(
        a, &ask, "--dry-run",
        torch_is_from_pip(request->torch) ? text_format(a, "torch==%s", request->torch) : NULL,
        NULL);
    text_list_extend(a, &ask, &request->pip);
    const char *said = NULL;
    if (!run_uv(&said, a, with, with->index, &ask)) {
        return uv_failed(a, said, err);
    }
    const char *folder = path_join(a, prefix, PIP_FOLDER);
    text_list words = install_words(a, python);
    text_list_add_all(a, &words, "--no-deps", "--target", folder, NULL);
    size_t options = words.count;
    const text_list lines = text_split(a, said, "\n");
    EACH(line, &lines) {
        if (request->torch && text_starts(*line, " + torch==")) {
            return error_set(err, STATUS_NO_ANSWER, "they need %s, and the cell has torch %s",
                             *line + strlen(" + "), request->torch);
        }
        text_list_add_all(a, &words, text_starts(*line, " + ") ? *line + strlen(" + ") : NULL,
                          NULL);
    }
    return folder_make(folder, err) &&
           (words.count == options || run_uv(&said, a, with, with->index, &words) ||
            uv_failed(a, said, err));
}

bool pip_add_requirements(conda_order *order, const char **facts, arena *a,
                          const toolchain_request *request, error *err)
{
    installer *with = arena_alloc(a, 1, sizeof *with);
    const char *python =
        request->interpreter ? request->interpreter : path_find_program(a, "python3", NULL);
    *with = (installer){.request = request,
                        .python = python ? python : "python3",
                        .index = request->index ? request->index
                                 : torch_is_from_pip(request->torch)
                                     ? pip_torch_index(a, request->torch)
                                     : NULL};
    order->complete = install_requirements;
    order->context = with;
    *facts = text_format(a, "%s\n%s %s %s", text_list_join(a, &request->pip, "\n"), with->python,
                         python ? identify_ask(a, python, "--version") : "",
                         with->index ? masker_text(a, NULL, with->index) : "");
    with->uv = request->no_install ? "uv" : find_uv(a, err);
    return with->uv;
}
