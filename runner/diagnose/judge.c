#include "diagnose/judge.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The versions and targets that a log reveals. */

enum {
    MOST_TARGETS = 64
};

facts facts_from_hints(arena *a, const diagnose_hints *hints)
{
    return (facts){.gcc.value = text_copy(a, hints->gcc),
                   .cuda.value = text_copy(a, hints->cuda),
                   .torch.value = text_copy(a, hints->torch)};
}

static fact *version_for(facts *known, const rule *source)
{
    if (source->role == ROLE_GCC) {
        return &known->gcc;
    }
    return source->role == ROLE_CUDA ? &known->cuda : &known->torch;
}

bool facts_want(facts *known, const rule *source)
{
    if (source->role == ROLE_TARGET) {
        return known->targets.count < MOST_TARGETS;
    }
    const fact *version = version_for(known, source);
    return !version->value || (version->source && source < version->source);
}

static void note_target(facts *known, arena *a, const match *found)
{
    /* Every command line repeats its targets, so nothing is allocated for a known one. */
    char name[32];
    span kind = found->groups[1].size > 0 ? found->groups[1] : (span){"sm", 2};
    snprintf(name, sizeof name, "%.*s_%.*s", (int)kind.size, kind.text, (int)found->groups[2].size,
             found->groups[2].text);
    if (!text_list_has(&known->targets, name)) {
        text_list_add(a, &known->targets, text_copy(a, name));
    }
}

void facts_note(facts *known, arena *a, const rule *source, const match *found)
{
    if (source->role == ROLE_TARGET) {
        note_target(known, a, found);
        return;
    }
    buffer version = {0};
    for (size_t i = 1; i < PATTERN_GROUPS && found->groups[i].size > 0; i++) {
        buffer_print(a, &version, "%s%.*s", i > 1 ? "." : "", (int)found->groups[i].size,
                     found->groups[i].text);
    }
    *version_for(known, source) = (fact){buffer_text(&version), source};
}

static bool is_below(const char *version, const char *bound)
{
    return !bound || (version && version_compare_to(version, bound) < 0);
}

bool facts_allow(const facts *known, const rule *r)
{
    const char *cuda = known->cuda.value;
    return is_below(known->gcc.value, r->gcc_below) && is_below(cuda, r->cuda_below) &&
           (!cuda || is_below(cuda, r->came_with_cuda));
}

/* One place where a rule matched. It is of a fixed size, so that no log makes memory grow. */

enum {
    LEAD_LONGEST = 140 /* leaves more than half of the evidence to the message */
};

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* At most `longest` bytes, of whole characters. */
static span shorten(span text, size_t longest)
{
    if (text.size > longest) {
        text.size = longest;
        while (text.size > 0 && continues_character(text.text[text.size])) {
            text.size--;
        }
    }
    return text;
}

/* The start of a word shortly before `place`, or of a character where there is no such word. */
static const char *lead_start(const char *place)
{
    const char *start = place - LEAD_LONGEST;
    const char *space = memchr(start, ' ', LEAD_LONGEST / 2);
    if (space) {
        return space + 1;
    }
    while (start < place && continues_character(*start)) {
        start++;
    }
    return start;
}

static void quote_line(finding *f, const view *v, size_t at)
{
    const char *place = v->all.text + at;
    span line = view_line(v, at, EVIDENCE_LONGEST + 1, EVIDENCE_LONGEST + 1);
    bool cut_start = line.size > EVIDENCE_LONGEST && place - line.text > LEAD_LONGEST;
    const char *start = cut_start ? lead_start(place) : line.text;
    span rest = {start, (size_t)(line.text + line.size - start)};
    span shown = shorten(rest, EVIDENCE_LONGEST);
    snprintf(f->evidence, sizeof f->evidence, "%s%.*s%s", cut_start ? "..." : "", (int)shown.size,
             shown.text, shown.size < rest.size ? "..." : "");
}

static span up_to(span text, const char *mark, size_t kept)
{
    const char *end = memmem(text.text, text.size, mark, strlen(mark));
    return (span){text.text, end ? (size_t)(end - text.text) + kept : text.size};
}

static span within_message(span text)
{
    static const char *const ends[] = {"\nCall Stack",
                                       "\n-- ",
                                       "\nCMake Error",
                                       "\nCMake Warning",
                                       "\nCMake Deprecation",
                                       "\nCMake Generate",
                                       "\nTraceback",
                                       "\nSee also",
                                       "\n***",
                                       "\ngmake",
                                       "\nmake:",
                                       "\nmake[",
                                       "\nNot searching for unused"};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        text = up_to(text, ends[i], 0);
    }
    return text;
}

