/* Brings a mirror up to date with a remote repository. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "source/library.h"
#include "source/source.h"
#include "source/transfer.h"
#include "source/url.h"

#define PATIENCE_VARIABLE "CUSWEEP_FETCH_TIMEOUT"

enum {
    USUAL_PATIENCE_S = 120
};

static bool read_patience(long *out, error *err)
{
    const char *given = variable(PATIENCE_VARIABLE);
    char *end = "";
    *out = given ? strtol(given, &end, 10) : USUAL_PATIENCE_S;
    return (*out > 0 && (!*end || text_equal(end, "s"))) ||
           error_set(err, STATUS_USAGE,
                     PATIENCE_VARIABLE " must be a number of seconds from 1 up, not \"%s\"", given);
}

/* libgit2 1.5 has no time-out, and nothing interrupts it, so it works in a process of its own. */
static bool download(mirror *m, const fetch_request *request, text_list refspecs, error *err)
{
    SCOPED_ARENA(scratch);
    long patience_s = 0;
    if (!read_patience(&patience_s, err)) {
        return false;
    }
    bool fetched =
        watch_run(transfer_run, &(transfer_order){m, request, refspecs}, patience_s, err);
    if (request->progress) {
        fputs("\r\033[K", stderr);
    }
    git_odb_refresh(m->objects);
    if (!fetched) {
        int kind = err->system_code;
        mirror_tidy(m);
        error_describe(err, err->status, "cannot fetch %s: %s%s", url_public(scratch, request->url),
                       err->text,
                       kind == ETIMEDOUT ? "; check the network, or raise " PATIENCE_VARIABLE : "");
        err->system_code = kind;
    }
    return fetched;
}

/* A commit on no branch: some servers send it when asked, others have it under refs/pull. A server
 * that will not do the first is no fault, and the caller finds the commit missing. */
static bool download_stray(mirror *m, const fetch_request *request, const git_oid *id, error *err)
{
    const char *ways[] = {request->wanted, "+refs/*:refs/*"};
    bool fetched = true;
    for (size_t i = 0; i < COUNT_OF(ways) && !mirror_has(m, id); i++) {
        fetched = download(m, request, (text_list){&ways[i], 1}, err);
        if (!fetched && (source_was_stopped(err) || err->system_code == ETIMEDOUT)) {
            break;
        }
    }
    return fetched;
}

bool mirror_fetch(mirror *m, const fetch_request *request, error *err)
{
    SCOPED_ARENA(scratch);
    const char *wanted = request->wanted;
    if (url_needs_escapes(request->url)) {
        return error_set(err, STATUS_USAGE,
                         "the password for %s holds /, ? or #; write these as %%2F, %%3F and %%23",
                         url_public(scratch, request->url));
    }
    text_list refspecs = {0};
    text_list_add_all(scratch, &refspecs, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*",
                      "+HEAD:" REMOTE_HEAD, NULL);
    int valid = 0;
    if (wanted && text_starts(wanted, "refs/") &&
        git_reference_name_is_valid(&valid, wanted) == 0 && valid) {
        text_list_add(scratch, &refspecs, text_format(scratch, "+%s:%s", wanted, wanted));
    }
    git_oid id;
    return download(m, request, refspecs, err) &&
           (!id_parse(&id, wanted) || download_stray(m, request, &id, err));
}
