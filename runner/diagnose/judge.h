/* Weighs findings in the order of the log: which were survived, which only follow from an earlier
 * one, and which is the cause. */
#ifndef CUSWEEP_DIAGNOSE_JUDGE_H
#define CUSWEEP_DIAGNOSE_JUDGE_H

#include "diagnose/finding.h"

typedef struct judge judge;

judge *judge_new(arena *a);

/* False when a match of this role can change nothing here, such as an error within a cascade. */
bool judge_wants_role(const judge *j, rule_role role);

/* False when one more finding of this rule can change nothing. */
bool judge_wants_fault(const judge *j, const rule *r);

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

#endif