bool view_is_in_cmake_message(const view *v, size_t at, const char *head)
{
    /* find_package says a whole paragraph before it comes to the point. */
    span rest = view_around(v, at, 2 * (size_t)EVIDENCE_LONGEST, 0);
    for (;;) {
        size_t skipped = up_to(rest, head, 0).size;
        if (skipped == rest.size) {
            return false;
        }
        rest = (span){rest.text + skipped + 1, rest.size - skipped - 1};
        if (within_message(rest).size == rest.size) {
            return true;
        }
    }
}

/* CMake says where on one line, and why on those below, over which it also breaks a sentence. */
static void quote_body(finding *f, const view *v, size_t at)
{
    size_t size = strlen(f->evidence);
    bool announced = text_ends(f->evidence, ":") || text_ends(f->evidence, "set to NOTFOUND.");
    if (!announced &&
        (text_ends(f->evidence, ".") || !view_is_in_cmake_message(v, at, "CMake Error"))) {
        return;
    }
    span head = view_line(v, at, 0, EVIDENCE_LONGEST);
    span body = shorten(view_around(v, at + head.size, 0, EVIDENCE_LONGEST),
                        size < EVIDENCE_LONGEST ? EVIDENCE_LONGEST - size : 0);
    /* A message has at least one line, whatever that begins with. */
    size_t sure = text_ends(f->evidence, "(message):") && body.size > 0;
    body = announced ? body : up_to(up_to(body, ".\n", 1), ". ", 1);
    body.size = sure + within_message((span){body.text + sure, body.size - sure}).size;
    while (body.size > 0 && body.text[body.size - 1] == '\n') {
        body.size--;
    }
    for (size_t i = 0; i < body.size; i++) {
        f->evidence[size++] = (char)(body.text[i] == '\n' ? ' ' : body.text[i]);
    }
    f->evidence[size] = '\0';
}

void finding_quote(finding *f, const view *v, size_t at, const match *found)
{
    quote_line(f, v, at);
    quote_body(f, v, at);
    for (size_t i = 1; i < PATTERN_GROUPS; i++) {
        span group = shorten(found->groups[i], GROUP_LONGEST);
        for (size_t j = 0; j < group.size; j++) {
            f->groups[i][j] = (char)(group.text[j] == '\n' ? ' ' : group.text[j]);
        }
        f->groups[i][group.size] = '\0';
    }
}

/* Appends `text` with its names filled in. False when one of them is not known. */
static bool fill(arena *a, buffer *out, span text, const finding *f, const facts *known)
{
    const struct {
        const char *name, *value;
    } values[] = {
        {"{1}", f->groups[1]},       {"{2}", f->groups[2]},         {"{3}", f->groups[3]},
        {"{gcc}", known->gcc.value}, {"{cuda}", known->cuda.value}, {"{torch}", known->torch.value},
    };
    bool complete = true;
    for (size_t at = 0; at < text.size;) {
        size_t i = 0;
        while (i < COUNT_OF(values) && !text_starts(text.text + at, values[i].name)) {
            i++;
        }
        if (i == COUNT_OF(values)) {
            buffer_add(a, out, text.text + at++, 1);
            continue;
        }
        bool is_known = values[i].value && *values[i].value;
        buffer_print(a, out, "%s", is_known ? values[i].value : values[i].name);
        complete = complete && is_known;
        at += strlen(values[i].name);
    }
    return complete;
}

const char *finding_text(arena *a, const char *rest, const finding *f, const facts *known)
{
    buffer out = {0};

    for (;;) {
        const char *open = strstr(rest, "[[");
        const char *close = open ? strstr(open, "]]") : NULL;
        fill(a, &out, (span){rest, close ? (size_t)(open - rest) : strlen(rest)}, f, known);
        if (!close) {
            return buffer_text(&out);
        }
        buffer part = {0};
        if (fill(a, &part, (span){open + 2, (size_t)(close - open - 2)}, f, known)) {
            buffer_add(a, &out, buffer_text(&part), part.size);
        }
        rest = close + 2;
    }
}

/* Distances in bytes of cleaned text, because a pasted log may have no lines. */
enum {
    MESSAGE_REACH = 400,  /* from the start of a message to its end */
    PROBE_REACH = 500,    /* from a configure test's name to its errors */
    SURVIVAL_REACH = 800, /* from those errors to the word that the build goes on */
    REPORT_REACH = 8000   /* from the head of a report to its reason */
};

enum {
    /* One finding is kept for each cause and weight. */
    MOST_FINDINGS = CAUSE_COUNT * (WEIGHT_HINT + 1),
    /* After this many failed compilers, the errors of more would cost time and tell nothing new. */
    MOST_CASCADES = 1000
};

