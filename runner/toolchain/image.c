#include "toolchain/image.h"

#include "base/digest.h"
#include "base/document.h"
#include "base/file.h"
#include "base/version.h"
#include "toolchain/container.h"
#include "toolchain/engine.h"
#include "toolchain/fingerprint.h"
#include "toolchain/identify.h"
#include "toolchain/shelf.h"
#include "toolchain/toolchain.h"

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
    const json_t *answer = document_parse(a, shelf_recall(a, key));
    if (answer) {
        return answer;
    }
    container_spec spec = {.home = home};
    text_list_add(a, &spec.mounts, "--tmpfs=/tmp");
    text_list_add_all(a, &spec.command.env, "HOME=/tmp", "CUSWEEP_TOOLCHAINS=/tmp", NULL);
    answer = container_ask(a, spec, INSIDE_FIND, question, err);
    if (answer) {
        shelf_remember(key, document_dump(a, answer));
    }
    return answer;
}

bool image_provide(toolchain *out, arena *a, const toolchain_request *request, error *err)
{
    const char *name = request->within ? request->within : request->image;
    if (text_equal(request->kind, "packages")) {
        return error_set(err, STATUS_NO_ANSWER, "conda packages cannot be added to the image %s",
                         name);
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
