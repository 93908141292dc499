#include "report/words.h"

#include <string.h>

#include "report/report.h"

enum {
    MOST_FLAKY = 8
};

const char *words_title(arena *a, const run_record *run)
{
    return text_format(a, "%s: run %ld, %s%s", run->name, run->number,
                       source_revision(a, &run->source), run->finished_at ? "" : " (not finished)");
}

const char *words_mark(const run_cell *c)
{
    /* What needs attention is in capitals, so that it stands out without colour too. */
    static const char *const marks[VERDICT_COUNT] = {
        [VERDICT_PENDING] = "?",     [VERDICT_PASS] = "pass",         [VERDICT_FAIL] = "FAIL",
        [VERDICT_UNSUPPORTED] = "-", [VERDICT_UNPROVEN] = "UNPROVEN", [VERDICT_ERROR] = "ERROR"};
    return c ? marks[c->result.verdict] : "";
}

text_list words_news(arena *a, const run_record *run)
{
    text_list lines = {0};
    text_list flaky = {0};
    size_t count = 0;
    EACH(c, &run->cells) {
        if (c->selected && c->flaky && count++ < MOST_FLAKY) {
            text_list_add(a, &flaky, c->id);
        }
    }
    if (count > 0) {
        text_list_add(a, &lines,
                      text_format(a, "Flaky, with different verdicts on the same inputs: %s%s",
                                  text_list_join(a, &flaky, ", "),
                                  count > MOST_FLAKY
                                      ? text_format(a, " and %zu more", count - MOST_FLAKY)
                                      : ""));
    }
    if (run->changes.old) {
        text_list_add(
            a, &lines,
            text_format(a, "Since run %ld: %s", run->changes.old->number, run->changes.text));
    }
    return lines;
}

const char *words_first_bad(arena *a, const finding *f)
{
    EACH(c, &f->cells) {
        const first_bad *guilty = &(*c)->first_bad;
        if (guilty->commit) {
            return text_format(a, "%.10s %s", guilty->commit,
                               guilty->subject ? guilty->subject : "");
        }
    }
    return NULL;
}

const verdict report_verdicts[VERDICT_COUNT] = {VERDICT_PASS,        VERDICT_FAIL,
                                                VERDICT_UNPROVEN,    VERDICT_ERROR,
                                                VERDICT_UNSUPPORTED, VERDICT_PENDING};

const char *words_log_command(arena *a, const run_record *run, const run_cell *c)
{
    return text_format(a, "cusweep log %s --run %ld", c->id, run->number);
}

const char *report_counts(arena *a, const run_record *run)
{
    text_list parts = {0};
    for (size_t i = 0; i < VERDICT_COUNT; i++) {
        size_t count = run->summary.counts[report_verdicts[i]];
        if (count > 0) {
            text_list_add(a, &parts,
                          text_format(a, "%zu %s", count, verdict_name(report_verdicts[i])));
        }
    }
    return text_list_join(a, &parts, ", ");
}

static const char *shares(arena *a, const usage *own)
{
    const struct {
        double spent;
        const char *name;
    } steps[] = {{own->configure_s, "configuring"},
                 {own->build_s, "building"},
                 {own->load_s, "load checks"}};
    double rest = own->wall_s;
    text_list parts = {0};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        rest -= steps[i].spent;
        if (steps[i].spent > 0) {
            text_list_add(
                a, &parts,
                text_format(a, "%s %.0f%%", steps[i].name, 100 * steps[i].spent / own->wall_s));
        }
    }
    text_list_add(
        a, &parts,
        text_format(a, "checkout and proof %.0f%%", rest > 0 ? 100 * rest / own->wall_s : 0));
    return text_list_join(a, &parts, ", ");
}

static text_list savings(arena *a, const effort *spent)
{
    text_list parts = {0};
    if (spent->reused > 0) {
        text_list_add(a, &parts,
                      text_format(a, "%s reused, from builds that took %s of CPU",
                                  text_amount(a, (size_t)spent->reused, "cell"),
                                  text_duration(a, spent->reused_cpu_s)));
    }
    if (spent->grouped > 0) {
        text_list_add(a, &parts,
                      text_format(a, "%s decided by %s",
                                  text_amount(a, (size_t)spent->grouped, "cell"),
                                  text_amount(a, (size_t)spent->groups, "grouped build")));
    }
    if (spent->probed > 0) {
        text_list_add(
            a, &parts,
            text_format(a, "%s without a build", text_amount(a, (size_t)spent->probed, "refusal")));
    }
    long hits = spent->own.cache_hits;
    if (hits > 0) {
        text_list_add(a, &parts,
                      text_format(a, "%ld of %ld compiles from the cache", hits,
                                  hits + spent->own.cache_misses));
    }
    return parts;
}

const char *report_effort(arena *a, const run_record *run)
{
    const effort *spent = &run->effort;
    buffer text = {0};
    buffer_print(a, &text, "Time: %s, %s", text_duration(a, run->wall_s),
                 text_amount(a, (size_t)spent->builds, "build"));
    if (spent->own.wall_s > 0) {
        buffer_print(a, &text, ", %s of CPU (%s)", text_duration(a, spent->own.cpu_s),
                     shares(a, &spent->own));
    }
    text_list saved = savings(a, spent);
    buffer_print(a, &text, "%s%s", saved.count > 0 ? "\nSaved: " : "",
                 text_list_join(a, &saved, "; "));
    return text.data;
}
#define FORMATS(ROW) ROW(table) ROW(json) ROW(csv) ROW(markdown) ROW(junit)
#define FORMAT_NAME(name) #name,
#define FORMAT_PRINTER(name) report_##name,

const char *const report_formats[] = {FORMATS(FORMAT_NAME) NULL};

void report_print(FILE *to, const run_record *run, const char *format)
{
    static void (*const printers[])(FILE *, const run_record *) = {FORMATS(FORMAT_PRINTER)};
    size_t chosen = COUNT_OF(printers) - 1;
    while (chosen > 0 && !text_equal(report_formats[chosen], format)) {
        chosen--;
    }
    printers[chosen](to, run);
}
