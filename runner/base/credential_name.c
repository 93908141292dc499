#include "base/credential_name.h"

#include <fnmatch.h>
#include <string.h>

#include "base/text.h"

#define DIGITS "0123456789"
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"

enum {
    SHORTEST_GENERATED = 12,
    SHORTEST_PIN = 4
};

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

name_rating credential_name_rate(const char *name)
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

bool credential_looks_generated(const char *value)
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

bool credential_value_fits(name_rating rating, const char *value)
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
