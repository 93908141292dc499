/* Brings a mirror up to date with a remote repository. */
#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "source/library.h"
#include "source/mirror.h"
#include "source/source.h"
#include "source/ssh.h"
#include "source/url.h"

/* Work that may hang in a library, done in a child process that can be ended at any moment. */

enum {
    TICKS_PER_S = 10
};

/* Shared with the child. */
struct watch {
    atomic_ulong beats;
    atomic_bool ended;
    bool succeeded;
    error err;
};

/* Tells the watcher that the work goes on. */
static void watch_beat(watch *w)
{
    w->beats++;
}

static _Noreturn void be_child(watched_work *work, const void *context, watch *w)
{
    /* Away from the terminal nothing can ask a question, and one kill reaches all its children. */
    setsid();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    w->succeeded = work(context, w, &w->err);
    w->ended = true;
    _exit(0);
}

/* Counts ticks, not the clock's time, so that a suspended machine is no stalled server. */
static bool await(pid_t child, watch *w, const sigset_t *signals, long patience_s, error *err)
{
    const struct timespec tick = {.tv_nsec = 1000L * 1000 * 1000 / TICKS_PER_S};
    unsigned long seen = 0;
    for (long idle = 0; idle / TICKS_PER_S < patience_s; idle++) {
        int number = sigtimedwait(signals, NULL, &tick);
        if (number == SIGINT || number == SIGTERM) {
            return error_set(err, STATUS_SIGNAL + number, "stopped by SIG%s",
                             number == SIGINT ? "INT" : "TERM");
        }
        if (process_has_ended(child)) {
            return true;
        }
        idle = w->beats == seen ? idle : -1;
        seen = w->beats;
    }
    error_describe(err, STATUS_NO_ANSWER, "it made no progress for %ld s", patience_s);
    err->system_code = ETIMEDOUT;
    return false;
}

static bool supervise(pid_t child, watch *w, const sigset_t *signals, long patience_s, error *err)
{
    bool exited = await(child, w, signals, patience_s, err);
    int wait_status = 0;
    kill(child, SIGKILL);
    kill(-child, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(child, &wait_status, 0));
    if (exited && !w->ended) {
        return error_set(err, STATUS_NO_ANSWER, "its process ended early (%s)",
                         WIFSIGNALED(wait_status) ? strsignal(WTERMSIG(wait_status)) : "exit");
    }
    if (exited && !w->succeeded) {
        *err = w->err;
    }
    return exited && w->succeeded;
}

/* After `patience_s` seconds without a beat it fails with ETIMEDOUT as the system code, and on
 * SIGINT or SIGTERM with that signal's status. Nothing that the work started is left running. */
static bool watch_run(watched_work *work, const void *context, long patience_s, error *err)
{
    watch *w = mmap(NULL, sizeof *w, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (w == MAP_FAILED) {
        return error_system(err, "cannot share memory");
    }
    sigset_t signals;
    sigset_t before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, &before);
    pid_t child = process_fork(SIGKILL);
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        be_child(work, context, w);
    }
    bool succeeded = child > 0 ? supervise(child, w, &signals, patience_s, err)
                               : error_system(err, "cannot start a process");
    sigprocmask(SIG_SETMASK, &before, NULL);
    munmap(w, sizeof *w);
    return succeeded;
}

/* One download from a remote into a mirror. */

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
    if (code == GIT_ECERTIFICATE || strstr(err->text, "certificate is invalid")) {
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

/* Takes a transfer_order. The error's text has no secret, and does not name the remote. */
static bool transfer_run(const void *context, watch *w, error *err)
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
