/* Meets a request from the first source that can: the matrix file, the machine, conda-forge. */
#include <string.h>

#include "base/digest.h"
#include "base/file.h"
#include "container/container.h"
#include "container/engine.h"
#include "toolchain/fingerprint.h"
#include "toolchain/installed.h"
#include "toolchain/kinds.h"
#include "toolchain/packages.h"
#include "toolchain/pip.h"
#include "toolchain/toolchain.h"
#include "toolchain/torch.h"

/* Which versions can be had: what `all`, `latest` and a bare major stand for. */

/* `kind` decides how many of its numbers are kept; NULL keeps all three. */
static void add_version(arena *a, text_list *list, const char *version, const char *series,
                        const char *kind)
{
    size_t precision = !kind                              ? 3
                       : text_among(kind, compiler_kinds) ? toolchain_gcc_precision(version)
                                                          : 2;
    if (version_precision(version) > 0 &&
        (!series || text_equal(series, "latest") || version_within(version, series))) {
        text_list_add_once(a, list, version_cut(a, version, precision));
    }
}

static text_list installed_versions(arena *a, const char *kind, const char *series)
{
    text_list names = installed_names(a);
    text_list versions = {0};
    const char *prefix = text_format(a, "%s-", kind);
    for (size_t i = 0; i < names.count; i++) {
        if (text_starts(names.items[i], prefix) && !strstr(names.items[i], PIP_MARK)) {
            add_version(a, &versions, names.items[i] + strlen(prefix), series, kind);
        }
    }
    return versions;
}

static text_list listed(arena *a, const char *kind, const char *series, text_list *notes)
{
    bool torch = text_equal(kind, "torch");
    const char *name = conda_package_of(a, kind);
    conda_packages packages = {0};
    text_list versions = {0};
    error err;
    if (!conda_search(&packages, a, name, &err)) {
        text_list_add(a, notes,
                      text_format(a, "only the %s versions on this machine are on offer: %s", kind,
                                  err.text));
    }
    for (size_t i = 0; i < packages.count; i++) {
        if (!torch || text_starts(packages.items[i].build, "cuda")) {
            add_version(a, &versions, packages.items[i].version, series, kind);
        }
    }
    return versions;
}

/* A version can be listed before all that it needs is, and is not on offer until then. */
static bool is_installable(arena *a, const char *kind, const char *version)
{
    if (text_equal(kind, "torch")) {
        return true;
    }
    conda_order order = conda_order_for(a, kind, version);
    return !conda_refuses(&order);
}

/* Adds conda-forge's versions to `known`. With a series, only the newest of all is kept. */
static text_list with_conda(arena *a, text_list known, const char *kind, const char *series,
                            text_list *notes)
{
    text_list installed = installed_versions(a, kind, series);
    text_list_merge(a, &known, &installed);
    text_list all = listed(a, kind, series, notes);
    text_list_merge(a, &all, &known);
    text_list_sort(&all);
    text_list offered = {0};
    for (size_t i = all.count; i-- > 0 && !(series && offered.count > 0);) {
        if (text_list_has(&known, all.items[i]) || is_installable(a, kind, all.items[i])) {
            text_list_add(a, &offered, all.items[i]);
        }
    }
    text_list_sort(&offered);
    return offered;
}

/* The newest version of a series that conda-forge has, or that is installed, or NULL. */
static const char *offer_newest_from_conda(arena *a, const char *kind, const char *series,
                                           text_list *notes)
{
    text_list newest = with_conda(a, (text_list){0}, kind, series, notes);
    return newest.count > 0 ? newest.items[0] : NULL;
}

static text_list newest_of(text_list versions)
{
    text_list_sort(&versions);
    return (text_list){&versions.items[versions.count - 1], 1};
}

text_list toolchain_offer(arena *a, const matrix_pins *pins, const char *kind, const char *series,
                          text_list *notes)
{
    bool first_source = series && !text_equal(series, "latest");
    /* A selector may be finer than the axis, so a series is answered as exactly as is known. */
    const char *cut_for = first_source ? NULL : kind;
    text_list known = {0};
    for (size_t i = 0; pins && i < pins->count; i++) {
        if (text_equal(pins->items[i].axis, kind)) {
            add_version(a, &known, pins->items[i].version, series, cut_for);
        }
    }
    if (first_source && known.count > 0) {
        return newest_of(known);
    }
    toolchain_list machine = toolchain_on_machine(a, kind);
    for (size_t i = 0; i < machine.count; i++) {
        add_version(a, &known, machine.items[i].version, series, cut_for);
    }
    if (first_source && known.count > 0) {
        return newest_of(known);
    }
    return with_conda(a, known, kind, series, notes);
}