struct judge {
    finding findings[MOST_FINDINGS];
    size_t count;
    finding stop;      /* the first sign of a tool giving up */
    finding report;    /* the first whose rule has advice: it quotes its own reason */
    finding last_word; /* such a sign that seemed harmless, while the build has not gone on */
    bool in_cascade;   /* the compiler that is speaking has already failed */
    size_t cascade_start, cascades;
    size_t probe_end, report_end;
};

judge *judge_new(arena *a)
{
    return arena_alloc(a, 1, sizeof(judge));
}

static bool is_firm(rule_weight weight)
{
    return weight <= WEIGHT_GENERAL;
}

static bool in_report(const judge *j, size_t offset)
{
    return offset < j->report_end;
}

/* A configure test that CMake quotes in its own error was not survived. */
static bool in_probe(const judge *j, size_t offset)
{
    return offset < j->probe_end && !in_report(j, offset);
}

/* The ways in which a configure test is meant to fail. */
static bool is_answer_to_probe(cause c)
{
    return c == CAUSE_UNKNOWN || c == CAUSE_MISSING_HEADER || c == CAUSE_LINK_ERROR ||
           c == CAUSE_HOST_COMPILER_TOO_OLD || c == CAUSE_CXX_STANDARD ||
           cause_family_of(c) == FAMILY_SOURCE;
}

static const finding *find_like(const judge *j, cause c, rule_weight weight)
{
    for (size_t i = 0; i < j->count; i++) {
        if (j->findings[i].rule->cause == c && j->findings[i].weight == weight) {
            return &j->findings[i];
        }
    }
    return NULL;
}

static bool is_open_question(const finding *f)
{
    return f->weight == WEIGHT_TENTATIVE && !f->confirmed;
}

bool judge_wants_role(const judge *j, rule_role role)
{
    if (role == ROLE_DIAGNOSTIC || role == ROLE_UNMARKED) {
        return !j->in_cascade && j->cascades < MOST_CASCADES;
    }
    if (role != ROLE_PROGRESS) {
        return true;
    }
    for (size_t i = 0; i < j->count; i++) {
        if (is_open_question(&j->findings[i])) {
            return true;
        }
    }
    return j->last_word.rule;
}

bool judge_wants_fault(const judge *j, const rule *r)
{
    const finding *like = find_like(j, r->cause, r->weight);
    return !like || (is_firm(r->weight) && !j->in_cascade);
}

/* Whether `f` says what the general finding `earlier` was really about. */
static bool explains(const judge *j, const finding *f, const finding *earlier)
{
    if (earlier->weight != WEIGHT_GENERAL || f->weight >= WEIGHT_GENERAL || !j->in_cascade ||
        earlier->offset != j->cascade_start) {
        return false;
    }
    return f->weight == WEIGHT_DECISIVE || f->same_place ||
           (f->line == earlier->line && f->offset - earlier->offset < MESSAGE_REACH);
}

static void forget(judge *j, size_t index)
{
    j->count--;
    memmove(&j->findings[index], &j->findings[index + 1], (j->count - index) * sizeof(finding));
}

static void forget_open_questions(judge *j)
{
    for (size_t i = j->count; i-- > 0;) {
        if (is_open_question(&j->findings[i])) {
            forget(j, i);
        }
    }
}

void judge_fault(judge *j, const finding *f)
{
    if (in_probe(j, f->offset) && is_answer_to_probe(f->rule->cause)) {
        return;
    }
    if (j->in_cascade && f->weight == WEIGHT_GENERAL) {
        return;
    }
    for (size_t i = j->count; i-- > 0;) {
        if (explains(j, f, &j->findings[i])) {
            forget(j, i);
        }
    }
    if (is_firm(f->weight) && !j->in_cascade) {
        j->in_cascade = true;
        j->cascade_start = f->offset;
        j->cascades++;
    }
    if (!find_like(j, f->rule->cause, f->weight)) {
        j->findings[j->count] = *f;
        j->findings[j->count++].confirmed = in_report(j, f->offset);
    }
}

/* A tentative finding that is the last word before a tool stops is why it stopped. */
static void settle_last_word(judge *j, size_t stop)
{
    for (size_t i = j->count; i-- > 0 && !is_firm(j->findings[i].weight);) {
        finding *f = &j->findings[i];
        if (f->weight == WEIGHT_TENTATIVE && f->rule->cause != CAUSE_UNKNOWN &&
            stop - f->offset < MESSAGE_REACH && !find_like(j, f->rule->cause, WEIGHT_FIRM)) {
            f->weight = WEIGHT_FIRM;
            return;
        }
    }
}

