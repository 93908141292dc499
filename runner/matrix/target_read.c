/* Targets in the notations of nvcc, CMake and torch. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "matrix/spelling.h"
#include "model/target.h"

enum {
    LOWEST_TARGET = 20 /* below it, "12" is more likely a cut-off 12.0 than sm_12 */
};

/* The data-centre and desktop GPUs of each; Tegra parts are named by number. */
static const struct {
    const char *name, *targets;
} generations[] = {
    {"kepler", "sm_35"},       {"maxwell", "sm_50 sm_52"},
    {"pascal", "sm_60 sm_61"}, {"volta", "sm_70"},
    {"turing", "sm_75"},       {"ampere", "sm_80 sm_86"},
    {"ada", "sm_89"},          {"lovelace", "sm_89"},
    {"hopper", "sm_90"},       {"blackwell", "sm_100 sm_120"},
};

static bool skip(const char **at, const char *prefix)
{
    bool found = text_starts(*at, prefix);
    *at += found ? strlen(prefix) : 0;
    return found;
}

/* "sm_80", "sm80", "80", "8.0", "9.0a", "compute_90", "80-real" or "90-virtual". */
static bool read_part(target_part *out, const char *at)
{
    *out = (target_part){.ptx = skip(&at, "compute")};
    bool named = out->ptx || skip(&at, "sm");
    at += named && (*at == '_' || *at == '-');
    size_t digits = strspn(at, DIGITS);
    if (digits == 0 || digits > 3) {
        return false;
    }
    out->number = (int)strtol(at, NULL, 10);
    at += digits;
    if (digits < 3 && at[0] == '.' && isdigit((unsigned char)at[1])) {
        out->number = 10 * out->number + at[1] - '0';
        at += 2;
    }
    if (*at == 'a' || *at == 'f') {
        out->suffix = *at++;
    }
    if (!named && !skip(&at, "-real")) {
        out->ptx = skip(&at, "-virtual");
    }
    return *at == '\0' && out->number >= LOWEST_TARGET;
}

/* Parts joined by '+', where "ptx" is the PTX of the part before it. */
static bool read_sum(target *out, arena *a, const char *word)
{
    text_list pieces = text_split(a, word, "+");
    target_part part = {0};
    for (size_t i = 0; i < pieces.count; i++) {
        if (i > 0 && text_equal(pieces.items[i], "ptx")) {
            part.ptx = true;
        } else if (!read_part(&part, pieces.items[i])) {
            return false;
        }
        LIST_ADD(a, out, part);
    }
    return pieces.count > 0 && word[0] != '+' && !text_ends(word, "+");
}

/* The value of nvcc's -gencode. A cubin made from an older virtual target has no name here. */
static const char *read_gencode(target *out, arena *a, const char *word)
{
    text_list pieces = text_split(a, word, "=,[]\\\"'");
    target_part from;
    target_part part;
    if (pieces.count < 4 || !read_part(&from, pieces.items[1]) ||
        !text_equal(pieces.items[2], "code")) {
        return "write it whole and in quotes, as \"arch=compute_80,code=sm_80\", or just sm_80";
    }
    for (size_t i = 3; i < pieces.count; i++) {
        if (!read_part(&part, pieces.items[i]) || part.number != from.number) {
            return "its arch and code must have the same number, as in arch=compute_80,code=sm_80";
        }
        LIST_ADD(a, out, part);
    }
    return NULL;
}

static const char *advice(arena *a, const char *word)
{
    if (text_equal(word, "native")) {
        return "a cell must not depend on the machine's GPU, so name one, such as sm_80";
    }
    if (spelling_only(word, DIGITS) && strlen(word) <= 2) {
        return text_format(a, "did you mean %s.0? Its decimal mark is a dot, not a comma", word);
    }
    const char *names[COUNT_OF(generations) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(generations); i++) {
        names[i] = generations[i].name;
    }
    const char *near = isalpha((unsigned char)*word) ? text_suggest(word, names) : NULL;
    return near && !strpbrk(word, DIGITS)
               ? text_format(a, "did you mean \"%s\"?", near)
               : "write one like sm_80, 8.0, sm_90a, 9.0+PTX or compute_90";
}

/* Returns NULL or advice. */
static const char *read_word(text_list *out, arena *a, const char *word)
{
    SCOPED_ARENA(scratch);
    for (size_t i = 0; i < COUNT_OF(generations); i++) {
        if (text_equal(word, generations[i].name)) {
            text_list members = text_split(a, generations[i].targets, " ");
            text_list_extend(a, out, &members);
            return NULL;
        }
    }
    target parts = {0};
    const char *wrong = NULL;
    if (text_starts(word, "arch=")) {
        wrong = read_gencode(&parts, scratch, word);
    } else if (!read_sum(&parts, scratch, word)) {
        wrong = advice(a, word);
    }
    if (!wrong) {
        text_list_add(a, out, target_id(a, parts));
    }
    return wrong;
}

const char *target_read(text_list *out, arena *a, const char *written)
{
    SCOPED_ARENA(scratch);
    const char *text = text_replace(scratch, spelling_fold(scratch, written), ", ", ",");
    text_list words = text_split(scratch, text, "; \t\n");
    size_t before = out->count;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (skip(&word, "-gencode") || skip(&word, "--generate-code")) {
            skip(&word, "=");
        }
        text_list pieces = text_split(scratch, word, text_starts(word, "arch=") ? "" : ",");
        for (size_t j = 0; j < pieces.count; j++) {
            const char *wrong = read_word(out, a, pieces.items[j]);
            if (wrong) {
                return text_format(a, "\"%.80s\" is not a target; %s", pieces.items[j], wrong);
            }
        }
    }
    return out->count > before ? NULL : "no target is named here; write one like sm_80";
}
