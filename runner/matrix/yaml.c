#include "matrix/yaml.h"

#include <iconv.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

#include "matrix/matrix.h"
#include "matrix/spelling.h"

/* Makes a file's bytes fit for libyaml, with its lines as they were. Private to matrix/. */

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define WHITE " \t\r\n"

enum {
    ESCAPE_SIZE = 6 /* \uXXXX */
};

/* libyaml reads UTF-16 too, but JSON has to be respelt first. */
static buffer as_utf8(arena *a, const char *text, size_t size)
{
    buffer given = {.data = text_slice(a, text, size), .size = size};
    iconv_t converter = text_utf16_reader(a, text, size);
    if (!converter) {
        return given;
    }
    size_t room = 2 * size;
    char *from = given.data;
    char *start = arena_alloc(a, room + 1, 1);
    char *to = start;
    bool whole = iconv(converter, &from, &size, &to, &room) != (size_t)-1;
    return whole ? (buffer){.data = start, .size = (size_t)(to - start)} : given;
}

/* The ten bits of a \uXXXX that lies from `lowest` on, or -1. */
static long surrogate(const char *at, long lowest)
{
    char digits[5] = {0};
    if (!text_starts(at, "\\u") || strnlen(at, ESCAPE_SIZE) < ESCAPE_SIZE) {
        return -1;
    }
    long bits = strtol(memcpy(digits, at + 2, 4), NULL, 16) - lowest;
    return bits >= 0 && bits < 0x400 ? bits : -1;
}

/* The size of a character that JSON takes as it is, and YAML refuses or takes for a line break. */
static size_t respell_character(arena *a, buffer *out, const char *at)
{
    static const char *const others[][2] = {{"\x7f", "007f"},         {"\xe2\x80\xa8", "2028"},
                                            {"\xe2\x80\xa9", "2029"}, {BYTE_ORDER_MARK, "feff"},
                                            {"\xef\xbf\xbe", "fffe"}, {"\xef\xbf\xbf", "ffff"}};
    if (at[0] == '\xc2' && ((unsigned char)at[1] & 0xe0) == 0x80) {
        buffer_print(a, out, "\\u%04x", (unsigned char)at[1]);
        return 2;
    }
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (text_starts(at, others[i][0])) {
            buffer_print(a, out, "\\u%s", others[i][1]);
            return strlen(others[i][0]);
        }
    }
    return 0;
}

/* From the opening quote to past the closing one. YAML wants a key's colon on the key's line. */
static char *respell_string(arena *a, buffer *out, char *at)
{
    int saved = 0; /* columns, which later mistakes on the line must not lose */
    buffer_add(a, out, at++, 1);
    for (size_t taken; *at && *at != '"'; at += taken) {
        long high = surrogate(at, 0xd800);
        long low = high < 0 ? -1 : surrogate(at + ESCAPE_SIZE, 0xdc00);
        if (low >= 0) {
            buffer_print(a, out, "\\U%08lx", 0x10000 + (high << 10 | low));
            taken = 2 * (size_t)ESCAPE_SIZE;
            saved += 2;
        } else if (!(taken = respell_character(a, out, at))) {
            taken = *at == '\\' && at[1] ? 2 : 1;
            buffer_add(a, out, at, taken);
        }
    }
    if (!*at++) {
        return NULL;
    }
    char *next = at + strspn(at, WHITE);
    bool moves = *next == ':' && next > at;
    buffer_print(a, out, "\"%s%*s", moves ? ":" : "", saved, "");
    if (moves) {
        *next = ' ';
    }
    return at;
}

