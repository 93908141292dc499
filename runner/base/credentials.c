#include "base/credentials.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdbool.h>
#include <string.h>

#include "base/text.h"

/* Whether NAME=VALUE is a credential, by the look of the two. docs/security.md has the rules. */

#define DIGITS "0123456789"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"

enum {
    SHORTEST_GENERATED = 12,
    SHORTEST_PIN = 4
};

typedef enum {
    NAME_HARMLESS,
    NAME_DOUBTFUL, /* TOKEN_TYPE, USE_SECRET: only a value that looks generated is one */
    NAME_LIKELY,   /* TOKEN_GITHUB: a number is none */
    NAME_CERTAIN   /* HF_TOKEN */
} name_rating;

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

/* Most names of a log end here, before any pattern is tried. */
static bool may_say_so(const char *name)
{
    static const char *const stems[] = {"TOKEN", "SECRET", "PASS", "CREDENTIAL",
                                        "KEY",   "AUTH",   "_PWD", "_PAT"};
    for (size_t i = 0; i < COUNT_OF(stems); i++) {
        if (strstr(name, stems[i])) {
            return true;
        }
    }
    return false;
}

/* `name` is in capitals, with underscores between its words. */
static name_rating credential_name_rate(const char *name)
{
    /* The first that matches decides. */
    static const struct {
        const char *pattern;
        name_rating rating;
    } rules[] = {
        {"!(*@(TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|APIKEY|ACCESSKEY|API_KEY|AUTHORIZATION)*|"
         "*_@(KEY|PASS|PWD|PAT|AUTH)|PASS|AUTH)",
         NAME_HARMLESS},
        {"*TOKENI[SZ]E?(R|RS)?(_!(*@(TOKEN|SECRET|PASS|KEY)*))", NAME_HARMLESS},
        {"@(USE|ENABLE|DISABLE|WITH|WITHOUT|NO|HAVE|HAS|ASK|MAX|MIN|NUM)_*", NAME_DOUBTFUL},
        {"*_@(FILE|PATH|DIR|URL|URI|TYPE|DTYPE|KIND|MODE|FORMAT|NAME|ID|IDS|SIZE|LEN|LENGTH|COUNT|"
         "DIM|LIMIT|STDIN|HELPER|PROVIDER|BACKEND)",
         NAME_DOUBTFUL},
        {"?(*_)@(@(PAD|EOS|BOS|UNK|SEP|CLS|MASK|STOP|PER)_TOKEN|@(SORT|CACHE|HASH|PUBLIC|PRIMARY)_"
         "KEY|@(LLVM|OPT|FORWARD|BACKWARD)_PASS)",
         NAME_DOUBTFUL},
        {"*@(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS|KEY|PASS|PWD|PAT|AUTH)",
         NAME_CERTAIN},
        {"*PASSW*", NAME_CERTAIN},
    };
    if (!may_say_so(name)) {
        return NAME_HARMLESS;
    }
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (matches(rules[i].pattern, name)) {
            return rules[i].rating;
        }
    }
    return NAME_LIKELY;
}

/* A key in base64 may begin with a slash too, but it has capitals and no dot. */
static bool is_path(const char *value)
{
    return text_starts(value, "./") || text_starts(value, "../") || text_starts(value, "~/") ||
           (*value == '/' && (strchr(value, '.') || !strpbrk(value, CAPITALS)));
}

/* Long, with digits and letters, and no path or URL. */
static bool credential_looks_generated(const char *value)
{
    return strlen(value) >= SHORTEST_GENERATED && strpbrk(value, DIGITS) &&
           strpbrk(value, CAPITALS LOWER_CASE) && !strpbrk(value, ": .") && !is_path(value);
}

static bool is_setting(const char *value)
{
    return strlen(value) < SHORTEST_GENERATED &&
           matches("@(on|off|y|n|yes|no|true|false|none|null|auto|default|enabled|disabled|"
                   "required|optional|int|long|unsigned|float|double|half|*_t)",
                   value);
}

static bool credential_value_fits(name_rating rating, const char *value)
{
    if (rating == NAME_HARMLESS || !value[strspn(value, "* ")] || is_setting(value) ||
        is_path(value)) {
        return false;
    }
    if (rating == NAME_DOUBTFUL) {
        return credential_looks_generated(value);
    }
    bool number = !value[strspn(value, DIGITS ".-")];
    return !number || strlen(value) >= (rating == NAME_CERTAIN ? SHORTEST_PIN : SHORTEST_GENERATED);
}