/* Toolchains that live in a container image. */

static void add_if_working(toolchain_list *list, arena *a, const char *kind, const char *path)
{
    toolchain found;
    text_list files = {0};
    error ignored;
    if (path && identify(&found, &files, a, kind, path, &ignored)) {
        LIST_ADD(a, list, found);
    }
}

/* The best comes last. A path in the matrix file may be meant for cells outside the image, so it
 * counts only where the image has it. */
static toolchain_list candidates(arena *a, const toolchain_request *request)
{
    toolchain_list list = toolchain_on_machine(a, request->kind);
    if (text_equal(request->kind, "torch")) {
        add_if_working(&list, a, "torch", "python");
        add_if_working(&list, a, "torch", "python3");
    }
    if (!text_equal(request->version, "latest") || list.count == 0) {
        add_if_working(&list, a, request->kind, request->path);
    }
    return list;
}

static bool fits(const char *version, const char *wanted)
{
    return !wanted || version_precision(wanted) == 0 || version_within(version, wanted);
}

const json_t *image_find(arena *a, const json_t *question, error *err)
{
    toolchain_request request = {0};
    record_from_json(&request, a, question, toolchain_request_fields);
    if (!path_is_program("/bin/sh")) {
        error_describe(err, STATUS_NO_ANSWER, "the image %s has no /bin/sh", request.image);
        return NULL;
    }
    toolchain_list list = candidates(a, &request);
    text_list versions = {0};
    for (size_t i = list.count; i-- > 0;) {
        const toolchain *found = &list.items[i];
        if (fits(found->version, request.version) && fits(found->python, request.python)) {
            return document_own(a, record_to_json(found, toolchain_fields));
        }
        text_list_add_once(a, &versions,
                           found->python
                               ? text_format(a, "%s for Python %s", found->version, found->python)
                               : found->version);
    }
    text_list_sort(&versions);
    error_describe(err, STATUS_NO_ANSWER, "the image %s has %s %s%s%s", request.image,
                   versions.count > 0 ? "only" : "no working", request.kind,
                   versions.count > 0 ? " " : "", text_list_join(a, &versions, ", "));
    return NULL;
}

static const json_t *look_inside(arena *a, const toolchain *home, const toolchain_request *request,
                                 error *err)
{
    const toolchain_request asked = {.kind = request->kind,
                                     .version = request->version,
                                     .path = request->path,
                                     .image = home->image,
                                     .python = request->python};
    const json_t *question = document_own(a, record_to_json(&asked, toolchain_request_fields));
    const char *self = process_own_path(a);
    const char *key = text_format(a, "image %s %s %s", home->image_id, document_dump(a, question),
                                  fingerprint_stamp(a, &(text_list){&self, 1}));
    const json_t *answer = document_parse(a, installed_recall(a, key));
    if (answer) {
        return answer;
    }
    container_spec spec = {.home = home};
    text_list_add(a, &spec.mounts, "--tmpfs=/tmp");
    text_list_add_all(a, &spec.command.env, "HOME=/tmp", "CUSWEEP_TOOLCHAINS=/tmp", NULL);
    answer = container_ask(a, spec, INSIDE_FIND, question, err);
    if (answer) {
        installed_remember(key, document_dump(a, answer));
    }
    return answer;
}

/* Meets a request that has `image` or `within`. What an image holds is asked only once. */
static bool image_provide(toolchain *out, arena *a, const toolchain_request *request, error *err)
{
    const char *name = request->within ? request->within : request->image;
    if (text_equal(request->kind, "packages")) {
        return error_set(err, STATUS_NO_ANSWER, "packages cannot be added to the image %s", name);
    }
    if (request->image && !text_equal(request->image, name) &&
        !text_equal(request->version, "latest")) {
        return error_set(err, STATUS_NO_ANSWER,
                         "it lives in the image %s, but this cell is built in %s", request->image,
                         name);
    }
    toolchain home = {0};
    const json_t *answer =
        engine_inspect(&home, a, name, err) ? look_inside(a, &home, request, err) : NULL;
    if (!answer) {
        return false;
    }
    *out = (toolchain){0};
    record_from_json(out, a, answer, toolchain_fields);
    out->origin = "image";
    out->image = name;
    out->image_id = home.image_id;
    out->variables = home.variables;
    out->fingerprint = digest_text(a, text_format(a, "%s %s", home.image_id, out->program));
    return true;
}

enum {
    PACKAGES_GB = 3 /* about what the libraries for torch take */
};

