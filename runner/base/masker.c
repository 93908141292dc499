#include "base/masker.h"

#include <ctype.h>
#include <nettle/base64.h>
#include <stdlib.h>
#include <string.h>

#include "base/asset.h"

/* The forms in which a secret may turn up. */

bool masker_is_distinct(const char *value)
{
    bool distinct = strlen(value) >= SECRET_SHORTEST;
    for (const asset *row = asset_table; distinct && row->name; row++) {
        distinct =
            !text_starts(row->name, "runner/diagnose/rules/") || !strcasestr(row->text, value);
    }
    return distinct;
}

static const char *url_encoded(arena *a, const char *value)
{
    buffer out = {0};
    for (const unsigned char *at = (const unsigned char *)value; *at; at++) {
        buffer_print(a, &out, isalnum(*at) || strchr("-._~", *at) ? "%c" : "%%%02X", *at);
    }
    return buffer_text(&out);
}

static const char *url_decoded(arena *a, const char *value)
{
    char *decoded = text_copy(a, value);
    char *to = decoded;
    for (const char *at = value; *at; at++) {
        bool escape =
            *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        *to++ = (char)(escape ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at);
        at += escape ? 2 : 0;
    }
    *to = '\0';
    return decoded;
}

static const char *base64_of(arena *a, const char *value)
{
    char *encoded = arena_alloc(a, BASE64_ENCODE_RAW_LENGTH(strlen(value)) + 1, 1);
    base64_encode_raw(encoded, strlen(value), (const uint8_t *)value);
    return encoded;
}

static const char *between_apostrophes(arena *a, const char *text)
{
    return text_replace(a, text, "'", "'\\''");
}

static void add_form(arena *a, text_list *known, const char *form)
{
    if (strlen(form) >= SECRET_SHORTEST && !strchr(form, MASKER_AFTER)) {
        text_list_add_once(a, known, form);
    }
}

void masker_learn(arena *a, text_list *known, const char *value)
{
    if (strlen(value) < SECRET_SHORTEST) {
        return;
    }
    text_list_add_once(a, known, value);
    /* Tools indent what they quote, so a key of several lines is seldom seen in one piece. */
    text_list lines = text_split(a, value, "\r\n");
    for (size_t i = 0; i < lines.count; i++) {
        add_form(a, known, text_trim(a, lines.items[i]));
    }
    text_list unquoted = text_words(a, value);
    add_form(a, known, unquoted.count == 1 ? unquoted.items[0] : value);
    add_form(a, known, between_apostrophes(a, value));
    add_form(a, known, text_replace(a, text_replace(a, value, "\\", "\\\\"), "\"", "\\\""));
    add_form(a, known, url_encoded(a, value));
    add_form(a, known, url_decoded(a, value));
    add_form(a, known, base64_of(a, value));
}

static void learn_in_place(arena *a, text_list *known, const char *lead, const char *value)
{
    const char *both = text_format(a, "%s%c%s", lead, MASKER_AFTER, value);
    text_list_add_once(a, known, both);
    text_list_add_once(a, known, between_apostrophes(a, both));
}

void masker_learn_found(arena *a, text_list *known, const char *previous, const char *text,
                        credential_list found)
{
    for (const credential *c = found.items; c && c < found.items + found.count; c++) {
        const char *value = text_slice(a, text + c->secret, c->end - c->secret);
        const char *lead = text_slice(a, text + c->lead, c->secret - c->lead);
        if (c->maybe_user) {
            continue;
        }
        if (masker_is_distinct(value)) {
            masker_learn(a, known, value);
        } else if (*lead) {
            learn_in_place(a, known, lead, value);
        } else if (previous) {
            text_list_add_once(a, known, text_format(a, "%s %c%s", previous, MASKER_AFTER, value));
            text_list_add_once(
                a, known,
                text_format(a, "%s '%c%s", previous, MASKER_AFTER, between_apostrophes(a, value)));
        }
        /* Where the user name is a secret too, either half may turn up alone. */
        text_list halves =
            text_starts(c->name, "URL_") ? text_split(a, value, ":") : (text_list){0};
        for (size_t i = 0; halves.count > 1 && i < halves.count; i++) {
            masker_learn(a, known, masker_is_distinct(halves.items[i]) ? halves.items[i] : "");
        }
    }
}

