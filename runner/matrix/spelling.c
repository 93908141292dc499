#include "matrix/spelling.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "matrix/matrix.h"
#include "model/target.h"

enum {
    LONGEST_WORD = 64,
    MOST_NUMBERS = 3,
    LONGEST_NUMBER = 4
};

typedef struct {
    const char *axis;
    const char *prefixes[4]; /* a longer one before any that it starts with */
    size_t precision;
    bool has_latest, has_all;
    const char *example;
} version_style;

static const version_style styles[] = {
    {"gcc", {"gcc", "g++", "gxx"}, 3, true, true, "12, 12.3, latest or all"},
    {"clang", {"clang++", "clang", "llvm"}, 3, true, true, "18, 18.1, latest or all"},
    {"cuda", {"cuda", "nvcc", "cu"}, 2, true, true, "12.9, 13, latest or all"},
    {"torch", {"pytorch", "torch"}, 3, true, false, "2.5, 2.5.1, latest, 2.5.1+cu124 or nightly"},
    {"python", {"python", "py", "cp"}, 3, false, false, "3.11"},
};

static const version_style *style_of(const char *axis)
{
    for (size_t i = 0; i < COUNT_OF(styles); i++) {
        if (text_equal(axis, styles[i].axis)) {
            return &styles[i];
        }
    }
    return NULL;
}

axis_kind spelling_kind(const char *axis)
{
    if (text_equal(axis, "gencode")) {
        return KIND_TARGET;
    }
    return style_of(axis) ? KIND_VERSION : KIND_WORD;
}