static bool adopt(toolchain *out, arena *a, const toolchain_request *request, const char *path,
                  const char *origin, error *err)
{
    text_list files = {0};
    if (!identify(out, &files, a, request->kind, path, err)) {
        return false;
    }
    if (!fits(out->version, request->version)) {
        return error_set(err, STATUS_NO_ANSWER, "%s is %s %s", path, request->kind, out->version);
    }
    const char *tag = request->version ? strstr(request->version, "+cu") : NULL;
    if (tag && !text_equal(tag + strlen("+cu"), text_replace(a, out->cuda, ".", ""))) {
        return error_set(err, STATUS_NO_ANSWER, "the torch of %s was built for CUDA %s", path,
                         out->cuda);
    }
    if (out->python && request->python && version_precision(request->python) > 0 &&
        !version_within(out->python, request->python)) {
        return error_set(err, STATUS_NO_ANSWER, "%s is Python %s, not %s", path, out->python,
                         request->python);
    }
    /* In a conda prefix, the names of the package records pin every version and build. */
    text_list records = folder_list(a, path_join(a, out->root, "conda-meta"));
    out->origin = origin;
    out->files = files;
    out->content = fingerprint_content(a, &files);
    out->fingerprint = digest_text(a, text_format(a, "%s %s %s %s %s", out->content, out->version,
                                                  out->specs ? out->specs : "",
                                                  text_list_join(a, &out->flags, " "),
                                                  text_list_join(a, &records, " ")));
    return true;
}

static bool from_conda(toolchain *out, arena *a, const toolchain_request *request, const char *name,
                       const conda_order *order, error *err)
{
    const char *folder = installed_find(a, name);
    bool whole = folder && !contents_damage(a, folder);
    if (!whole && request->no_install) {
        return error_set(err, STATUS_NO_ANSWER, folder ? "it is damaged" : "it is not installed");
    }
    folder = whole ? folder : installed_add(a, name, order, err);
    if (!folder) {
        return false;
    }
    if (!adopt(out, a, request, folder, torch_is_from_pip(request->version) ? "pip" : "conda-forge",
               err)) {
        return error_set(err, STATUS_NO_ANSWER,
                         "%s; `cusweep toolchains remove %s` lets it be installed afresh",
                         err->text, name);
    }
    out->entry = folder;
    out->edition = installed_edition(a, folder);
    return true;
}

static bool provide_compiler(toolchain *out, arena *a, const toolchain_request *request, error *err)
{
    toolchain_list machine = toolchain_on_machine(a, request->kind);
    for (size_t i = machine.count; i-- > 0;) {
        if (version_within(machine.items[i].version, request->version)) {
            return adopt(out, a, request, machine.items[i].program, "machine", err);
        }
    }
    const char *version = request->version;
    text_list notes = {0};
    if (text_equal(request->kind, "cuda") && version_precision(version) == 1) {
        const char *newest = offer_newest_from_conda(a, "cuda", version, &notes);
        version = newest ? newest : version;
    }
    conda_order order = conda_order_for(a, request->kind, version);
    return from_conda(out, a, request, text_format(a, "%s-%s", request->kind, version), &order,
                      err);
}

/* Whether a package has brought a torch, and that is not of this version. */
static bool has_other_torch(arena *a, const char *prefix, const char *version)
{
    const text_list records = path_glob(a, path_join(a, prefix, "conda-meta/pytorch-[0-9]*"));
    return records.count > 0 &&
           !text_starts(path_name(records.items[0]), text_format(a, "pytorch-%s-", version));
}

/* Extra packages have a prefix of their own, so that a toolkit of any origin can use them. */
static bool provide_packages(toolchain *out, arena *a, const toolchain_request *request, error *err)
{
    const char *minor = version_cut(a, request->cuda, 2);
    conda_order order = {.driver = minor, .space_gb = PACKAGES_GB};
    text_list_extend(a, &order.packages, &request->packages);
    text_list_sort(&order.packages);
    if (order.packages.count > 0) {
        text_list_add_all(a, &order.packages, text_format(a, "cuda-version=%s", minor),
                          request->python ? text_format(a, "python=%s", request->python) : NULL,
                          NULL);
    }
    const char *wheels = "";
    if (request->pip.count > 0 && !pip_add_requirements(&order, &wheels, a, request, err)) {
        return false;
    }
    const char *all = text_format(a, "%s%s", text_list_join(a, &order.packages, " "), wheels);
    const char *name = text_format(a, "packages-cuda%s-%.8s", minor, digest_text(a, all));
    if (!from_conda(out, a, request, name, &order, err)) {
        return false;
    }
    /* A package that is compiled for one torch cannot be imported beside another. */
    const char *torch = request->torch
                            ? text_slice(a, request->torch, strspn(request->torch, "0123456789."))
                            : NULL;
    const char *same = torch ? text_format(a, PACKAGE_TORCH "=%s", torch) : NULL;
    if (!torch || text_list_has(&request->packages, same) ||
        !has_other_torch(a, out->root, torch)) {
        return true;
    }
    toolchain_request fitting = *request;
    fitting.packages = (text_list){0};
    text_list_extend(a, &fitting.packages, &request->packages);
    text_list_add(a, &fitting.packages, same);
    return provide_packages(out, a, &fitting, err);
}

