#include "source/transfer.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "source/library.h"
#include "source/proxy.h"
#include "source/ssh.h"
#include "source/url.h"

typedef struct {
    arena *a;
    const char *url; /* after git's insteadOf, with its credentials */
    watch *watcher;
    login login;
    ssh_session *ssh; /* or NULL */
    bool progress;
    int shown_percent; /* -1 until the first is shown */
} transfer;

static bool trust_certificates(const char *url, error *err)
{
    const char *name = variable("GIT_SSL_CAINFO") ? "GIT_SSL_CAINFO" : "SSL_CERT_FILE";
    const char *file = text_starts(url, "https:") ? variable(name) : NULL;
    return !file || git_libgit2_opts(GIT_OPT_SET_SSL_CERT_LOCATIONS, file, NULL) == 0 ||
           library_error(err, "cannot use %s, which %s names", file, name);
}

static int on_credentials(git_credential **out, const char *url, const char *user, unsigned allowed,
                          void *payload)
{
    (void)url;
    (void)user;
    return login_offer(out, &((transfer *)payload)->login, allowed);
}

static int on_certificate(git_cert *certificate, int valid, const char *host, void *payload)
{
    (void)certificate;
    (void)valid;
    return login_check(&((transfer *)payload)->login, host);
}

static int on_transport(git_transport **out, git_remote *owner, void *payload)
{
    return ssh_transport(out, owner, ((transfer *)payload)->ssh);
}

/* A server that takes long to make a pack says so meanwhile. */
static int on_message(const char *text, int size, void *payload)
{
    (void)text;
    (void)size;
    watch_beat(((transfer *)payload)->watcher);
    return 0;
}

static int on_progress(const git_indexer_progress *p, void *payload)
{
    transfer *t = payload;
    int percent = p->total_objects ? (int)(100ULL * p->received_objects / p->total_objects) : 0;
    watch_beat(t->watcher);
    if (t->progress && percent != t->shown_percent) {
        t->shown_percent = percent;
        fprintf(stderr, "\rfetching: %d%% of %u objects\033[K", percent, p->total_objects);
    }
    return 0;
}

static git_fetch_options options_for(transfer *t)
{
    git_fetch_options options;
    git_fetch_options_init(&options, GIT_FETCH_OPTIONS_VERSION);
    options.callbacks.credentials = on_credentials;
    options.callbacks.certificate_check = on_certificate;
    options.callbacks.transport = t->ssh ? on_transport : NULL;
    options.callbacks.sideband_progress = on_message;
    options.callbacks.transfer_progress = on_progress;
    options.callbacks.payload = t;
    options.download_tags = GIT_REMOTE_DOWNLOAD_TAGS_NONE;
    options.proxy_opts.type = GIT_PROXY_AUTO;
    return options;
}

static const char *advice(const transfer *t, int code, const error *err)
{
    if (err->system_code == ENOSPC) {
        return "free some space, then run again";
    }
    if (code == GIT_ECERTIFICATE) {
        return "if you trust the server, name its authority's certificate in GIT_SSL_CAINFO";
    }
    if (strstr(err->text, "status code: 404") || strstr(err->text, "status code: 403")) {
        return "the repository is gone, has another URL, or is not open to these credentials";
    }
    if (proxy_chosen() && text_starts(t->url, "https:")) {
        return text_format(t->a, "check the URL, no_proxy, and the proxy %s and its password",
                           url_public(t->a, proxy_chosen()));
    }
    return "check the URL, the network and https_proxy";
}

/* A server's words may hold what it was sent, and codes for a terminal. */
static const char *fit_to_show(const transfer *t, const char *text)
{
    text = login_scrub(&t->login, url_scrub(t->a, text, t->url));
    char *shown = text_trim(t->a, proxy_chosen() ? url_scrub(t->a, text, proxy_chosen()) : text);
    for (char *at = shown; *at; at++) {
        *at = iscntrl((unsigned char)*at) ? ' ' : *at;
    }
    return shown;
}

static bool explain(const transfer *t, int code, error *err)
{
    error_describe(err, STATUS_NO_ANSWER, "%s", text_trim(t->a, library_problem()));
    library_classify(err);
    int kind = err->system_code;
    const char *known = t->ssh && kind != ENOSPC ? ssh_complaint(t->ssh) : t->login.refusal;
    const char *text = known ? known : text_format(t->a, "%s; %s", err->text, advice(t, code, err));
    error_describe(err, STATUS_NO_ANSWER, "%s", fit_to_show(t, text));
    err->system_code = kind;
    return false;
}

static bool is_kept(const mirror *m, const git_remote_head *head)
{
    int valid = 0;
    return text_starts(head->name, "refs/") && !text_equal(head->name, REMOTE_HEAD) &&
           git_reference_name_is_valid(&valid, head->name) == 0 && valid &&
           mirror_has(m, &head->oid);
}

/* One atomic write follows force-pushes, deletions, and a branch "a" that became "a/b". */
static bool write_refs(const mirror *m, const git_remote_head **heads, size_t count, error *err)
{
    SCOPED_ARENA(scratch);
    static const char head[] = "ref: " REMOTE_HEAD "\n";
    buffer refs = {0};
    for (size_t i = 0; i < count; i++) {
        bool is_head = text_equal(heads[i]->name, "HEAD") && mirror_has(m, &heads[i]->oid);
        if (is_head || is_kept(m, heads[i])) {
            buffer_print(scratch, &refs, "%s %s\n", id_text(scratch, &heads[i]->oid),
                         is_head ? REMOTE_HEAD : heads[i]->name);
        }
    }
    return file_write(path_join(scratch, m->path, "packed-refs"), buffer_text(&refs), refs.size,
                      err) &&
           file_write(path_join(scratch, m->path, "HEAD"), head, strlen(head), err);
}

bool transfer_run(const void *context, watch *w, error *err)
{
    SCOPED_ARENA(a);
    const transfer_order *order = context;
    const fetch_request *request = order->request;
    transfer t = {.a = a,
                  .url = request->url,
                  .watcher = w,
                  .login = {.a = a},
                  .progress = request->progress,
                  .shown_percent = -1};
    /* An anonymous remote leaves its URL, and so its credentials, in no file. */
    SCOPED(remote, remote);
    int code = git_remote_create_anonymous(&remote, order->m->repo, t.url);
    if (code < 0) {
        return explain(&t, code, err);
    }
    t.url = text_copy(a, git_remote_url(remote));
    if (!trust_certificates(t.url, err) || !proxy_prepare(a, t.url, err)) {
        return false;
    }
    t.ssh = ssh_begin(a, t.url);
    git_fetch_options options = options_for(&t);
    git_strarray specs = {(char **)order->refspecs.items, order->refspecs.count};
    const git_remote_head **heads = NULL;
    size_t count = 0;
    code = git_remote_set_instance_url(remote, login_begin(&t.login, a, t.url, request->token));
    code = code < 0 ? code : git_remote_download(remote, &specs, &options);
    code = code < 0 ? code : git_remote_ls(&heads, &count, remote);
    if (code < 0) {
        return explain(&t, code, err);
    }
    git_odb_refresh(order->m->objects);
    return write_refs(order->m, heads, count, err);
}