#define ESCAPE '\033'

enum {
    PIECE = 65536,
    LONGEST_LINE = 16384 /* that is held back until it ends */
};

/* Bytes, with room for one more. */
typedef struct {
    char *bytes;
    char *covered; /* for each byte: whether it is part of a secret */
    size_t size;
} sheet;

struct masker {
    text_list known;
    sink next;
    sheet held;
    bool masking; /* the last thing passed on was a mask */
    bool found;
};

static sheet sheet_new(arena *a, size_t room)
{
    return (sheet){arena_alloc(a, room + 1, 1), arena_alloc(a, room + 1, 1), 0};
}

static masker *masker_with_room(arena *a, const text_list *known, sink next, size_t room)
{
    masker *m = arena_alloc(a, 1, sizeof *m);
    *m = (masker){
        .known = known ? *known : (text_list){0}, .next = next, .held = sheet_new(a, room)};
    return m;
}

masker *masker_new(arena *a, const text_list *known, sink next)
{
    size_t longest = 0;
    for (size_t i = 0; i < known->count; i++) {
        longest = strlen(known->items[i]) > longest ? strlen(known->items[i]) : longest;
    }
    return masker_with_room(a, known, next, longest + LONGEST_LINE + PIECE);
}

/* Marks each place of a value, overlapping ones too. */
static void cover_known(const sheet *s, const char *known)
{
    const char *mark = strchr(known, MASKER_AFTER);
    size_t lead = mark ? (size_t)(mark - known) : 0;
    const char *value = mark ? mark + 1 : known;
    size_t size = strlen(value);
    const char *end = s->bytes + s->size;
    for (const char *at = s->bytes; (at = memmem(at, (size_t)(end - at), value, size)); at++) {
        size_t offset = (size_t)(at - s->bytes);
        if (offset >= lead && memcmp(at - lead, known, lead) == 0) {
            memset(s->covered + offset, 1, size);
        }
    }
}

/* Only the first `whole` bytes are looked at, since what follows may yet go on. */
static void cover_found(const sheet *s, size_t whole)
{
    if (!memchr(s->bytes, '=', whole) && !memchr(s->bytes, ':', whole)) {
        return;
    }
    SCOPED_ARENA(a);
    char after = s->bytes[whole];
    s->bytes[whole] = '\0';
    for (size_t at = 0; at < whole; at += strlen(s->bytes + at) + 1) {
        credential_list found = credentials_in_output(a, s->bytes + at);
        for (size_t i = 0; i < found.count; i++) {
            const credential *c = &found.items[i];
            memset(s->covered + at + c->secret, 1, c->end - c->secret);
        }
    }
    s->bytes[whole] = after;
}

static void cover(const masker *m, const sheet *s, size_t whole)
{
    for (size_t i = 0; i < m->known.count; i++) {
        cover_known(s, m->known.items[i]);
    }
    cover_found(s, whole);
}

/* The size of the terminal's control sequence that starts at `at`, or 0. */
static size_t colour_size(const sheet *s, size_t at)
{
    if (s->bytes[at] != ESCAPE || at + 1 == s->size || s->bytes[at + 1] != '[') {
        return 0;
    }
    size_t end = at + 2;
    while (end < s->size && s->bytes[end] >= '0' && s->bytes[end] <= '?') {
        end++;
    }
    return end < s->size && (s->bytes[end] == 'm' || s->bytes[end] == 'K') ? end + 1 - at : 0;
}

