/* The forms in which a secret may turn up. */
#include <ctype.h>
#include <nettle/base64.h>
#include <stdlib.h>
#include <string.h>

#include "base/asset.h"
#include "base/masker.h"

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
