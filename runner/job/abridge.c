#include "job/abridge.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/document.h"
#include "base/file.h"
#include "diagnose/diagnose.h"

enum {
    BLOCK = ABRIDGE_TAIL / 3, /* what leaves the tail at a time */
    CONTEXT = 4096,           /* on each side of a finding: more than any rule looks at */
    LONGEST_PLACE = 4 * CONTEXT,
    LONGEST_PASSAGE = 8 * CONTEXT, /* a place, its context, and the ends of their lines */
    MOST_PASSAGES = ABRIDGE_PASSAGES / LONGEST_PASSAGE - 2,
    MOST_OF_ONE_RULE = 3
};

struct abridger {
    arena *a;
    sink next;
    size_t head; /* bytes passed on at once */
    bool line_open;

    char *tail;
    size_t size;
    size_t settled; /* this much of the tail has been passed on or left out */
    size_t lost_bytes, lost_lines;

    rule_list rules;
    json_t *quoted; /* for each rule, the number of its passages */
    size_t passages;
};

/* A part of the tail. */
typedef struct {
    size_t from, to;
} range;

abridger *abridger_new(arena *a, sink next)
{
    abridger *b = arena_alloc(a, 1, sizeof *b);
    *b = (abridger){.a = a, .next = next};
    return b;
}

static void pass_on(abridger *b, const char *data, size_t size)
{
    b->line_open = size > 0 ? data[size - 1] != '\n' : b->line_open;
    sink_put(&b->next, data, size);
}

static void leave_out_up_to(abridger *b, size_t end)
{
    if (end > b->settled) {
        const char *stop = b->tail + end;
        for (const char *at = b->tail + b->settled; (at = memchr(at, '\n', (size_t)(stop - at)));
             at++) {
            b->lost_lines++;
        }
        b->lost_bytes += end - b->settled;
        b->settled = end;
    }
}

static void keep(abridger *b, range kept)
{
    leave_out_up_to(b, kept.from);
    if (b->lost_bytes > 0) {
        char note[160];
        int size = snprintf(note, sizeof note,
                            "%scusweep: the output is too long: %zu lines (%zu bytes) are left out "
                            "here\n",
                            b->line_open ? "\n" : "", b->lost_lines, b->lost_bytes);
        pass_on(b, note, (size_t)size);
        b->lost_bytes = b->lost_lines = 0;
    }
    if (kept.to > b->settled) {
        pass_on(b, b->tail + b->settled, kept.to - b->settled);
        b->settled = kept.to;
    }
}

/* The start of the next line where that is near, else `at` itself. */
static size_t line_after(const abridger *b, size_t at)
{
    const char *end = memchr(b->tail + at, '\n', CONTEXT);
    return end ? (size_t)(end + 1 - b->tail) : at;
}

/* What the rules find in a part, with its line counted from the part's start. A part that cannot be
 * read gives no finding, and costs a passage at worst. */
static diagnosis examine(const abridger *b, arena *a, range part)
{
    /* A part that starts with binary output would be taken for gzip or UTF-16. */
    char lead[CONTEXT];
    memset(lead, ' ', sizeof lead);
    diagnosis found = {0};
    int copy = memfd_create("output", MFD_CLOEXEC);
    if (copy < 0) {
        return found;
    }
    if (file_put(copy, lead, sizeof lead) &&
        file_put(copy, b->tail + part.from, part.to - part.from) && lseek(copy, 0, SEEK_SET) == 0) {
        engine_run(&found, a, &b->rules, copy, &(diagnose_hints){.failed = true});
    }
    close(copy);
    return found;
}

static range line_of(const abridger *b, range part, long line)
{
    for (const char *end; (end = memchr(b->tail + part.from, '\n', part.to - part.from));) {
        size_t next = (size_t)(end + 1 - b->tail);
        if (--line == 0) {
            return (range){part.from, next};
        }
        part.from = next;
    }
    return part;
}

/* A progress bar or binary output makes lines of any length, so the place is found by halving. */
static range place_in_line(const abridger *b, range line, const char *rule_name)
{
    while (line.to - line.from > LONGEST_PLACE) {
        SCOPED_ARENA(scratch);
        size_t middle = line.from + (line.to - line.from) / 2;
        range first = {line.from, middle + CONTEXT};
        line = text_equal(examine(b, scratch, first).rule, rule_name)
                   ? first
                   : (range){middle - CONTEXT, line.to};
    }
    return line;
}

/* Reads a little beyond the block, so that a message across its end is seen whole. */
static void keep_finding(abridger *b, size_t block)
{
    SCOPED_ARENA(scratch);
    range part = {0, line_after(b, block + CONTEXT)};
    diagnosis found = examine(b, scratch, part);
    double earlier = found.rule ? document_number(b->quoted, found.rule) : MOST_OF_ONE_RULE;
    if (earlier >= MOST_OF_ONE_RULE) {
        return;
    }
    json_object_set_new(b->quoted, found.rule, json_real(earlier + 1));
    b->passages++;
    range place = place_in_line(b, line_of(b, part, found.line), found.rule);
    size_t start = place.from > CONTEXT ? line_after(b, place.from - CONTEXT) : 0;
    keep(b, (range){start, line_after(b, place.to + CONTEXT)});
}

static void drop_block(abridger *b)
{
    if (!b->quoted) {
        error never;
        rules_load(&b->rules, b->a, &never);
        b->quoted = document_own(b->a, json_object());
        /* The head may end within a message. */
        keep(b, (range){0, line_after(b, CONTEXT)});
    }
    size_t block = line_after(b, BLOCK - CONTEXT);
    if (b->passages < MOST_PASSAGES) {
        keep_finding(b, block);
    }
    leave_out_up_to(b, block);
    b->size -= block;
    b->settled -= block;
    memmove(b->tail, b->tail + block, b->size);
}

void abridger_add(abridger *b, const char *data, size_t size)
{
    size_t at = size < ABRIDGE_HEAD - b->head ? size : ABRIDGE_HEAD - b->head;
    pass_on(b, data, at);
    b->head += at;
    while (at < size) {
        b->tail = b->tail ? b->tail : arena_alloc(b->a, ABRIDGE_TAIL, 1);
        if (b->size == ABRIDGE_TAIL) {
            drop_block(b);
        }
        size_t piece = size - at < ABRIDGE_TAIL - b->size ? size - at : ABRIDGE_TAIL - b->size;
        memcpy(b->tail + b->size, data + at, piece);
        b->size += piece;
        at += piece;
    }
}

void abridger_end(abridger *b)
{
    keep(b, (range){0, b->size});
}