static void note_stop(judge *j, const finding *f)
{
    for (size_t i = 0; i < j->count; i++) {
        j->findings[i].confirmed = true;
    }
    if (!j->stop.rule) {
        j->stop = *f;
    }
    j->in_cascade = false;
}

static void forget_test_answers(judge *j, size_t answered)
{
    for (size_t i = j->count; i-- > 0;) {
        const finding *f = &j->findings[i];
        if (!f->confirmed && answered - f->offset < SURVIVAL_REACH &&
            (is_answer_to_probe(f->rule->cause) || f->weight == WEIGHT_TENTATIVE)) {
            forget(j, i);
        }
    }
}

static void forget_unconfirmed(judge *j)
{
    for (size_t i = j->count; i-- > 0;) {
        if (!j->findings[i].confirmed) {
            forget(j, i);
        }
    }
}

static void start_afresh(judge *j)
{
    j->in_cascade = false;
    j->cascades = 0;
    j->probe_end = 0;
    j->report_end = 0;
}

/* A failure that nothing explains, in a build that went on to its end, was an optional step. */
static void forget_unexplained(judge *j)
{
    for (size_t i = j->count; i-- > 0;) {
        if (!is_firm(j->findings[i].weight)) {
            forget(j, i);
        }
    }
    j->stop.rule = j->report.rule = NULL;
}

void judge_last_word(judge *j, const finding *f)
{
    j->last_word = *f;
}

void judge_signal(judge *j, const finding *f)
{
    if (f->rule->role >= ROLE_SURVIVED) {
        j->last_word.rule = NULL;
    }
    switch (f->rule->role) {
    case ROLE_STOP:
        if (in_probe(j, f->offset)) {
            judge_last_word(j, f);
        } else {
            settle_last_word(j, f->offset);
            note_stop(j, f);
        }
        break;
    case ROLE_REPORT:
        note_stop(j, f);
        j->report_end = f->offset + REPORT_REACH;
        if (f->rule->advice && !j->report.rule) {
            j->report = *f;
        }
        break;
    case ROLE_PROBE:
        j->probe_end = f->offset + PROBE_REACH;
        break;
    case ROLE_SURVIVED:
        forget_test_answers(j, f->offset);
        start_afresh(j);
        break;
    case ROLE_PROGRESS:
        forget_open_questions(j);
        break;
    case ROLE_FINISHED:
        forget_unexplained(j);
        /* fall through */
    case ROLE_SUCCESS:
        forget_unconfirmed(j);
        start_afresh(j);
        break;
    default:
        j->in_cascade = false;
    }
}

/* The earliest finding that names a cause and is no lighter than `lightest`. */
static const finding *earliest(const judge *j, rule_weight lightest)
{
    for (size_t i = 0; i < j->count; i++) {
        if (j->findings[i].weight <= lightest && j->findings[i].rule->cause != CAUSE_UNKNOWN) {
            return &j->findings[i];
        }
    }
    return NULL;
}

const finding *judge_cause(const judge *j, bool known_to_have_failed)
{
    const finding *root = earliest(j, WEIGHT_GENERAL);
    root = root ? root : earliest(j, WEIGHT_TENTATIVE);
    root = root ? root : earliest(j, WEIGHT_WEAK);
    if (root) {
        return root;
    }
    const finding *failure =
        j->report.rule ? &j->report : find_like(j, CAUSE_UNKNOWN, WEIGHT_TENTATIVE);
    if (!failure && j->stop.rule) {
        failure = &j->stop;
    }
    if (!failure && j->last_word.rule) {
        failure = &j->last_word;
    }
    root = failure || known_to_have_failed ? earliest(j, WEIGHT_HINT) : NULL;
    return root ? root : failure;
}

static bool is_independent(const finding *f, const finding *root)
{
    cause c = f->rule->cause;
    if (f->offset <= root->offset || f->weight == WEIGHT_HINT || c == CAUSE_UNKNOWN ||
        c == root->rule->cause) {
        return false;
    }
    /* A compiler that does not fit breaks other files too, in ways that have no rule. */
    return f->weight != WEIGHT_GENERAL || cause_family_of(root->rule->cause) != FAMILY_COMPILER;
}

text_list judge_others(const judge *j, arena *a, const finding *root)
{
    text_list ids = {0};
    for (size_t i = 0; i < j->count; i++) {
        if (is_independent(&j->findings[i], root)) {
            text_list_add_once(a, &ids, cause_id(j->findings[i].rule->cause));
        }
    }
    return ids;
}
