/* Applies the rules to a log, and hands what they find to the judge and the facts. */
#ifndef CUSWEEP_DIAGNOSE_SCAN_H
#define CUSWEEP_DIAGNOSE_SCAN_H

#include "diagnose/judge.h"

void scan_log(judge *j, facts *known, arena *a, const rule_list *rules, window *log);

enum {
    KEY_SHORTEST = 4 /* a pattern with a shorter key is never found */
};

#endif
