#include "source/ssh.h"

#include <ctype.h>
#include <errno.h>
#include <git2/sys/transport.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "source/library.h"
#include "source/url.h"

enum {
    LONGEST_COMPLAINT = 800
};

struct ssh_session {
    git_smart_subtransport transport; /* first, so that libgit2's pointer is ours */
    git_smart_subtransport_stream stream;
    arena *a;
    url_parts url;
    int channel, errors;
};

static const char *own_file(arena *a, const char *name)
{
    const char *path = variable("HOME") ? text_format(a, "%s/.ssh/%s", variable("HOME"), name) : "";
    return path_exists(path) ? path : NULL;
}

static void add_file(arena *a, text_list *words, const char *option, const char *path)
{
    if (path) {
        text_list_add(a, words,
                      text_format(a, "-o%s=\"%s\"", option, text_replace(a, path, "%", "%%")));
    }
}

/* ssh looks in the account's home folder, but CI services move HOME, and write their keys there. */
static void add_moved_home(arena *a, text_list *words)
{
    const struct passwd *account = getpwuid(geteuid());
    if (account && text_equal(account->pw_dir, variable("HOME"))) {
        return;
    }
    if (own_file(a, "config") && !variable("GIT_SSH_COMMAND")) {
        text_list_add_all(a, words, "-F", own_file(a, "config"), NULL);
    }
    add_file(a, words, "UserKnownHostsFile", own_file(a, "known_hosts"));
    static const char *const keys[] = {"id_ed25519", "id_ecdsa", "id_rsa"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        add_file(a, words, "IdentityFile", own_file(a, keys[i]));
    }
}

/* The first value of an option counts: so GIT_SSH_COMMAND outranks ours, and ours the files. */
static text_list command_line(arena *a, const url_parts *url)
{
    const char *program = variable("GIT_SSH_COMMAND") ? variable("GIT_SSH_COMMAND") : "exec ssh";
    text_list words = {0};
    text_list_add_all(a, &words, "/bin/sh", "-c", text_format(a, "%s \"$@\"", program), "ssh",
                      "-aTx", "-oBatchMode=yes", "-oStrictHostKeyChecking=yes",
                      "-oClearAllForwardings=yes", NULL);
    add_moved_home(a, &words);
    if (url->port) {
        text_list_add_all(a, &words, "-p", url->port, NULL);
    }
    if (url->user) {
        text_list_add_all(a, &words, "-l", url->user, NULL);
    }
    /* git-shell takes nothing but single quotes, with these two characters outside them. */
    const char *path = url->path + text_starts(url->path, "/~");
    path = text_replace(a, text_replace(a, path, "'", "'\\''"), "!", "'\\!'");
    text_list_add_all(a, &words, url->host, text_format(a, "git-upload-pack '%s'", path), NULL);
    return words;
}

/* A submodule's URL is anyone's text, and ssh hands names to the shell of a ProxyCommand. */
static bool is_plain_name(const char *name)
{
    for (const char *at = name; at && *at; at++) {
        if (!isalnum((unsigned char)*at) && !strchr("._-+:@", *at)) {
            return false;
        }
    }
    return !name || (*name && *name != '-');
}

static int fail(const char *why)
{
    git_error_set_str(GIT_ERROR_SSH, why);
    return -1;
}

static int start(ssh_session *s)
{
    const url_parts *url = &s->url;
    if (!is_plain_name(url->host) || !is_plain_name(url->user) || !is_plain_name(url->port) ||
        *url->path == '-') {
        return fail("its host, user or path could be taken for an option or a command");
    }
    if (url->password) {
        return fail("ssh takes no password from a URL; log in with a key, or use https");
    }
    if (!variable("GIT_SSH_COMMAND") && !path_find_program(s->a, "ssh", NULL)) {
        return fail("ssh is not on PATH; install OpenSSH's client, or use https");
    }
    const process_spec ssh = {.argv = command_line(s->a, url)};
    int ends[2];
    s->errors = memfd_create("ssh", MFD_CLOEXEC);
    if (s->errors < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return fail(strerror(errno));
    }
    pid_t child = process_fork(SIGKILL);
    if (child == 0) {
        process_become(&ssh, (const int[]){ends[1], ends[1], s->errors});
    }
    int code = child < 0 ? fail(strerror(errno)) : 0;
    close(ends[1]);
    s->channel = ends[0];
    return code;
}