#define BLANKS " \t\r\n"
#define QUOTES "'\""
#define WORD_ENDS BLANKS QUOTES ";&|<>()`"

enum {
    LONGEST_NAME = 80
};

typedef struct {
    arena *a;
    const char *text;
    enum {
        IN_SCRIPT,
        IN_WORD,
        IN_OUTPUT
    } kind;
    credential_list found;
} finder;

typedef struct {
    const char *from, *to;
} stretch;

static char *text_of(arena *a, stretch s)
{
    return text_slice(a, s.from, (size_t)(s.to - s.from));
}

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

/* Outside a script, $ecret is more likely a password than a variable. */
static bool is_reference(const finder *f, const char *value)
{
    return *value == '`' || (*value == '$' && (f->kind == IN_SCRIPT || is_one_of(value[1], "{(_") ||
                                               isupper((unsigned char)value[1])));
}

static credential *add(finder *f, const char *name, const char *lead, stretch value)
{
    size_t start = (size_t)(value.from - f->text);
    LIST_ADD(f->a, &f->found,
             (credential){.lead = (size_t)(lead - f->text),
                          .start = start,
                          .secret = start,
                          .end = (size_t)(value.to - f->text),
                          .name = text_copy(f->a, name)});
    return &f->found.items[f->found.count - 1];
}

/* USER:PASSWORD, TOKEN or TOKEN:x-oauth-basic. */
static void add_login(finder *f, const char *lead, stretch login)
{
    SCOPED_ARENA(a);
    char *user = text_of(a, login);
    char *password = strchr(user, ':');
    if (password) {
        *password++ = '\0';
    }
    bool has_password = password && !is_reference(f, password) && password[strspn(password, "*")] &&
                        !text_equal(password, "x-oauth-basic");
    bool is_token = !is_reference(f, user) && user[strspn(user, "*")] && !text_equal(user, "git") &&
                    (credential_looks_generated(user) || !password || !*password ||
                     text_equal(password, "x-oauth-basic"));
    const char *after_user = login.from + strlen(user);
    if (has_password && is_reference(f, user)) {
        add(f, "URL_PASSWORD", after_user, (stretch){after_user + 1, login.to});
    } else if (has_password) {
        add(f, "URL_CREDENTIALS", lead, login)->secret += is_token ? 0 : strlen(user) + 1;
    } else if (is_token) {
        add(f, "URL_CREDENTIALS", lead, (stretch){login.from, after_user})->maybe_user =
            !password && !strpbrk(user, "0123456789_-") && strlen(user) < 16;
    }
}

/* The @ that ends the login of a URL's `rest`, or NULL. People leave a / or # in a password as it
 * is, which shows in a port that is no number. */
static const char *login_end(const char *rest)
{
    size_t authority = strcspn(rest, "/?#");
    const char *at = memrchr(rest, '@', authority);
    const char *colon = memchr(rest, ':', authority);
    if (!at && colon && *rest != '[' && colon[1] != '$' &&
        colon + 1 + strspn(colon + 1, "0123456789") < rest + authority) {
        at = strchr(rest, '@');
    }
    return at && !text_starts(at, "@sha256:") ? at : NULL;
}

static void to_variable(char *name)
{
    for (; *name; name++) {
        *name = (char)(isalnum((unsigned char)*name) ? toupper((unsigned char)*name) : '_');
    }
}

static void find_in_query(finder *f, stretch url)
{
    static const char *const signing[] = {
        "KEY", "SIG", "SIGNATURE", "X_AMZ_SIGNATURE", "X_GOOG_SIGNATURE", "JWT", NULL};
    SCOPED_ARENA(a);
    const char *copy = text_of(a, url);
    for (const char *at = strchr(copy, '?'); at && *at; at += 1 + strcspn(at + 1, "&#")) {
        size_t size = strcspn(at + 1, "=&#");
        if (at[1 + size] != '=' || size > LONGEST_NAME || !isalpha((unsigned char)at[1])) {
            continue;
        }
        char *name = text_slice(a, at + 1, size);
        to_variable(name);
        const char *value = text_after(a, at, "=", "&#;|)'\\");
        if (!is_reference(f, value) &&
            credential_value_fits(
                text_among(name, signing) ? NAME_CERTAIN : credential_name_rate(name), value)) {
            const char *lead = url.from + (at + 1 - copy);
            add(f, name, lead, (stretch){lead + size + 1, lead + size + 1 + strlen(value)});
        }
    }
}