/* Colours may split a secret, and evidence is quoted without them. */
static void cover_uncoloured(const masker *m, size_t whole)
{
    SCOPED_ARENA(a);
    const sheet *s = &m->held;
    sheet plain = sheet_new(a, s->size);
    size_t *origin = arena_alloc(a, s->size, sizeof *origin);
    size_t plain_whole = 0;
    for (size_t at = 0; at < s->size;) {
        size_t colour = colour_size(s, at);
        if (colour == 0) {
            origin[plain.size] = at;
            plain.bytes[plain.size++] = s->bytes[at];
            plain_whole += at < whole;
        }
        at += colour > 0 ? colour : 1;
    }
    cover(m, &plain, plain_whole);
    for (size_t i = 0; i < plain.size; i++) {
        if (plain.covered[i]) {
            memset(s->covered + origin[i], 1, plain.covered[i + 1] ? origin[i + 1] - origin[i] : 1);
        }
    }
}

static void pass_on(masker *m, size_t size)
{
    sheet *s = &m->held;
    if (size == 0) {
        return;
    }
    if (memchr(s->bytes, ESCAPE, s->size)) {
        cover_uncoloured(m, size);
    } else {
        cover(m, s, size);
    }
    for (size_t at = 0; at < size;) {
        bool secret = s->covered[at];
        const char *change = memchr(s->covered + at, !secret, size - at);
        size_t end = change ? (size_t)(change - s->covered) : size;
        if (!secret) {
            sink_put(&m->next, s->bytes + at, end - at);
        } else if (!m->masking) {
            sink_put(&m->next, SECRET_MASK, strlen(SECRET_MASK));
        }
        m->masking = secret;
        m->found |= secret;
        at = end;
    }
    s->size -= size;
    memmove(s->bytes, s->bytes + size, s->size);
    memmove(s->covered, s->covered + size, s->size);
}

/* The size of the longest end of the held bytes with which a known value starts. */
static size_t begun(const masker *m)
{
    const char *end = m->held.bytes + m->held.size;
    size_t longest = 0;
    for (size_t i = 0; i < m->known.count; i++) {
        const char *value = m->known.items[i];
        size_t size = strlen(value) - 1 < m->held.size ? strlen(value) - 1 : m->held.size;
        while (size > longest &&
               (*(end - size) != *value || memcmp(end - size, value, size) != 0)) {
            size--;
        }
        longest = size > longest ? size : longest;
    }
    return longest;
}

/* How much no later byte can make a secret: whole lines or, of an endless one, whole words. */
static size_t settled(const masker *m)
{
    size_t most = m->held.size - begun(m);
    size_t least = most > LONGEST_LINE ? most - LONGEST_LINE : 0;
    const char *from = m->held.bytes + least;
    const char *end = memrchr(from, '\n', most - least);
    end = end || least == 0 ? end : memrchr(from, ' ', most - least);
    return end ? (size_t)(end - m->held.bytes) + 1 : least;
}

static void hold(masker *m, const char *data, size_t size)
{
    memcpy(m->held.bytes + m->held.size, data, size);
    memset(m->held.covered + m->held.size, 0, size);
    m->held.size += size;
}

void masker_add(masker *m, const char *data, size_t size)
{
    for (size_t at = 0; at < size; at += PIECE) {
        hold(m, data + at, size - at < PIECE ? size - at : PIECE);
        pass_on(m, settled(m));
    }
}

bool masker_end(masker *m)
{
    pass_on(m, m->held.size);
    return m->found;
}

const char *masker_text(arena *a, const text_list *known, const char *text)
{
    if (!text) {
        return NULL;
    }
    SCOPED_ARENA(scratch);
    text_capture masked = {.a = scratch};
    masker *m = masker_with_room(scratch, known, capture_sink(&masked), strlen(text));
    hold(m, text, strlen(text));
    return masker_end(m) ? text_copy(a, buffer_text(&masked.text)) : text;
}
