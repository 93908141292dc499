#include "diagnose/scan.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* Finds the places where a rule's pattern could match, by the literal text that it starts with.
 * One pass serves all rules, and a pattern whose key never appears is never compiled. */

enum {
    HASH_BITS = 13
};

typedef struct entry {
    struct entry *next;
    const unsigned char *key;
    size_t size;
    const rule *owner;
    pattern *text;
} entry;

struct keys {
    unsigned char fold[256]; /* makes equal the bytes that patterns treat as equal */
    bool in_word[256];
    entry *buckets[1 << HASH_BITS];
};

typedef struct keys keys;

/* Called in the order of the text and, at one place, in the order of the rules. A key that starts
 * with a letter or digit is found only at the start of a word. */
typedef void key_visitor(void *context, size_t at, const rule *owner, pattern *text);

static size_t bucket_of(uint32_t head)
{
    return (head * UINT32_C(2654435761)) >> (32 - HASH_BITS);
}

static uint32_t roll(const keys *index, uint32_t head, unsigned char byte)
{
    return head << 8 | index->fold[byte];
}

static void add(keys *index, arena *a, const rule *owner, pattern *text)
{
    const char *key = pattern_key(a, text);
    if (strlen(key) < KEY_SHORTEST) {
        return;
    }
    entry *fresh = arena_alloc(a, 1, sizeof *fresh);
    *fresh = (entry){NULL, (const unsigned char *)key, strlen(key), owner, text};
    uint32_t head = 0;
    for (size_t i = 0; i < KEY_SHORTEST; i++) {
        head = roll(index, head, fresh->key[i]);
    }
    entry **last = &index->buckets[bucket_of(head)];
    while (*last) {
        last = &(*last)->next;
    }
    *last = fresh;
}

static keys *keys_index(arena *a, const rule_list *rules)
{
    keys *index = arena_alloc(a, 1, sizeof *index);
    for (int byte = 0; byte < 256; byte++) {
        index->fold[byte] = (unsigned char)(byte < 0x80 ? tolower(byte) : byte);
        index->in_word[byte] = byte < 0x80 && isalnum(byte);
    }
    index->fold['\n'] = ' ';
    index->fold['"'] = index->fold['`'] = '\'';
    for (size_t i = 0; i < rules->count; i++) {
        for (size_t j = 0; j < rules->items[i].texts.count; j++) {
            add(index, a, &rules->items[i], rules->items[i].texts.items[j]);
        }
    }
    return index;
}

static bool key_is_at(const keys *index, const entry *e, const unsigned char *text, size_t size)
{
    if (e->size > size) {
        return false;
    }
    /* Keys in one bucket start alike, and differ soonest at their ends. */
    for (size_t i = e->size; i-- > 0;) {
        if (index->fold[text[i]] != index->fold[e->key[i]]) {
            return false;
        }
    }
    return true;
}

/* After a Windows path, an escaped line break stays in the text as "\n". */
static bool inside_word(const keys *index, const unsigned char *text, size_t at)
{
    return at > 0 && index->in_word[text[at]] && index->in_word[text[at - 1]] &&
           !(at > 1 && text[at - 1] == 'n' && text[at - 2] == '\\');
}

static void keys_find(const keys *index, const view *v, key_visitor *visit, void *context)
{
    const unsigned char *text = (const unsigned char *)v->all.text;
    size_t size = v->all.size;
    if (size - v->from < KEY_SHORTEST) {
        return;
    }
    size_t end = v->to < size - KEY_SHORTEST + 1 ? v->to : size - KEY_SHORTEST + 1;
    uint32_t head = 0;
    for (size_t i = 0; i < KEY_SHORTEST - 1; i++) {
        head = roll(index, head, text[v->from + i]);
    }
    for (size_t at = v->from; at < end; at++) {
        head = roll(index, head, text[at + KEY_SHORTEST - 1]);
        const entry *e = index->buckets[bucket_of(head)];
        if (!e || inside_word(index, text, at)) {
            continue;
        }
        for (; e; e = e->next) {
            if (key_is_at(index, e, text + at, size - at)) {
                visit(context, at, e->owner, e->text);
            }
        }
    }
}

/* The source file that a compiler names in front of an error. */

