#include "model/target.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare_parts(const void *left, const void *right)
{
    const target_part *ours = left;
    const target_part *theirs = right;
    if (ours->number != theirs->number) {
        return ours->number - theirs->number;
    }
    return ours->suffix != theirs->suffix ? ours->suffix - theirs->suffix : ours->ptx - theirs->ptx;
}

static target ordered(arena *a, target parts)
{
    target result = {0};
    if (parts.count == 0) {
        return result;
    }
    target_part *sorted = arena_alloc(a, parts.count, sizeof *sorted);
    memcpy(sorted, parts.items, parts.count * sizeof *sorted);
    qsort(sorted, parts.count, sizeof *sorted, compare_parts);
    for (size_t i = 0; i < parts.count; i++) {
        if (i == 0 || compare_parts(&sorted[i - 1], &sorted[i]) != 0) {
            LIST_ADD(a, &result, sorted[i]);
        }
    }
    return result;
}

/* Returns what follows the part, or NULL when `at` does not start with one. */
static const char *scan_part(target_part *out, const char *at)
{
    *out = (target_part){.ptx = text_starts(at, "compute_")};
    if (!out->ptx && !text_starts(at, "sm_")) {
        return NULL;
    }
    at = strchr(at, '_') + 1;
    size_t digits = strspn(at, "0123456789");
    if (digits < 2 || digits > 3 || *at == '0') {
        return NULL;
    }
    out->number = (int)strtol(at, NULL, 10);
    at += digits;
    if (*at == 'a' || *at == 'f') {
        out->suffix = *at++;
    }
    return at;
}

target target_parse(arena *a, const char *id)
{
    target parts = {0};
    target_part part;
    while (id && (id = scan_part(&part, id))) {
        LIST_ADD(a, &parts, part);
        if (*id == '\0') {
            return ordered(a, parts);
        }
        id = *id == '+' ? id + 1 : NULL;
    }
    return (target){0};
}

char *target_part_id(arena *a, target_part part)
{
    const char suffix[] = {part.suffix, '\0'};
    return text_format(a, "%s_%d%s", part.ptx ? "compute" : "sm", part.number, suffix);
}

char *target_id(arena *a, target parts)
{
    SCOPED_ARENA(scratch);
    text_list ids = {0};
    parts = ordered(scratch, parts);
    for (size_t i = 0; i < parts.count; i++) {
        text_list_add(scratch, &ids, target_part_id(scratch, parts.items[i]));
    }
    return text_list_join(a, &ids, "+");
}

int target_compare(const char *left, const char *right)
{
    SCOPED_ARENA(scratch);
    target ours = target_parse(scratch, left);
    target theirs = target_parse(scratch, right);
    for (size_t i = 0; i < ours.count && i < theirs.count; i++) {
        int order = compare_parts(&ours.items[i], &theirs.items[i]);
        if (order != 0) {
            return order;
        }
    }
    if (ours.count != theirs.count) {
        return ours.count < theirs.count ? -1 : 1;
    }
    return strcmp(left, right);
}

/* Tegra parts take no cubin of a lower minor version. */
static bool is_tegra(int gpu)
{
    static const int tegra[] = {32, 53, 62, 72, 87, 88, 101, 110};
    for (size_t i = 0; i < COUNT_OF(tegra); i++) {
        if (tegra[i] == gpu) {
            return true;
        }
    }
    return false;
}

static bool runs(target_part part, int gpu)
{
    if (part.number >= gpu || part.suffix == 'a') {
        return part.number == gpu;
    }
    return (part.ptx && !part.suffix) ||
           (part.number / 10 == gpu / 10 && !is_tegra(gpu) && !is_tegra(part.number));
}

text_list target_runnable_parts(arena *a, const char *target_id, int gpu)
{
    target parts = target_parse(a, target_id);
    text_list fitting = {0};
    for (size_t i = 0; i < parts.count; i++) {
        if (runs(parts.items[i], gpu)) {
            text_list_add(a, &fitting, target_part_id(a, parts.items[i]));
        }
    }
    return fitting;
}

/* Whether the driver is sure to prefer one part to another: a cubin to PTX that is no newer, and of
 * two of a kind the newer. */
static bool outranks(target_part one, target_part other)
{
    if (one.ptx != other.ptx) {
        return !one.ptx && one.number >= other.number;
    }
    return one.number > other.number && !other.suffix;
}

/* Whether the driver might take it, which is more than may be relied on. */
static bool may_run(target_part part, int gpu)
{
    return runs(part, gpu) ||
           (part.suffix != 'a' && part.number < gpu && part.number / 10 == gpu / 10);
}

text_list target_driver_choice(arena *a, const text_list *parts, int gpu)
{
    target all = {0};
    for (size_t i = 0; i < parts->count; i++) {
        target one = target_parse(a, parts->items[i]);
        if (one.count == 1 && may_run(one.items[0], gpu)) {
            LIST_ADD(a, &all, one.items[0]);
        }
    }
    text_list chosen = {0};
    for (size_t i = 0; i < all.count; i++) {
        bool beaten = false;
        for (size_t j = 0; j < all.count; j++) {
            beaten |= runs(all.items[j], gpu) && outranks(all.items[j], all.items[i]);
        }
        if (!beaten) {
            text_list_add_once(a, &chosen, target_part_id(a, all.items[i]));
        }
    }
    return chosen;
}

text_list target_flags(arena *a, const char *target_id)
{
    text_list flags = {0};
    target parts = target_parse(a, target_id);
    for (size_t j = 0; j < parts.count; j++) {
        target_part ptx = parts.items[j];
        ptx.ptx = true;
        ptx.number -= ptx.number == 21; /* the one target with no PTX of its own */
        text_list_add_once(a, &flags,
                           text_format(a, "-gencode=arch=%s,code=%s", target_part_id(a, ptx),
                                       target_part_id(a, parts.items[j])));
    }
    return flags;
}

const char *const target_spellings[] = {"number", "dotted", "cmake", "flags", NULL};

const char *target_spelling(arena *a, const char *target_id, const char *spelling)
{
    bool flags = text_equal(spelling, "flags");
    bool number = text_equal(spelling, "number");
    text_list words = flags ? target_flags(a, target_id) : (text_list){0};
    target parts = flags ? (target){0} : target_parse(a, target_id);
    EACH(part, &parts) {
        const char *digits = text_equal(spelling, "dotted")
                                 ? text_format(a, "%d.%d", part->number / 10, part->number % 10)
                                 : text_format(a, "%d", part->number);
        const char *kind = !text_equal(spelling, "cmake") ? "" : part->ptx ? "-virtual" : "-real";
        text_list_add_once(a, &words, text_format(a, "%s%.1s%s", digits, &part->suffix, kind));
    }
    return text_list_join(a, &words, flags || number ? " " : ";");
}

bool target_is_mentioned(const char *text, int number)
{
    SCOPED_ARENA(a);
    const char *const forms[] = {text_format(a, "%d", number),
                                 text_format(a, "%d.%d", number / 10, number % 10)};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        for (const char *at = text; (at = strstr(at, forms[i])); at++) {
            bool joined = at > text && (isdigit((unsigned char)at[-1]) || at[-1] == '.');
            if (!joined && !isdigit((unsigned char)at[strlen(forms[i])])) {
                return true;
            }
        }
    }
    return false;
}
