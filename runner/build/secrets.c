#include "build/secrets.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PIECE = 65536
};

struct masker {
    const text_list *values;
    sink next;
    char *held;
    char *covered; /* for each byte of `held`: whether it is part of a secret */
    size_t size;
    bool masking; /* the last thing passed on was a mask */
    bool found;
};

bool secrets_check(text_list *warnings, arena *a, const matrix_build *build, error *err)
{
    for (size_t i = 0; i < build->secrets.count; i++) {
        const char *name = build->secrets.items[i];
        const char *value = getenv(name);
        if (!value || !*value) {
            text_list_add(a, warnings, text_format(a, "the secret %s is not set", name));
        } else if (strlen(value) < SECRET_SHORTEST) {
            return error_set(err, STATUS_USAGE,
                             "the secret %s has fewer than %d characters, too few to mask; if it "
                             "is no secret, list it under build.pass-env",
                             name, SECRET_SHORTEST);
        }
    }
    return true;
}

text_list secrets_environment(arena *a, const matrix_build *build)
{
    text_list env = {0};
    for (size_t i = 0; i < build->secrets.count; i++) {
        const char *value = getenv(build->secrets.items[i]);
        if (value) {
            text_list_add(a, &env, text_format(a, "%s=%s", build->secrets.items[i], value));
        }
    }
    return env;
}

static void add_value(arena *a, text_list *values, const char *value)
{
    if (value && strlen(value) >= SECRET_SHORTEST) {
        text_list_add_once(a, values, value);
    }
}

/* The PASSWORD of [SCHEME://]USER:PASSWORD@HOST, or NULL. */
static const char *password_in(arena *a, const char *url)
{
    const char *scheme = url ? strstr(url, "://") : NULL;
    const char *user = scheme ? scheme + strlen("://") : url;
    const char *colon = user ? strchr(user, ':') : NULL;
    const char *host = colon ? strrchr(colon, '@') : NULL;
    return host ? text_slice(a, colon + 1, (size_t)(host - colon - 1)) : NULL;
}

text_list secrets_values(arena *a, const matrix_build *build)
{
    static const char *const proxies[] = {"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"};
    text_list values = {0};
    for (size_t i = 0; i < build->secrets.count; i++) {
        const char *value = getenv(build->secrets.items[i]);
        add_value(a, &values, value);
        /* Tools indent what they quote, so a key of several lines is seldom seen in one piece. */
        text_list lines = text_split(a, value ? value : "", "\r\n");
        for (size_t j = 0; j < lines.count; j++) {
            add_value(a, &values, text_trim(a, lines.items[j]));
        }
    }
    for (size_t i = 0; build->network && i < COUNT_OF(proxies); i++) {
        add_value(a, &values, password_in(a, getenv(proxies[i])));
    }
    return values;
}

masker *masker_new(arena *a, const text_list *values, sink next)
{
    size_t longest = 0;
    for (size_t i = 0; i < values->count; i++) {
        longest = strlen(values->items[i]) > longest ? strlen(values->items[i]) : longest;
    }
    masker *m = arena_alloc(a, 1, sizeof *m);
    *m = (masker){.values = values, .next = next};
    if (values->count > 0) {
        m->held = arena_alloc(a, longest + PIECE, 1);
        m->covered = arena_alloc(a, longest + PIECE, 1);
    }
    return m;
}

/* Marks each place of a value, overlapping ones too. Returns the size of the longest end of the
 * held bytes with which the value starts. */
static size_t cover(masker *m, const char *value)
{
    size_t size = strlen(value);
    const char *end = m->held + m->size;
    for (const char *at = m->held; (at = memmem(at, (size_t)(end - at), value, size)); at++) {
        memset(m->covered + (at - m->held), 1, size);
    }
    size_t begun = size - 1 < m->size ? size - 1 : m->size;
    while (begun > 0 && (*(end - begun) != *value || memcmp(end - begun, value, begun) != 0)) {
        begun--;
    }
    return begun;
}

static void pass_on(masker *m, size_t size)
{
    for (size_t at = 0; at < size;) {
        bool secret = m->covered[at];
        const char *change = memchr(m->covered + at, !secret, size - at);
        size_t end = change ? (size_t)(change - m->covered) : size;
        if (!secret) {
            sink_put(&m->next, m->held + at, end - at);
        } else if (!m->masking) {
            sink_put(&m->next, SECRET_MASK, strlen(SECRET_MASK));
        }
        m->masking = secret;
        m->found |= secret;
        at = end;
    }
    m->size -= size;
    memmove(m->held, m->held + size, m->size);
    memmove(m->covered, m->covered + size, m->size);
}

void masker_add(masker *m, const char *data, size_t size)
{
    if (m->values->count == 0) {
        sink_put(&m->next, data, size);
        return;
    }
    for (size_t at = 0; at < size; at += PIECE) {
        size_t piece = size - at < PIECE ? size - at : PIECE;
        memcpy(m->held + m->size, data + at, piece);
        memset(m->covered + m->size, 0, piece);
        m->size += piece;
        size_t kept = 0;
        for (size_t i = 0; i < m->values->count; i++) {
            size_t begun = cover(m, m->values->items[i]);
            kept = begun > kept ? begun : kept;
        }
        pass_on(m, m->size - kept);
    }
}

void masker_end(masker *m)
{
    if (m->size > 0) {
        pass_on(m, m->size);
    }
}

const char *secrets_mask(arena *a, const text_list *values, const char *text)
{
    if (!text || values->count == 0) {
        return text;
    }
    SCOPED_ARENA(scratch);
    capture masked = {.a = a};
    masker *m = masker_new(scratch, values, capture_sink(&masked));
    masker_add(m, text, strlen(text));
    masker_end(m);
    return buffer_text(&masked.text);
}

/* Evidence comes from the masked log, but without the colours that may have split a secret there.
 * Notes and the names of files never were in the log. */
void secrets_mask_result(result *r, arena *a, const text_list *values)
{
    r->evidence = secrets_mask(a, values, r->evidence);
    r->advice = secrets_mask(a, values, r->advice);
    const text_list *lists[] = {&r->notes, &r->artifacts};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (size_t j = 0; j < lists[i]->count; j++) {
            lists[i]->items[j] = secrets_mask(a, values, lists[i]->items[j]);
        }
    }
    for (size_t i = 0; i < json_array_size(r->files); i++) {
        json_t *file = json_array_get(r->files, i);
        document_set_text(file, "path", secrets_mask(a, values, document_text(file, "path")));
    }
}

bool secrets_in_file(const text_list *values, const char *path)
{
    int from = values->count > 0 ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    if (from < 0) {
        return false;
    }
    SCOPED_ARENA(a);
    masker *m = masker_new(a, values, (sink){0});
    char piece[PIECE];
    for (ssize_t got; !m->found && (got = read(from, piece, sizeof piece)) > 0;) {
        masker_add(m, piece, (size_t)got);
    }
    masker_end(m);
    close(from);
    return m->found;
}