static bool drop(span *text, const char *suffix)
{
    size_t size = strlen(suffix);
    if (text->size < size || memcmp(text->text + text->size - size, suffix, size) != 0) {
        return false;
    }
    text->size -= size;
    return true;
}

static void drop_space(span *text)
{
    if (!drop(text, " ")) {
        drop(text, "\n");
    }
}

/* Drops digits and the `separator` in front of them, or nothing. */
static bool drop_number(span *text, const char *separator)
{
    span rest = *text;
    while (rest.size > 0 && isdigit((unsigned char)rest.text[rest.size - 1])) {
        rest.size--;
    }
    if (rest.size == text->size || !drop(&rest, separator)) {
        return false;
    }
    *text = rest;
    return true;
}

static bool drop_position(span *text)
{
    if (drop(text, ")")) {
        drop_number(text, ",");
        return drop_number(text, "(");
    }
    if (drop_number(text, ", line ")) {
        drop(text, "\"");
        return true;
    }
    if (!drop_number(text, ":")) {
        return false;
    }
    drop_number(text, ":");
    return true;
}

static span last_word(span text)
{
    size_t start = text.size;
    while (start > 0 && !isspace((unsigned char)text.text[start - 1])) {
        start--;
    }
    return (span){text.text + start, text.size - start};
}

/* Reads backwards from the end of `before`, which is where the word "error" starts. It knows
 * "file:1:2: ", "file(1): ", "file(1,2): " and "file, line 1: ", each also with "fatal ". Of a path
 * with spaces it returns the last word. Empty when there is no location. */
static span location_file(span before)
{
    drop_space(&before);
    if (drop(&before, "fatal") || drop(&before, "catastrophic")) {
        drop_space(&before);
    }
    bool located = drop(&before, ":");
    drop_space(&before);
    return located && drop_position(&before) ? last_word(before) : (span){"", 0};
}

/* The same with its line number, and without the column. */
static span location_line(span before)
{
    span place = location_file(before);
    if (place.size == 0) {
        return place;
    }
    size_t room = (size_t)(before.text + before.size - place.text);
    while (place.size < room && !isdigit((unsigned char)place.text[place.size])) {
        place.size++;
    }
    while (place.size < room && isdigit((unsigned char)place.text[place.size])) {
        place.size++;
    }
    return place;
}

/* How much of the text each kind of pattern sees, in bytes. */
enum {
    TEXT_REACH = 1000,
    MESSAGE_REACH = 700,
    BEFORE_REACH = 480,
    NEAR_REACH = 1500,
    UNLESS_REACH = 300,
    SAME_LINE_REACH = 1500 /* from a compiler's first error to its others about that line */
};

enum {
    /* "error: " with no file in front is mostly a program's own output, of which there may be
     * millions of lines. */
    MOST_UNLOCATED_ERRORS = 1000
};

typedef struct {
    arena *arena;
    const rule_list *rules;
    window *log;
    view view;
    judge *judge;
    facts *known;
    pattern_list quotations, warnings, undeclared;
    size_t last_fault; /* the offset of the place that a fault's rule last took */
    size_t unlocated_errors, unmarked_errors;
    /* A first error that says little, such as "variable declared void", is often explained by the
     * next one about the same line of source. */
    char vague_place[BEFORE_REACH + 1];
    size_t vague_end;
} scanner;

static span text_before(const scanner *s, size_t at)
{
    return view_around(&s->view, at, BEFORE_REACH, 0);
}

static bool holds(const pattern_list *required, span text)
{
    return required->count == 0 || pattern_match_any(NULL, required, text, 0);
}

/* Where the rule's own pattern has no groups, those of `before` take their place. */
static bool before_fits(match *found, const scanner *s, const rule *r, size_t at)
{
    match *groups = found->groups[1].size == 0 ? found : NULL;
    return r->before.count == 0 || pattern_match_any(groups, &r->before, text_before(s, at), 0);
}

static bool context_fits(match *found, const scanner *s, const rule *r, size_t at)
{
    return facts_allow(s->known, r) && before_fits(found, s, r, at) &&
           holds(&r->near, view_around(&s->view, at, NEAR_REACH, NEAR_REACH)) &&
           !pattern_match_any(NULL, &r->unless,
                              view_around(&s->view, at, UNLESS_REACH, UNLESS_REACH), 0);
}

