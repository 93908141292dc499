/* Weighs findings in the order of the log: which were survived, which only follow from an earlier
 * one, and which is the cause. */
#ifndef CUSWEEP_DIAGNOSE_JUDGE_H
#define CUSWEEP_DIAGNOSE_JUDGE_H

#include "diagnose/diagnose.h"
#include "diagnose/window.h"

typedef struct judge judge;

judge *judge_new(arena *a);

/* False when a match of this role can change nothing here, such as an error within a cascade. */
bool judge_wants_role(const judge *j, rule_role role);

/* False when one more finding of this rule can change nothing. */
bool judge_wants_fault(const judge *j, const rule *r);

enum {
    EVIDENCE_LONGEST = 320,
    GROUP_LONGEST = 100
};

typedef struct {
    const rule *rule; /* NULL: no finding */
    rule_weight weight;
    bool confirmed;  /* a tool gave up over it */
    bool same_place; /* an error about the same line of source as its compiler's first */
    size_t offset;   /* in the cleaned text */
    long line;
    char evidence[EVIDENCE_LONGEST + sizeof "......"];
    char groups[PATTERN_GROUPS][GROUP_LONGEST + 1];
} finding;

void judge_fault(judge *j, const finding *f);

/* Takes a finding whose rule has one of the roles from ROLE_STOP to ROLE_FINISHED. */
void judge_signal(judge *j, const finding *f);

/* A tool's giving up that seemed to be quoted, or part of a configure test. It shows a failure
 * unless the build goes on. */
void judge_last_word(judge *j, const finding *f);

/* The finding that explains the log, else the first sign that it failed, else NULL. */
const finding *judge_cause(const judge *j, bool known_to_have_failed);

/* The ids of the independent faults after `root`. */
text_list judge_others(const judge *j, arena *a, const finding *root);

typedef struct {
    const char *value;  /* or NULL */
    const rule *source; /* NULL for a hint, which nothing in the log overrides */
} fact;

typedef struct {
    fact gcc, cuda, torch;
    text_list targets;
} facts;

facts facts_from_hints(arena *a, const diagnose_hints *hints);

/* Whether a match of this rule could add anything: an earlier rule is the better witness. */
bool facts_want(facts *known, const rule *source);

/* A version is the match's groups, joined by dots. */
void facts_note(facts *known, arena *a, const rule *source, const match *found);

/* Whether the rule's conditions on the versions of gcc and CUDA hold. */
bool facts_allow(const facts *known, const rule *r);

/* Whether the place is in a message of CMake's that begins with `head`. */
bool view_is_in_cmake_message(const view *v, size_t at, const char *head);

/* Keeps the match's groups, and the line at `at` or as much of it as is readable. */
void finding_quote(finding *f, const view *v, size_t at, const match *found);

/* The rule's advice with {1} to {3}, {gcc}, {cuda} and {torch} filled in. A part in [[ ]] is left
 * out when it needs one that is not known. */
const char *finding_text(arena *a, const char *rest, const finding *f, const facts *known);

#endif
