/* Meets a request from the first source that can: the matrix file, the machine, conda-forge. */
#include <string.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/version.h"
#include "toolchain/contents.h"
#include "toolchain/engine.h"
#include "toolchain/fingerprint.h"
#include "toolchain/identify.h"
#include "toolchain/image.h"
#include "toolchain/offer.h"
#include "toolchain/shelf.h"
#include "toolchain/toolchain.h"
#include "toolchain/torch.h"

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
    if (request->version && !text_equal(request->version, "latest") &&
        !version_within(out->version, request->version)) {
        return error_set(err, STATUS_NO_ANSWER, "%s is %s %s", path, request->kind, out->version);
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

static bool from_shelf(toolchain *out, arena *a, const toolchain_request *request, const char *name,
                       const conda_order *order, error *err)
{
    const char *folder = shelf_find(a, name);
    bool whole = folder && !contents_damage(a, folder);
    if (!whole && request->no_install) {
        return error_set(err, STATUS_NO_ANSWER, folder ? "it is damaged" : "it is not installed");
    }
    folder = whole ? folder : shelf_install(a, name, order, err);
    if (!folder) {
        return false;
    }
    if (!adopt(out, a, request, folder, "conda-forge", err)) {
        return error_set(err, STATUS_NO_ANSWER,
                         "%s; `cusweep toolchains remove %s` lets it be installed afresh",
                         err->text, name);
    }
    out->entry = folder;
    out->edition = shelf_edition(a, folder);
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
    return from_shelf(out, a, request, text_format(a, "%s-%s", request->kind, version), &order,
                      err);
}

/* Extra packages have a prefix of their own, so that a toolkit of any origin can use them. */
static bool provide_packages(toolchain *out, arena *a, const toolchain_request *request, error *err)
{
    const char *minor = version_cut(a, request->cuda, 2);
    conda_order order = {.driver = minor, .space_gb = PACKAGES_GB};
    text_list_extend(a, &order.packages, &request->packages);
    text_list_sort(&order.packages);
    text_list_add(a, &order.packages, text_format(a, "cuda-version=%s", minor));
    if (request->python) {
        text_list_add(a, &order.packages, text_format(a, "python=%s", request->python));
    }
    const char *name = text_format(a, "packages-cuda%s-%.8s", minor,
                                   digest_text(a, text_list_join(a, &order.packages, " ")));
    return from_shelf(out, a, request, name, &order, err);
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
        return torch_choose(&name, &order, a, request, err) &&
               from_shelf(out, a, request, name, &order, err);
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
    error_describe(err, err->status, "%s %s cannot be had: %s", request->kind,
                   exact.version ? exact.version : text_list_join(a, &request->packages, ", "),
                   err->text);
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
    return text_format(
        a, "%s where it lives under toolchains.%s",
        conda_program(a) ? "Say" : "Put micromamba on PATH so that it can be installed, say", kind);
}

const char *toolchain_remedy(arena *a, const toolchain_request *request)
{
    if (text_equal(request->kind, "packages")) {
        return request->within ? "Install them in the image, and take them out of build.packages."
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