static bool line_leads_with(const scanner *s, const pattern_list *leads, size_t at)
{
    return pattern_match_any(NULL, leads, view_line(&s->view, at, BEFORE_REACH, 0), 0);
}

static finding make_finding(const scanner *s, const rule *r, size_t at, const match *found)
{
    finding f = {.rule = r,
                 .weight = r->weight,
                 .offset = s->view.origin + at,
                 .line = window_line(s->log, at)};
    finding_quote(&f, &s->view, at, found);
    return f;
}

/* In a log that was joined into one line, the end of a warning cannot be told. */
static bool has_own_line(const scanner *s, size_t at)
{
    span line = view_line(&s->view, at, TEXT_REACH, TEXT_REACH);
    return line.size < TEXT_REACH && line.size + 1 < s->view.all.size;
}

static void take_fault(scanner *s, const rule *r, size_t at, const match *found)
{
    s->last_fault = s->view.origin + at;
    if (line_leads_with(s, &s->quotations, at)) {
        return;
    }
    finding f = make_finding(s, r, at, found);
    if (f.weight < WEIGHT_WEAK && line_leads_with(s, &s->warnings, at)) {
        if (has_own_line(s, at)) {
            return;
        }
        f.weight = WEIGHT_HINT;
    }
    if (f.weight <= WEIGHT_GENERAL && has_own_line(s, at) &&
        view_is_in_cmake_message(&s->view, at, "CMake Warning at")) {
        f.weight = WEIGHT_WEAK;
    }
    judge_fault(s->judge, &f);
}

/* A message with its excerpt and notes, up to the next error. */
static span message_at(const scanner *s, size_t start)
{
    static const char next_error[] = " error:";
    span message = view_around(&s->view, start, 0, MESSAGE_REACH);
    const char *next = memmem(message.text, message.size, next_error, strlen(next_error));
    return (span){message.text, next ? (size_t)(next - message.text) : message.size};
}

/* The name that the message says is not declared, after its scope if it has one; or nothing. */
static span undeclared_name(char *room, size_t size, const scanner *s, span message)
{
    match found;
    if (!pattern_match_any(&found, &s->undeclared, message, 0)) {
        return (span){"", 0};
    }
    span name = found.groups[1];
    span scope = found.groups[2];
    snprintf(room, size, "%.*s%s%.*s", (int)scope.size, scope.text, scope.size > 0 ? "::" : "",
             (int)name.size, name.text);
    return (span){room, strlen(room)};
}

static bool error_matches(match *found, const rule *r, span message, span name)
{
    if (name.size > 0 && pattern_match_any(NULL, &r->undeclared, name, 0)) {
        *found = (match){{name, name, {"", 0}, {"", 0}}};
        return true;
    }
    return pattern_match_any(found, &r->errors, message, 0);
}

/* The first rule that knows the error at `at`, or NULL. */
static const rule *rule_for_error(match *found, const scanner *s, size_t at, span message,
                                  span name)
{
    span file = location_file(text_before(s, at));
    for (size_t i = 0; i < s->rules->count; i++) {
        const rule *r = &s->rules->items[i];
        if (r->role == ROLE_FAULT && error_matches(found, r, message, name) &&
            holds(&r->files, file) && context_fits(found, s, r, at)) {
            return r;
        }
    }
    return NULL;
}

static bool is_vague_place(const scanner *s, span place)
{
    return place.size > 0 && place.size == strlen(s->vague_place) &&
           memcmp(place.text, s->vague_place, place.size) == 0;
}

static void note_vagueness(scanner *s, const finding *f, span place, span undeclared)
{
    if (f->weight != WEIGHT_GENERAL || undeclared.size > 0) {
        s->vague_end = 0;
    } else if (!f->same_place) {
        snprintf(s->vague_place, sizeof s->vague_place, "%.*s", (int)place.size, place.text);
        s->vague_end = f->offset + SAME_LINE_REACH;
    }
}