static void find_in_url(finder *f, const char *marker)
{
    SCOPED_ARENA(a);
    const char *scheme = marker;
    while (scheme > f->text && (isalnum((unsigned char)scheme[-1]) || scheme[-1] == '+')) {
        scheme--;
    }
    const char *stops = scheme > f->text && scheme[-1] == '\'' ? BLANKS "<>`'" : BLANKS "<>`\"";
    stretch rest = {marker + strlen("://"), marker + strlen("://")};
    while (*rest.to && !strchr(stops, *rest.to) && strncmp(rest.to, "://", strlen("://")) != 0) {
        rest.to++;
    }
    const char *copy = text_of(a, rest);
    const char *at = login_end(copy);
    /* The user name of an SSH URL is no secret. */
    if (at && (!strstr(text_of(a, (stretch){scheme, marker}), "ssh") ||
               memchr(copy, ':', (size_t)(at - copy)))) {
        add_login(f, marker, (stretch){rest.from, rest.from + (at - copy)});
    }
    find_in_query(f, rest);
}

/* The value at `from`, inside its quotes: "x", '"x"' and \"x\" all give x. Empty for code. */
static stretch value_at(const char *from, bool to_the_end)
{
    char quote = 0;
    bool escaped = false;
    for (const char *next; is_one_of(*(next = from + (*from == '\\')), QUOTES) && *next != quote;
         from = next + 1) {
        escaped = *from == '\\';
        quote = *next;
    }
    if (to_the_end) {
        const char *option = quote ? NULL : strstr(from, " -");
        const char *end = option ? option : from + strlen(from);
        return (stretch){from, quote && end > from && end[-1] == quote ? end - 1 - escaped : end};
    }
    const char *stops = quote ? (char[]){quote, '\n', 0} : WORD_ENDS;
    const char *to = from;
    for (; *to && !strchr(stops, *to); to++) {
        if (*to == '\\' && (!to[1] || to[1] == '\n' || (to[1] == quote && escaped))) {
            break;
        }
        to += *to == '\\' && quote != '\'';
    }
    bool code = !quote && (*to == '(' || (to > from && to[-1] == '[') || *from == '=');
    to -= !quote && to > from && to[-1] == ',';
    return (stretch){from, code || is_one_of(*from, BLANKS) ? from : to};
}

static const char *skip_blanks(const char *at)
{
    while (is_one_of(*at, " \t") || (*at == '\\' && at[1] == '\n')) {
        at += 1 + (*at == '\\');
    }
    return at;
}

/* "Name: value" of a header or of JSON. `after` is what follows the name. */
static stretch header_value(const char *after)
{
    static const char *const schemes[] = {"Bearer ", "Basic ", "Token "};
    const char *from = skip_blanks(after + strcspn(after, ":") + 1);
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        from += strncasecmp(from, schemes[i], strlen(schemes[i])) == 0 ? strlen(schemes[i]) : 0;
    }
    return value_at(from, false);
}

/* The value that the text gives the name, in any of the ways to write that; else an empty one. */
static stretch value_of(const finder *f, stretch name, const char *variable)
{
    const char *after = name.to;
    char before = (char)(name.from > f->text ? name.from[-1] : 0);
    bool option = *name.from == '-';
    bool header = strncmp(after, ": ", 2) == 0 || strncmp(after, "\":", 2) == 0;
    if (header &&
        (text_ends(variable, "AUTHORIZATION") ||
         (f->kind != IN_OUTPUT && is_one_of(before, QUOTES)) || (f->kind == IN_WORD && !before))) {
        return header_value(after);
    }
    for (const char *at = name.from; f->kind == IN_OUTPUT && !option && at < name.to; at++) {
        if (islower((unsigned char)*at)) {
            return (stretch){after, after};
        }
    }
    if (before == '{' && *after == ':' && is_one_of(after[1], "-=")) {
        return (stretch){after + 2, after + 2 + strcspn(after + 2, "}" BLANKS)};
    }
    after += strncmp(after, ":STRING=", strlen(":STRING=")) == 0 ? strlen(":STRING") : 0;
    if (*after == '=') {
        return value_at(after + 1, f->kind == IN_WORD && !before);
    }
    /* `--password x`, and the `login me password x` of a .netrc. */
    bool spaced = f->kind != IN_OUTPUT && is_one_of(*after, " \t") && *skip_blanks(after) != '-' &&
                  ((option && name.from[1] != 'D') ||
                   (text_equal(variable, "PASSWORD") && strstr(f->text, "login ") &&
                    strstr(f->text, "machine ")));
    return spaced ? value_at(skip_blanks(after), false) : (stretch){after, after};
}

