#include "repro/hidden.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "repro/steps.h"

enum {
    SHORTEST_SECRET = 6 /* USE_TOKEN=false is none */
};

static void add(hidden *h, arena *a, const char *name, const char *value)
{
    if (strchr(value, '$') == value || text_list_has(&h->values, value)) {
        return;
    }
    const char *unused = name;
    for (int n = 2; text_list_has(&h->names, unused); n++) {
        unused = text_format(a, "%s_%d", name, n);
    }
    text_list_add(a, &h->names, unused);
    text_list_add(a, &h->values, value);
}

static void find_in_urls(hidden *h, arena *a, const char *text)
{
    for (const char *at = text; (at = strstr(at, "://")); at++) {
        char *user = text_after(a, at, "://", "/ \t\n'\"");
        char *end = strrchr(user, '@');
        /* The user name of an SSH URL is no secret. */
        bool ssh = text_ends(text_slice(a, text, (size_t)(at - text)), "ssh");
        if (end && end > user && (!ssh || strchr(user, ':'))) {
            *end = '\0';
            add(h, a, "URL_CREDENTIALS", user);
        }
    }
}

/* The variable for the name that ends at `end`: API_TOKEN for -DAPI_TOKEN and --api-token. */
static const char *name_before(arena *a, const char *text, const char *end)
{
    const char *start = end;
    while (start > text && (isalnum((unsigned char)start[-1]) || strchr("_-", start[-1]))) {
        start--;
    }
    start += text_starts(start, "-D") ? strlen("-D") : 0;
    start += strspn(start, "-0123456789");
    char *name = text_slice(a, start, (size_t)(end - start));
    for (char *at = name; *at; at++) {
        *at = (char)(*at == '-' ? '_' : toupper((unsigned char)*at));
    }
    return name;
}

/* With `whole`, the text is one word, and a value lasts to its end. */
static void find_in(hidden *h, arena *a, const char *text, bool whole)
{
    static const char secret[] = "*@(TOKEN|SECRET|PASSWORD|PASSWD|_PASS|_KEY|APIKEY|CREDENTIALS)";
    for (const char *at = text; (at = strchr(at, '=')); at++) {
        const char *name = name_before(a, text, at);
        if (fnmatch(secret, name, FNM_EXTMATCH) != 0) {
            continue;
        }
        const char *quote = text_slice(a, at + 1, strspn(at + 1, "'\"") > 0);
        const char *value = text_after(a, at, text_format(a, "=%s", quote),
                                       *quote  ? quote
                                       : whole ? ""
                                               : " \t\n;&|)'\"");
        if (strlen(value) >= SHORTEST_SECRET) {
            add(h, a, name, value);
        }
    }
    find_in_urls(h, a, text);
}

/* In one pass, so that a name which was put in is not taken for a value. */
static const char *replace(arena *a, const hidden *h, const char *text, bool by_variable)
{
    buffer out = {0};
    while (*text) {
        size_t longest = 0;
        const char *name = NULL;
        for (size_t i = 0; i < h->values.count; i++) {
            if (text_starts(text, h->values.items[i]) && strlen(h->values.items[i]) > longest) {
                longest = strlen(h->values.items[i]);
                name = h->names.items[i];
            }
        }
        if (name) {
            buffer_print(a, &out, "%s",
                         by_variable ? text_format(a, STEPS_VARIABLE("%s"), name) : "***");
        } else {
            buffer_add(a, &out, text, 1);
        }
        text += name ? longest : 1;
    }
    return buffer_text(&out);
}

const char *hidden_mask(arena *a, const hidden *h, const char *text)
{
    return replace(a, h, text, false);
}

hidden hidden_take(arena *a, matrix_build *build)
{
    struct {
        const char ***items;
        size_t count;
    } places = {0};
    text_list *const lists[] = {&build->env, &build->args, &build->packages};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        text_list copy = {0};
        text_list_extend(a, &copy, lists[i]);
        *lists[i] = copy;
        for (size_t j = 0; j < copy.count; j++) {
            LIST_ADD(a, &places, &copy.items[j]);
        }
    }
    size_t words = places.count;
    const char **const scripts[] = {&build->prepare, &build->command, &build->check_load};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        if (*scripts[i]) {
            LIST_ADD(a, &places, scripts[i]);
        }
    }
    hidden h = {0};
    for (size_t i = 0; i < places.count; i++) {
        find_in(&h, a, *places.items[i], i < words);
    }
    for (size_t i = 0; i < places.count; i++) {
        *places.items[i] = replace(a, &h, *places.items[i], true);
    }
    return h;
}