static void take_compile_error(scanner *s, size_t at, size_t head_size)
{
    span place = location_line(text_before(s, at));
    bool follows = !judge_wants_role(s->judge, ROLE_DIAGNOSTIC);
    if (follows && !is_vague_place(s, place)) {
        s->vague_end = 0;
        return;
    }
    span file = location_file(text_before(s, at));
    if (file.size == 0 &&
        (++s->unlocated_errors > MOST_UNLOCATED_ERRORS || line_leads_with(s, &s->quotations, at))) {
        return;
    }
    char room[GROUP_LONGEST];
    span message = message_at(s, at + head_size);
    span name = undeclared_name(room, sizeof room, s, message);
    match found;
    const rule *r = rule_for_error(&found, s, at, message, name);
    if (r) {
        finding f = make_finding(s, r, at, &found);
        f.same_place = follows;
        note_vagueness(s, &f, place, name);
        judge_fault(s->judge, &f);
    }
}

/* Only its wording says that this message is an error, so it yields to any that says so itself. */
static void take_unmarked_error(scanner *s, size_t at, span lead)
{
    at -= lead.size;
    if (++s->unmarked_errors > MOST_UNLOCATED_ERRORS || line_leads_with(s, &s->quotations, at) ||
        line_leads_with(s, &s->warnings, at)) {
        return;
    }
    char room[GROUP_LONGEST];
    span message = message_at(s, at);
    span name = undeclared_name(room, sizeof room, s, message);
    match found;
    const rule *r = rule_for_error(&found, s, at, message, name);
    if (r) {
        finding f = make_finding(s, r, at, &found);
        f.weight = f.weight < WEIGHT_WEAK ? WEIGHT_WEAK : f.weight;
        judge_fault(s->judge, &f);
    }
}

static bool is_wanted(const scanner *s, const rule *r, size_t at)
{
    if (r->role >= ROLE_GCC) {
        return facts_want(s->known, r);
    }
    if (r->role == ROLE_FAULT) {
        return s->last_fault != s->view.origin + at && judge_wants_fault(s->judge, r);
    }
    return judge_wants_role(s->judge, r->role) ||
           (r->role == ROLE_DIAGNOSTIC && s->view.origin + at < s->vague_end);
}

/* Margins that look like a compiler's excerpt can make make's own last line seem quoted. */
static void take_signal(scanner *s, const rule *r, size_t at, const match *found)
{
    finding f = make_finding(s, r, at, found);
    if (r->role > ROLE_REPORT || !line_leads_with(s, &s->quotations, at)) {
        judge_signal(s->judge, &f);
    } else if (text_equal(r->name, "build-tool-stopped") && s->view.all.size - at < UNLESS_REACH) {
        judge_last_word(s->judge, &f);
    }
}

static void visit_key(void *context, size_t at, const rule *r, pattern *text)
{
    scanner *s = context;
    match found;
    if (!is_wanted(s, r, at) ||
        !pattern_match(&found, text, view_around(&s->view, at, at, TEXT_REACH), at)) {
        return;
    }
    size_t size = found.groups[0].size;
    if (!context_fits(&found, s, r, at)) {
        return;
    }
    if (r->role >= ROLE_GCC) {
        facts_note(s->known, s->arena, r, &found);
    } else if (r->role == ROLE_DIAGNOSTIC) {
        take_compile_error(s, at, size);
    } else if (r->role == ROLE_UNMARKED) {
        take_unmarked_error(s, at, found.groups[1]);
    } else if (r->role == ROLE_FAULT) {
        take_fault(s, r, at, &found);
    } else {
        take_signal(s, r, at, &found);
    }
}

static pattern_list patterns_of(arena *a, const rule_list *rules, rule_role role)
{
    pattern_list all = {0};
    for (size_t i = 0; i < rules->count; i++) {
        const rule *r = &rules->items[i];
        const pattern_list *own = role == ROLE_UNDECLARED ? &r->errors : &r->before;
        for (size_t j = 0; r->role == role && j < own->count; j++) {
            LIST_ADD(a, &all, own->items[j]);
        }
    }
    return all;
}

void scan_log(judge *j, facts *known, arena *a, const rule_list *rules, window *log)
{
    scanner s = {.arena = a,
                 .rules = rules,
                 .log = log,
                 .judge = j,
                 .known = known,
                 .quotations = patterns_of(a, rules, ROLE_QUOTATION),
                 .warnings = patterns_of(a, rules, ROLE_WARNING),
                 .undeclared = patterns_of(a, rules, ROLE_UNDECLARED),
                 .last_fault = SIZE_MAX};
    const keys *index = keys_index(a, rules);
    while (window_next(log, &s.view)) {
        keys_find(index, &s.view, visit_key, &s);
    }
}