char *spelling_fold(arena *a, const char *text)
{
    char *folded = text_trim(a, text);
    for (char *at = folded; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    return folded;
}

bool spelling_only(const char *text, const char *characters)
{
    return *text && text[strspn(text, characters)] == '\0';
}

static bool is_dotted(const char *at)
{
    for (size_t i = 0; i < MOST_NUMBERS; i++) {
        size_t digits = strspn(at, DIGITS);
        if (digits == 0 || digits > (i == 0 ? 2 : LONGEST_NUMBER)) {
            return false;
        }
        at += digits;
        if (!*at || text_equal(at, ".x") || text_equal(at, ".*")) {
            return true;
        }
        if (*at++ != '.') {
            return false;
        }
    }
    return false;
}

/* The tags of wheels leave out the dot: cu124, cu92, cp311, py39. */
static const char *with_dot(arena *a, const char *axis, const char *digits)
{
    int size = (int)strlen(digits);
    if (!spelling_only(digits, DIGITS) || size < 2 || size > 3) {
        return digits;
    }
    if (text_equal(axis, "python")) {
        return text_format(a, "%c.%s", digits[0], digits + 1);
    }
    if (text_equal(axis, "cuda") && (size == 3 || digits[0] >= '7')) {
        return text_format(a, "%.*s.%c", size - 1, digits, digits[size - 1]);
    }
    return digits;
}

/* 2.5.1+cu124, nightly or nightly+cu128; else NULL. */
static const char *pip_version(arena *a, const char *written)
{
    const char *release = text_slice(a, written, strcspn(written, "+"));
    const char *tag = written + strlen(release);
    if (*tag && fnmatch("+cu[1-9][0-9]?([0-9])", tag, FNM_EXTMATCH) != 0) {
        return NULL;
    }
    if (text_equal(release, "nightly")) {
        return text_copy(a, written);
    }
    return *tag && is_dotted(release) && version_precision(release) > 1
               ? text_format(a, "%s%s", version_cut(a, release, MOST_NUMBERS), tag)
               : NULL;
}

const char *matrix_version(arena *a, const char *axis, const char *written)
{
    SCOPED_ARENA(scratch);
    const version_style *style = style_of(axis);
    if (!style) {
        return NULL;
    }
    const char *at = spelling_fold(scratch, written);
    for (const char *const *prefix = style->prefixes; *prefix; prefix++) {
        if (text_starts(at, *prefix)) {
            at += strlen(*prefix);
            at = with_dot(scratch, axis, at + strspn(at, "-_@= "));
            break;
        }
    }
    if (text_equal(at, "latest")) {
        return style->has_latest ? "latest" : NULL;
    }
    at += *at == 'v';
    return is_dotted(at)               ? text_copy(a, version_cut(scratch, at, style->precision))
           : text_equal(axis, "torch") ? pip_version(a, at)
                                       : NULL;
}

/* In "12,4" the comma may be a decimal mark; in "12.4,12.6" and "12, 13" it cannot. */
static bool has_decimal_comma(const char *text)
{
    for (const char *comma = text; (comma = strchr(comma, ',')); comma++) {
        const char *start = comma;
        while (start > text && isdigit((unsigned char)start[-1])) {
            start--;
        }
        if (start < comma && isdigit((unsigned char)comma[1]) &&
            (start == text || start[-1] != '.')) {
            return true;
        }
    }
    return false;
}

static const char *read_versions(text_list *out, arena *a, const char *axis, const char *written)
{
    SCOPED_ARENA(scratch);
    const char *whole = matrix_version(a, axis, written);
    if (whole) {
        text_list_add(a, out, whole);
        return NULL;
    }
    if (has_decimal_comma(written)) {
        return text_format(a,
                           "the comma in \"%.40s\" is ambiguous; write %.40s for one version, "
                           "or [%.40s] for several",
                           written, text_replace(scratch, written, ",", "."),
                           text_replace(scratch, written, ",", ", "));
    }
    text_list words = text_split(scratch, written, ";, \t\n");
    size_t good = 0;
    for (const char *version;
         good < words.count && (version = matrix_version(a, axis, words.items[good])); good++) {
        text_list_add(a, out, version);
    }
    if (good > 0 && good == words.count) {
        return NULL;
    }
    return text_format(a, "\"%.80s\" is not a version of %s; write one like %s", written, axis,
                       style_of(axis)->example);
}

/* A value lands in ids, paths and shell commands, so it holds nothing that they would act on.
 * Without "=", an id splits in one way only, whatever hyphens its names and values have. */
static const char *read_word(text_list *out, arena *a, const char *axis, const char *written)
{
    if (!spelling_only(written, LETTERS DIGITS "._+-") || spelling_only(written, ".") ||
        strlen(written) > LONGEST_WORD) {
        return text_format(a,
                           "\"%.80s\" cannot be a value of %s; use up to %d letters, digits, "
                           "\".\", \"_\", \"+\" and \"-\", and not dots alone",
                           written, axis, LONGEST_WORD);
    }
    text_list_add(a, out, text_copy(a, written));
    return NULL;
}

const char *spelling_values(text_list *out, arena *a, const char *axis, const char *written)
{
    SCOPED_ARENA(scratch);
    axis_kind kind = spelling_kind(axis);
    if (written[0] && strchr("<>!", written[0])) {
        return text_format(a,
                           "\"%.80s\" is a range, which only exclude, require and allow-failure "
                           "take; list the values here",
                           written);
    }
    if (kind == KIND_WORD) {
        return read_word(out, a, axis, written);
    }
    if (text_equal(spelling_fold(scratch, written), "all")) {
        if (kind == KIND_VERSION && !style_of(axis)->has_all) {
            return text_format(
                a, "\"all\" is for gcc, clang, cuda and gencode; list the versions of %s", axis);
        }
        text_list_add(a, out, "all");
        return NULL;
    }
    return kind == KIND_TARGET ? target_read(out, a, written)
                               : read_versions(out, a, axis, written);
}

/* Targets in the notations of nvcc, CMake and torch. */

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
static const char *read_target_word(text_list *out, arena *a, const char *word)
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
            const char *wrong = read_target_word(out, a, pieces.items[j]);
            if (wrong) {
                return text_format(a, "\"%.80s\" is not a target; %s", pieces.items[j], wrong);
            }
        }
    }
    return out->count > before ? NULL : "no target is named here; write one like sm_80";
}