static int stream_read(git_smart_subtransport_stream *stream, char *data, size_t size, size_t *got)
{
    const ssh_session *s = (const ssh_session *)stream->subtransport;
    ssize_t count = TEMP_FAILURE_RETRY(read(s->channel, data, size));
    *got = count > 0 ? (size_t)count : 0;
    return count > 0 ? 0 : fail("the connection was closed");
}

static int stream_write(git_smart_subtransport_stream *stream, const char *data, size_t size)
{
    const ssh_session *s = (const ssh_session *)stream->subtransport;
    return file_put(s->channel, data, size) ? 0 : fail("the connection was closed");
}

static void stream_free(git_smart_subtransport_stream *stream)
{
    ssh_session *s = (ssh_session *)stream->subtransport;
    close(s->channel);
    s->channel = -1;
}

/* Listing the references opens the connection, and the download goes on with it. */
static int act(git_smart_subtransport_stream **out, git_smart_subtransport *transport,
               const char *url, git_smart_service_t service)
{
    ssh_session *s = (ssh_session *)transport;
    (void)url;
    *out = &s->stream;
    return service == GIT_SERVICE_UPLOADPACK_LS ? start(s) : 0;
}

static int close_transport(git_smart_subtransport *transport)
{
    (void)transport;
    return 0;
}

static void free_transport(git_smart_subtransport *transport)
{
    (void)transport;
}

static int hand_over(git_smart_subtransport **out, git_transport *owner, void *session)
{
    (void)owner;
    *out = session;
    return 0;
}

ssh_session *ssh_begin(arena *a, const char *url)
{
    url_parts parts = url_split(a, url);
    if (!strstr(parts.scheme, "ssh")) {
        return NULL;
    }
    ssh_session *s = arena_alloc(a, 1, sizeof *s);
    *s = (ssh_session){{act, close_transport, free_transport},
                       {&s->transport, stream_read, stream_write, stream_free},
                       a,
                       parts,
                       -1,
                       -1};
    return s;
}

int ssh_transport(git_transport **out, git_remote *owner, ssh_session *s)
{
    return git_transport_smart(out, owner, &(git_smart_subtransport_definition){hand_over, 0, s});
}

const char *ssh_complaint(const ssh_session *s)
{
    if (s->errors < 0) {
        return text_copy(s->a, library_problem());
    }
    /* The end says what went wrong; a banner may come before it. */
    char text[LONGEST_COMPLAINT + 1] = {0};
    off_t size = lseek(s->errors, 0, SEEK_END);
    off_t from = size > LONGEST_COMPLAINT ? size - LONGEST_COMPLAINT : 0;
    if (size <= 0 || pread(s->errors, text, LONGEST_COMPLAINT, from) <= 0) {
        return NULL;
    }
    text_list lines = text_split(s->a, text, "\r\n");
    size_t skipped = lines.count > 2 ? lines.count - 2 : 0;
    text_list last = {lines.items + skipped, lines.count - skipped};
    const char *advice = strstr(text, "Host key verification failed")
                             ? "compare its key with the one that the host publishes, then put "
                               "that in ~/.ssh/known_hosts"
                         : strstr(text, "Permission denied")
                             ? "add a key that the server knows to the SSH agent"
                             : "check that `git ls-remote` reaches it without asking anything";
    const char *said = text_list_join(s->a, &last, " ");
    return text_format(s->a, "%.*s; %s", (int)(strlen(said) - text_ends(said, ".")), said, advice);
}