static void name_variable(char out[LONGEST_NAME + 1], stretch name)
{
    name.from += strncmp(name.from, "-D", strlen("-D")) == 0 ? strlen("-D") : 0;
    while (name.from < name.to && !isalpha((unsigned char)*name.from)) {
        name.from++;
    }
    size_t size = name.to - name.from > LONGEST_NAME ? 0 : (size_t)(name.to - name.from);
    memcpy(out, name.from, size);
    out[size] = '\0';
    to_variable(out);
}

/* curl's `-u me:password`, and not docker's `-u 1000:1000`. */
static bool takes_login(const char *variable)
{
    return text_among(variable, (const char *const[]){"U", "USER", "PROXY_USER", NULL});
}

static void add_named(finder *f, const char *variable, const char *lead, stretch value)
{
    SCOPED_ARENA(a);
    const char *text = text_of(a, value);
    if (!takes_login(variable)) {
        if (!is_reference(f, text) && credential_value_fits(credential_name_rate(variable), text)) {
            add(f, variable, lead, value);
        }
    } else if (strchr(text, ':') && !strstr(text, "://") && text[strspn(text, "0123456789:")]) {
        add_login(f, lead, value);
    }
}

/* Returns where to look for the next name. */
static const char *find_after_name(finder *f, stretch name)
{
    char variable[LONGEST_NAME + 1];
    /* A query has other ends to its values. */
    if (!is_one_of(*name.to, f->kind == IN_OUTPUT ? "=:" : "=:\" \t") ||
        (name.from > f->text && is_one_of(name.from[-1], "?$"))) {
        return name.to;
    }
    name_variable(variable, name);
    if (credential_name_rate(variable) == NAME_HARMLESS &&
        !(*name.from == '-' && takes_login(variable))) {
        return name.to;
    }
    stretch value = value_of(f, name, variable);
    size_t before = f->found.count;
    add_named(f, variable, name.from, value);
    return f->found.count > before ? value.to : name.to;
}

static bool is_in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '-';
}

static credential_list find(finder *f)
{
    for (const char *at = f->text; *at; at++) {
        if (*at == ':' && at[1] == '/' && at[2] == '/') {
            find_in_url(f, at);
        }
    }
    size_t in_urls = f->found.count;
    size_t next = 0;
    for (const char *at = f->text; *at;) {
        /* `https://gitlab-ci-token:x@host` and `&token=x` are dealt with. */
        if (next < in_urls && at >= f->text + f->found.items[next].lead) {
            const char *end = f->text + f->found.items[next++].end;
            at = end > at ? end : at;
            continue;
        }
        stretch name = {at, at};
        while (is_in_name(*name.to)) {
            name.to++;
        }
        at = name.to > at ? find_after_name(f, name) : at + 1;
    }
    return f->found;
}

credential_list credentials_in_script(arena *a, const char *script)
{
    return find(&(finder){.a = a, .text = script, .kind = IN_SCRIPT});
}

credential_list credentials_in_word(arena *a, const char *previous, const char *word)
{
    finder f = {.a = a, .text = word, .kind = IN_WORD};
    find(&f);
    if (previous && *previous == '-' && previous[1] != 'D' && !strpbrk(previous, "= ") &&
        *word != '-') {
        char variable[LONGEST_NAME + 1];
        name_variable(variable, (stretch){previous, previous + strlen(previous)});
        add_named(&f, variable, word, (stretch){word, word + strlen(word)});
    }
    return f.found;
}

credential_list credentials_in_output(arena *a, const char *output)
{
    return find(&(finder){.a = a, .text = output, .kind = IN_OUTPUT});
}
