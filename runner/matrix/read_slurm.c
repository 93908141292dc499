/* Reads `slurm`. */
#include <stdlib.h>
#include <string.h>

#include "matrix/rules.h"
#include "matrix/slurm.h"
#include "matrix/spelling.h"

enum {
    DEFAULT_JOBS = 100,
    DEFAULT_ATTEMPTS = 3,
    DEFAULT_POLL_S = 10,
    MOST_JOBS = 100000,
    MOST_ATTEMPTS = 100,
    MOST_CORES = 4096,
    MOST_MB = 1 << 26
};

/* The options of sbatch that have a key, and those that would take a task out of cusweep's hands.
 */
static const struct {
    const char *name, *letter, *key;
} reserved[] = {
    {"--partition", "-p", "partition"},
    {"--account", "-A", "account"},
    {"--time", "-t", "time"},
    {"--mem", NULL, "memory"},
    {"--mem-per-cpu", NULL, "memory"},
    {"--mem-per-gpu", NULL, "memory"},
    {"--cpus-per-task", "-c", "cores"},
    {"--array", "-a", NULL},
    {"--chdir", "-D", NULL},
    {"--clusters", "-M", NULL},
    {"--error", "-e", NULL},
    {"--export", NULL, NULL},
    {"--job-name", "-J", NULL},
    {"--nodes", "-N", NULL},
    {"--ntasks", "-n", NULL},
    {"--open-mode", NULL, NULL},
    {"--output", "-o", NULL},
    {"--test-only", NULL, NULL},
    {"--wait", "-W", NULL},
    {"--wrap", NULL, NULL},
};

static bool read_count(long *out, const reader *r, const node *map, const char *key, long most)
{
    const node *n = node_get(map, key);
    if (!n) {
        return true;
    }
    *out = spelling_only(n->text, DIGITS) ? strtol(n->text, NULL, 10) : 0;
    return (*out >= 1 && *out <= most) ||
           mistake(r, n->at, "%s must be a whole number from 1 to %ld", key, most);
}

/* As for Slurm, the units are powers of 1024. */
static bool read_memory(long *out, const reader *r, const node *n)
{
    static const char units[] = "mgt";
    static const char *const endings[] = {"", "b", "ib", NULL};
    if (!n) {
        return true;
    }
    const char *text = spelling_fold(r->a, n->text);
    char *end = NULL;
    double amount = strtod(text, &end);
    bool is_decimal = end == text + strspn(text, DIGITS ".");
    end += strspn(end, " ");
    const char *unit = is_decimal && *end ? strchr(units, *end) : NULL;
    double mb = unit && text_among(end + 1, endings) ? amount * (1 << 10 * (unit - units)) : 0;
    if (mb < 1 || mb > MOST_MB) {
        return mistake(r, n->at, "memory must be from 1M to 64T; write it like 512M or 16G");
    }
    *out = (long)mb;
    return true;
}

static bool read_word(const char **out, const reader *r, const node *map, const char *key)
{
    const node *n = node_get(map, key);
    return !n || (node_text(out, r, n, key) && placeholders_check(r, n, NULL) &&
                  (!strpbrk(n->text, " \t\r\n") ||
                   mistake(r, n->at, "%s must be one word; join several with commas", key)));
}

static bool check_option(const reader *r, const node *n, const char *word)
{
    const char *name = text_slice(r->a, word, strcspn(word, "= "));
    for (size_t i = 0; i < COUNT_OF(reserved); i++) {
        if (text_equal(name, reserved[i].name) ||
            (reserved[i].letter && text_starts(word, reserved[i].letter))) {
            return reserved[i].key
                       ? mistake(r, n->at, "%s has a key of its own; write %s: instead",
                                 reserved[i].name, reserved[i].key)
                       : mistake(r, n->at, "cusweep must control %s; leave it out of args",
                                 reserved[i].name);
        }
    }
    return true;
}

static bool read_options(text_list *out, const reader *r, const node *list)
{
    for (size_t i = 0; i < node_length(list); i++) {
        const node *n = node_item(list, i);
        const char *text = NULL;
        if (!node_text(&text, r, n, "an item of args") || !placeholders_check(r, n, NULL)) {
            return false;
        }
        text_list words = n == list ? text_words(r->a, text) : (text_list){&text, 1};
        for (size_t j = 0; j < words.count; j++) {
            if (!check_option(r, n, words.items[j])) {
                return false;
            }
        }
        text_list_extend(r->a, out, &words);
    }
    return out->count == 0 || out->items[0][0] == '-' ||
           mistake(r, list->at, "args must be options of sbatch, like --qos=short");
}

static bool add_request(matrix_slurm *out, matrix_slurm_request asked, const reader *r,
                        const node *map)
{
    bool fine = read_word(&asked.partition, r, map, "partition") &&
                read_word(&asked.account, r, map, "account") &&
                read_word(&asked.gres, r, map, "gres") &&
                reader_duration(&asked.time_s, r, node_get(map, "time"), "time") &&
                read_memory(&asked.memory_mb, r, node_get(map, "memory")) &&
                read_count(&asked.cores, r, map, "cores", MOST_CORES) &&
                read_options(&asked.args, r, node_get(map, "args"));
    asked.gres = text_equal(asked.gres, "none") ? NULL : asked.gres;
    LIST_ADD(r->a, out, asked);
    return fine;
}

static bool read_gpus(matrix_slurm *out, const reader *r, const node *list)
{
    static const char *const keys[] = {"gres",   "partition", "account", "time",
                                       "memory", "cores",     "args",    NULL};
    const matrix_slurm_request inherited = {
        .partition = out->items[0].partition, .account = out->items[0].account, .gres = "gpu:1"};
    for (size_t i = 0; i < node_length(list); i++) {
        if (!node_check_keys(r, node_item(list, i), "gpu", keys) ||
            !add_request(out, inherited, r, node_item(list, i))) {
            return false;
        }
    }
    return true;
}

static bool read_scratch(const char **out, const reader *r, const node *n)
{
    return !n || (node_text(out, r, n, "scratch") && placeholders_check(r, n, NULL) &&
                  ((strchr("/$", **out) && !strpbrk(*out, "\"`\\()\n")) ||
                   mistake(r, n->at,
                           "scratch must be an absolute path, in which only variables are "
                           "expanded; write one like /scratch/$USER")));
}

bool slurm_read(const struct matrix_slurm **out, const reader *r, const node *n)
{
    static const char *const keys[] = {"partition", "account",  "time", "memory",  "cores", "args",
                                       "jobs",      "attempts", "poll", "scratch", "gpu",   NULL};
    matrix_slurm *read = arena_alloc(r->a, 1, sizeof *read);
    *read = (matrix_slurm){
        .jobs = DEFAULT_JOBS, .attempts = DEFAULT_ATTEMPTS, .poll_s = DEFAULT_POLL_S};
    *out = read;
    return node_check_keys(r, n, "slurm", keys) &&
           add_request(read, (matrix_slurm_request){0}, r, n) &&
           read_count(&read->jobs, r, n, "jobs", MOST_JOBS) &&
           read_count(&read->attempts, r, n, "attempts", MOST_ATTEMPTS) &&
           reader_duration(&read->poll_s, r, node_get(n, "poll"), "poll") &&
           read_scratch(&read->scratch, r, node_get(n, "scratch")) &&
           read_gpus(read, r, node_get(n, "gpu"));
}