/* False for a text with more than JSON has outside its strings. */
static bool respell_json(arena *a, buffer *out, char *at)
{
    at += text_starts(at, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    if (at[strspn(at, WHITE)] != '{') {
        return false;
    }
    while (at && *at) {
        if (*at == '"') {
            at = respell_string(a, out, at);
        } else if (strchr(WHITE LETTERS DIGITS "{}[]:,.+-", *at)) {
            buffer_add(a, out, *at == '\t' ? " " : at, 1);
            at++;
        } else {
            return false;
        }
    }
    return at;
}

/* UTF-16 with a mark becomes UTF-8, and JSON is respelt where YAML 1.1 is no superset of it. What
 * cannot be decoded stays as it is, for libyaml to refuse. */
static buffer decode_for_yaml(arena *a, const char *text, size_t size)
{
    buffer plain = as_utf8(a, text, size);
    buffer json = {0};
    bool is_json =
        strlen(plain.data) == plain.size && respell_json(a, &json, text_copy(a, plain.data));
    return is_json ? json : plain;
}

/* Where each key of the format belongs, to tell a wrong indentation from a wrong word. */
static const struct {
    const char *where;
    const char *keys[15];
} homes[] = {
    {"at the top level",
     {"name", "source", "build", "check", "matrix", "require", "allow-failure", "toolchains"}},
    {"under \"source\"", {"url", "ref", "subdir", "skip-submodules"}},
    {"under \"build\"",
     {"recipe", "fetch", "prepare", "command", "args", "env", "packages", "artifacts", "keep",
      "pip", "force-targets", "network", "timeout", "draft"}},
    {"under \"check\"", {"load", "gpu"}},
    {"under \"matrix\"",
     {"gcc", "clang", "cuda", "gencode", "torch", "python", "include", "exclude"}},
};

void reader_describe(const reader *r, place at, const char *format, ...)
{
    char text[sizeof r->err->text];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    error_describe(r->err, STATUS_USAGE, "%s:%zu:%zu: %s", r->path, at.line, at.column, text);
}

const char *reader_hint(arena *a, const char *typed, const char *const *choices)
{
    const char *near = text_suggest(typed, choices);
    if (near) {
        return text_format(a, "; did you mean \"%s\"?", near);
    }
    text_list all = {0};
    for (; *choices; choices++) {
        text_list_add(a, &all, *choices);
    }
    return text_format(a, "; the choices are %s", text_list_join(a, &all, ", "));
}

const node *node_get(const node *map, const char *key)
{
    for (size_t i = 0; map && map->kind == NODE_MAP && i < map->count; i++) {
        if (strcasecmp(map->items[i].key->text, key) == 0) {
            return map->items[i].value;
        }
    }
    return NULL;
}

size_t node_length(const node *list)
{
    if (!list || list->kind == NODE_NULL) {
        return 0;
    }
    return list->kind == NODE_LIST ? list->count : 1;
}

const node *node_item(const node *list, size_t index)
{
    return list->kind == NODE_LIST ? list->items[index].value : list;
}

static bool among_any_case(const char *key, const char *const *keys)
{
    while (*keys && strcasecmp(key, *keys) != 0) {
        keys++;
    }
    return *keys != NULL;
}

static bool unknown_key(const reader *r, const node *key, const char *const *keys)
{
    for (size_t i = 0; i < COUNT_OF(homes); i++) {
        if (among_any_case(key->text, homes[i].keys)) {
            return mistake(r, key->at, "unknown key \"%s\" here; it belongs %s", key->text,
                           homes[i].where);
        }
    }
    return mistake(r, key->at, "unknown key \"%.80s\"%s", key->text,
                   reader_hint(r->a, key->text, keys));
}

bool node_check_keys(const reader *r, const node *map, const char *what, const char *const *keys)
{
    if (!map || map->kind == NODE_NULL) {
        return true;
    }
    if (map->kind != NODE_MAP) {
        return mistake(r, map->at, "%s must be a mapping, such as {%s: ...}", what, keys[0]);
    }
    for (size_t i = 0; i < map->count; i++) {
        const node *key = map->items[i].key;
        if (!among_any_case(key->text, keys)) {
            return unknown_key(r, key, keys);
        }
        for (size_t j = 0; j < i; j++) {
            const node *first = map->items[j].key;
            if (strcasecmp(key->text, first->text) == 0) {
                return mistake(r, key->at, "duplicate key \"%s\", first on line %zu; keep one",
                               key->text, first->at.line);
            }
        }
    }
    return true;
}

bool node_text(const char **out, const reader *r, const node *n, const char *what)
{
    if (!n) {
        return true;
    }
    if (n->kind == NODE_LIST || n->kind == NODE_MAP) {
        return mistake(r, n->at, "%s must be text, not a %s; put it in quotes if it is meant so",
                       what, n->kind == NODE_LIST ? "list" : "mapping");
    }
    if (n->kind == NODE_NULL || !*n->text) {
        return mistake(r, n->at, "%s is empty; give it a value, or remove it", what);
    }
    *out = n->text;
    return true;
}

/* From text to nodes, through libyaml's events: its own loader has no limits and no merge keys. */

typedef struct {
    const char *name;
    const node *value;
} anchor;

typedef struct {
    reader *r;
    const char *text;
    size_t size;
    yaml_parser_t parser;
    yaml_event_t event;
    struct {
        anchor *items;
        size_t count;
    } anchors;
    size_t nodes, bytes;

} loader;

static place place_of(yaml_mark_t mark)
{
    return (place){mark.line + 1, mark.column + 1};
}

static place place_of_offset(const loader *l, size_t offset)
{
    place at = {1, 1};
    for (size_t i = 0; i < offset && i < l->size; i++) {
        at = l->text[i] == '\n' ? (place){at.line + 1, 1} : (place){at.line, at.column + 1};
    }
    return at;
}

/* Enough of a line to guess at a syntax error. */
static const char *line_text(const loader *l, size_t line)
{
    buffer out = {0};
    for (size_t i = 0, at = 1; i < l->size && at <= line; i++) {
        if (l->text[i] == '\n') {
            at++;
        } else if (at == line && l->text[i]) {
            buffer_add(l->r->a, &out, &l->text[i], 1);
        }
    }
    return buffer_text(&out);
}

/* The first line, up to `last`, that starts as a comment of JavaScript does; or 0. */
static size_t foreign_comment(const loader *l, size_t last)
{
    bool blank = true;
    for (size_t i = 0, line = 1; i + 1 < l->size && line <= last; i++) {
        char letter = l->text[i];
        if (blank && letter == '/' && (l->text[i + 1] == '/' || l->text[i + 1] == '*')) {
            return line;
        }
        line += letter == '\n';
        blank = letter == '\n' || (blank && (letter == ' ' || letter == '\t'));
    }
    return 0;
}

static const char *syntax_advice(const loader *l, const char *line, size_t number)
{
    static const char no_break_space[] = "\xc2\xa0";
    if (l->parser.problem && strstr(l->parser.problem, "Unicode character escape")) {
        return "write the character itself, or its whole number like \\U0001F680";
    }
    if (text_starts(line, "```")) {
        return "remove the Markdown fence around the text";
    }
    /* It hides the end of a key, and the mistake then shows on a later line. */
    if (memmem(l->text, l->size, no_break_space, strlen(no_break_space))) {
        return "the file has a no-break space, as pasting from a page leaves; use plain spaces";
    }
    size_t comment = foreign_comment(l, number);
    if (comment > 0) {
        return text_format(l->r->a, "a comment starts with #, not // or /* as on line %zu",
                           comment);
    }
    return strpbrk(line, "<>*$!%@`") ? "put a range, a pattern or a command in quotes"
                                     : "check the indentation, the brackets and the quotes";
}

static bool syntax_error(loader *l)
{
    const yaml_parser_t *p = &l->parser;
    const char *problem = p->problem ? p->problem : "cannot be read";
    if (p->error == YAML_READER_ERROR) {
        problem = memchr(l->text, 0, l->size)
                      ? "it holds NUL bytes, as UTF-16 without a byte order mark does"
                      : problem;
        return mistake(l->r, place_of_offset(l, p->problem_offset), "%s; save it as UTF-8 text",
                       problem);
    }
    place at = place_of(p->problem_mark);
    const char *line = line_text(l, at.line);
    if (memchr(line, '\t', strspn(line, " \t"))) {
        return mistake(l->r, at, "a tab indents this line, which YAML does not allow; use spaces");
    }
    const char *advice = syntax_advice(l, line, at.line);
    if (p->context && p->context_mark.line != p->problem_mark.line) {
        return mistake(l->r, at, "%s %s from line %zu; %s", problem, p->context,
                       p->context_mark.line + 1, advice);
    }
    return mistake(l->r, at, "%s; %s", problem, advice);
}

static bool advance(loader *l)
{
    yaml_event_delete(&l->event);
    return yaml_parser_parse(&l->parser, &l->event) || syntax_error(l);
}

static bool charge(loader *l, size_t nodes, size_t bytes)
{
    l->nodes += nodes;
    l->bytes += bytes;
    return (l->nodes <= MATRIX_MAX_NODES && l->bytes <= MATRIX_MAX_EXPANDED_BYTES) ||
           mistake(l->r, place_of(l->event.start_mark),
                   "with its aliases expanded, the file passes the limit of %d items or %d MiB; "
                   "split it",
                   MATRIX_MAX_NODES, MATRIX_MAX_EXPANDED_BYTES >> 20);
}

static bool load_alias(const node **out, loader *l)
{
    const char *name = (const char *)l->event.data.alias.anchor;
    for (size_t i = l->anchors.count; i-- > 0;) {
        if (text_equal(l->anchors.items[i].name, name)) {
            *out = l->anchors.items[i].value;
            return charge(l, (*out)->nodes, (*out)->bytes);
        }
    }
    return mistake(l->r, place_of(l->event.start_mark),
                   "the alias *%.80s has no complete anchor before it; define &%.80s first, or "
                   "put the text in quotes",
                   name, name);
}

static bool load_scalar(node *n, loader *l)
{
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL", NULL};
    size_t size = l->event.data.scalar.length;
    n->text = text_slice(l->r->a, (const char *)l->event.data.scalar.value, size);
    n->plain = l->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE && !l->event.data.scalar.tag;
    n->kind = n->plain && text_among(n->text, nulls) ? NODE_NULL : NODE_TEXT;
    if (strlen(n->text) != size) {
        return mistake(l->r, n->at, "this text holds a NUL character; remove it");
    }
    return charge(l, 0, size);
}

static const node *find_key(const node *map, const char *key)
{
    for (size_t i = 0; i < map->count; i++) {
        if (text_equal(map->items[i].key->text, key)) {
            return map->items[i].key;
        }
    }
    return NULL;
}

static bool add_entry(node *map, const loader *l, entry e)
{
    LIST_ADD(l->r->a, map, e);
    return map->count <= MATRIX_MAX_KEYS ||
           mistake(l->r, e.key->at, "this mapping passes the limit of %d keys; remove some",
                   MATRIX_MAX_KEYS);
}

/* A mapping's own keys win over merged ones, and an earlier merged mapping over a later. */
static bool merge(node *map, const loader *l, const node *sources)
{
    for (size_t i = 0; i < node_length(sources); i++) {
        const node *from = node_item(sources, i);
        if (from->kind != NODE_MAP) {
            return mistake(l->r, from->at, "\"<<\" merges mappings only; write <<: *anchor");
        }
        for (size_t j = 0; j < from->count; j++) {
            if (!find_key(map, from->items[j].key->text) && !add_entry(map, l, from->items[j])) {
                return false;
            }
        }
    }
    return true;
}

static bool check_key(const loader *l, entry e, const node *same)
{
    if (e.key->kind != NODE_TEXT) {
        return mistake(l->r, e.key->at, "a key must be a word; put text with braces in quotes");
    }
    if (same) {
        return mistake(l->r, e.key->at, "duplicate key \"%.80s\", first on line %zu; keep one",
                       e.key->text, same->at.line);
    }
    if (e.value->kind == NODE_NULL && e.key->plain && strchr(DIGITS "<>", e.key->text[0])) {
        return mistake(l->r, e.key->at,
                       "\"%.40s\" has no value. If a comma cut it off, write a version with a "
                       "dot, several in [ ], and a range in quotes",
                       e.key->text);
    }
    return true;
}

static bool load_node(const node **out, loader *l, size_t depth);

static bool load_map(node *map, loader *l, size_t depth)
{
    entry merged = {0};
    map->kind = NODE_MAP;
    while (advance(l)) {
        if (l->event.type == YAML_MAPPING_END_EVENT) {
            return merge(map, l, merged.value);
        }
        entry e = {0};
        if (!load_node(&e.key, l, depth) || !advance(l) || !load_node(&e.value, l, depth)) {
            return false;
        }
        bool merges = e.key->plain && text_equal(e.key->text, "<<");
        if (!check_key(l, e, merges ? merged.key : find_key(map, e.key->text))) {
            return false;
        }
        if (merges) {
            merged = e;
        } else if (!add_entry(map, l, e)) {
            return false;
        }
    }
    return false;
}

static bool load_list(node *list, loader *l, size_t depth)
{
    list->kind = NODE_LIST;
    while (advance(l)) {
        if (l->event.type == YAML_SEQUENCE_END_EVENT) {
            return true;
        }
        entry e = {0};
        if (!load_node(&e.value, l, depth)) {
            return false;
        }
        LIST_ADD(l->r->a, list, e);
    }
    return false;
}

/* Copies the anchor, which the next event would free. */
static bool read_properties(const char **name, const loader *l, place at)
{
    const yaml_event_t *e = &l->event;
    const yaml_char_t *label = e->data.scalar.anchor;
    const yaml_char_t *tag = e->data.scalar.tag;
    if (e->type == YAML_SEQUENCE_START_EVENT) {
        label = e->data.sequence_start.anchor;
        tag = e->data.sequence_start.tag;
    } else if (e->type == YAML_MAPPING_START_EVENT) {
        label = e->data.mapping_start.anchor;
        tag = e->data.mapping_start.tag;
    }
    *name = text_copy(l->r->a, (const char *)label);
    if (label && l->anchors.count >= MATRIX_MAX_ANCHORS) {
        return mistake(l->r, at, "the file passes the limit of %d anchors; remove some",
                       MATRIX_MAX_ANCHORS);
    }
    return !tag || text_starts((const char *)tag, "tag:yaml.org,2002:") ||
           mistake(l->r, at, "YAML takes \"%.40s\" for a tag; put the text in quotes", tag);
}

static bool load_content(node *n, loader *l, size_t depth)
{
    if (l->event.type == YAML_SCALAR_EVENT) {
        return load_scalar(n, l);
    }
    if (depth >= MATRIX_MAX_DEPTH) {
        return mistake(l->r, n->at, "this passes the limit of %d levels of nesting; flatten it",
                       MATRIX_MAX_DEPTH);
    }
    return l->event.type == YAML_MAPPING_START_EVENT ? load_map(n, l, depth + 1)
                                                     : load_list(n, l, depth + 1);
}

static bool load_node(const node **out, loader *l, size_t depth)
{
    if (l->event.type == YAML_ALIAS_EVENT) {
        return load_alias(out, l);
    }
    node *n = arena_alloc(l->r->a, 1, sizeof *n);
    *n = (node){.at = place_of(l->event.start_mark), .text = ""};
    *out = n;
    size_t nodes = l->nodes;
    size_t bytes = l->bytes;
    const char *name = NULL;
    if (!read_properties(&name, l, n->at) || !charge(l, 1, 0) || !load_content(n, l, depth)) {
        return false;
    }
    n->nodes = l->nodes - nodes;
    n->bytes = l->bytes - bytes;
    /* Known only once it is complete, so that nothing can contain itself. */
    if (name) {
        LIST_ADD(l->r->a, &l->anchors, (anchor){name, n});
    }
    return true;
}

static bool load_stream(const node **root, loader *l)
{
    while (advance(l)) {
        if (l->event.type == YAML_STREAM_END_EVENT) {
            return *root || mistake(l->r, (place){1, 1},
                                    "the file is empty; \"cusweep init\" writes one to start from");
        }
        if (l->event.type != YAML_DOCUMENT_START_EVENT) {
            continue;
        }
        const node *document = NULL;
        if (!advance(l) || !load_node(&document, l, 0)) {
            return false;
        }
        if (document->kind != NODE_NULL) {
            if (*root) {
                return mistake(l->r, document->at, "a second document; give it a file of its own");
            }
            *root = document;
        }
    }
    return false;
}

static const node *load_text(reader *r, const char *text, size_t size)
{
    loader l = {.r = r, .text = text, .size = size};
    const node *root = NULL;
    if (!yaml_parser_initialize(&l.parser)) {
        error_describe(r->err, STATUS_NO_ANSWER, "out of memory");
        return NULL;
    }
    yaml_parser_set_input_string(&l.parser, (const unsigned char *)text, size);
    bool loaded = load_stream(&root, &l);
    yaml_event_delete(&l.event);
    yaml_parser_delete(&l.parser);

    return loaded ? root : NULL;
}

const node *node_load(reader *r, const char *text, size_t size)
{
    if (size > MATRIX_MAX_BYTES) {
        reader_describe(r, (place){1, 1}, "the file passes the limit of %d MiB; split it",
                        MATRIX_MAX_BYTES >> 20);
        return NULL;
    }
    buffer decoded = decode_for_yaml(r->a, text, size);
    return load_text(r, decoded.data, decoded.size);
}