static bool provide(toolchain *out, arena *a, const toolchain_request *request, error *err)
{
    if (request->image || request->within) {
        return image_provide(out, a, request, err);
    }
    if (request->path) {
        return adopt(out, a, request, request->path, "named", err);
    }
    if (text_equal(request->kind, "packages")) {
        return provide_packages(out, a, request, err);
    }
    if (text_equal(request->kind, "torch")) {
        const char *name = NULL;
        conda_order order = {0};
        return (torch_is_from_pip(request->version) ? pip_choose_torch : torch_choose)(
                   &name, &order, a, request, err) &&
               from_conda(out, a, request, name, &order, err);
    }
    if (text_equal(request->version, "latest")) {
        return error_set(err, STATUS_NO_ANSWER, "no version of it is on offer");
    }
    return provide_compiler(out, a, request, err);
}

/* torch keeps `latest`, because the newest one that can be had depends on the cell's CUDA. */
static toolchain_request settle_latest(arena *a, toolchain_request request)
{
    if (!text_equal(request.version, "latest") || request.within ||
        text_equal(request.named_version, "latest")) {
        return request;
    }
    if (text_equal(request.kind, "torch") && !request.named_version) {
        return request;
    }
    text_list notes = {0};
    text_list newest = toolchain_offer(a, NULL, request.kind, "latest", &notes);
    if (newest.count == 0 || (request.named_version &&
                              version_compare_to(newest.items[0], request.named_version) <= 0)) {
        return request;
    }
    request.path = request.image = NULL;
    request.version = text_equal(request.kind, "torch") ? request.version : newest.items[0];
    return request;
}

bool toolchain_provide(toolchain *out, arena *a, const toolchain_request *request, error *err)
{
    const toolchain_request exact = settle_latest(a, *request);
    if (provide(out, a, &exact, err)) {
        return true;
    }
    int system_code = err->system_code;
    text_list named = {0};
    text_list_extend(a, &named, &request->packages);
    text_list_extend(a, &named, &request->pip);
    error_describe(err, err->status, "%s %s cannot be had: %s", request->kind,
                   exact.version ? exact.version : text_list_join(a, &named, ", "), err->text);
    err->system_code = system_code;
    return false;
}

static const char *first_remedy(arena *a, const toolchain_request *request)
{
    const char *kind = request->kind;
    error ignored;
    if (request->within) {
        return text_format(a,
                           "A cell is built in one image. Add this %s to %s, or name an image that "
                           "has all of the cell's toolchains",
                           kind, request->within);
    }
    if (request->image) {
        return engine_find(a, &ignored)
                   ? text_format(a, "Mend that, correct the image under toolchains.%s", kind)
                   : "Install Podman or Docker";
    }
    if (request->path) {
        return text_format(a, "Correct the entry under toolchains.%s", kind);
    }
    if (torch_is_from_pip(request->version)) {
        return "Check the version, the python axis and toolchains.torch-index, say where it lives "
               "under toolchains.torch";
    }
    return text_format(
        a, "%s where it lives under toolchains.%s",
        conda_program(a) ? "Say" : "Put micromamba on PATH so that it can be installed, say", kind);
}

const char *toolchain_remedy(arena *a, const toolchain_request *request)
{
    if (text_equal(request->kind, "packages")) {
        return request->within
                   ? "Install them in the image, and take them out of build.packages and build.pip."
               : request->pip.count > 0
                   ? "Check the names under build.pip and build.packages. A requirement needs a "
                     "wheel for the cell's Python."
                   : "Check the names under build.packages, and that conda-forge has "
                     "them for this CUDA.";
    }
    const char *kind = request->kind;
    const char *first = first_remedy(a, request);
    const char *cuda = request->cuda && (!request->path || request->within)
                           ? text_format(a, ", cuda: %s", version_cut(a, request->cuda, 2))
                           : "";
    const char *python = request->python ? text_format(a, ", python: %s", request->python) : "";
    return text_format(a, "%s, or leave its cells out with `exclude: [{%s: %s%s%s}]`.", first, kind,
                       request->version, cuda, python);
}
