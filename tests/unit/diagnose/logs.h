/* Runs the engine on a log that is held in memory. */
#ifndef CUSWEEP_TESTS_DIAGNOSE_LOGS_H
#define CUSWEEP_TESTS_DIAGNOSE_LOGS_H

#include "diagnose/diagnose.h"

/* A descriptor that reads these bytes, and is closed with the arena. */
int log_descriptor(arena *a, const char *data, size_t size);

/* With all the rules that are compiled in. */
diagnosis log_diagnose_with(arena *a, const char *text, const diagnose_hints *hints);
diagnosis log_diagnose(arena *a, const char *text);

/* With rules that are already loaded, which is faster for thousands of logs. */
diagnosis log_diagnose_by(arena *a, const rule_list *rules, const char *data, size_t size);

rule_list log_rules(arena *a);

/* Fails, showing the log, unless it gets this cause. */
void assert_cause(const char *text, cause expected);

#endif
