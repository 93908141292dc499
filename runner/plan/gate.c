#include "plan/gate.h"

static const struct {
    const char *name;
    status code;
} blocks[BLOCK_COUNT] = {
    [BLOCK_NONE] = {"pass", STATUS_OK},
    [BLOCK_FAIL] = {"fail", STATUS_FAILED},
    [BLOCK_UNPROVEN] = {"unproven", STATUS_FAILED},
    [BLOCK_UNSUPPORTED] = {"unsupported", STATUS_FAILED},
    [BLOCK_ERROR] = {"error", STATUS_NO_ANSWER},
    [BLOCK_MISSING] = {"missing", STATUS_NO_ANSWER},
    [BLOCK_STALE] = {"stale", STATUS_NO_ANSWER},
    [BLOCK_STAGE] = {"stage", STATUS_NO_ANSWER},
    [BLOCK_GONE] = {"gone", STATUS_NO_ANSWER},
    [BLOCK_EARLIER] = {"earlier", STATUS_NO_ANSWER},
};

const char *block_name(block why)
{
    return blocks[why].name;
}

status block_status(block why)
{
    return blocks[why].code;
}

static verdict verdict_of(const stored_verdict *row)
{
    return row->cell.result.verdict;
}

static bool ran_on_gpu(const stored_verdict *row)
{
    return row->cell.result.stage == STAGE_GPU;
}

/* Another machine's evidence names toolchains that this one need not have. */
static const char *tool_differs(arena *a, const stored_verdict *row, const char *kind,
                                const toolchain *here)
{
    const char *print = pairs_get(&row->cell.fingerprints, kind);
    const char *version = pairs_get(&row->cell.resolved, kind);
    bool abroad = row->imported;
    if (text_equal(print, here->fingerprint) ||
        (abroad && (!here->fingerprint || !version || text_equal(version, here->version)))) {
        return NULL;
    }
    if (!here->fingerprint) {
        return text_format(a, "its %s is not on this machine now", kind);
    }
    return !version ? text_format(a, "its %s changed", kind)
           : text_equal(version, here->version)
               ? text_format(a, "the files of its %s %s changed", kind, version)
               : text_format(a, "it had %s %s, and now has %s", kind, version, here->version);
}

/* Why the row is about something else; NULL when it is not. */
static const char *differs(arena *a, const stored_verdict *row, const demand *wanted)
{
    if (row->cell.proof < PROOF_VERSION) {
        return "cusweep's proof has changed";
    }
    if (!text_equal(row->cell.recipe, wanted->recipe)) {
        return "its build or check keys changed";
    }
    const toolset *tools = wanted->tools;
    const char *why = tool_differs(a, row, compiler_kind(row->cell.id), &tools->gcc);
    why = why ? why : tool_differs(a, row, "cuda", &tools->cuda);
    why = why ? why : tool_differs(a, row, "torch", &tools->torch);
    why = why ? why : tool_differs(a, row, "packages", &tools->packages);
    return why ? why : wanted->change(wanted->context, &row->cell);
}

/* Imported cells, and builds with a network or not watched, have no digest of their inputs. A
 * failure of theirs may have a reason that --isolate never met, so only their passes can be
 * overruled. */
static bool has_same_inputs(const stored_verdict *row, const stored_verdict *isolated)
{
    const char *inputs = row->cell.inputs;
    if (inputs && isolated->cell.inputs) {
        return text_equal(inputs, isolated->cell.inputs);
    }
    return verdict_of(row) == VERDICT_PASS && row->cell.proof == isolated->cell.proof &&
           text_equal(row->cell.recipe, isolated->cell.recipe) &&
           pairs_equal(&row->cell.fingerprints, &isolated->cell.fingerprints);
}

/* The latest verdict of --isolate on the inputs of a row that had no --isolate; NULL without one.
 */
static const stored_verdict *reference_of(const stored_verdicts *rows, const stored_verdict *row)
{
    for (size_t i = 0; !row->isolated && i < rows->count; i++) {
        const stored_verdict *other = &rows->items[i];
        if (other->isolated && verdict_is_decided(verdict_of(other)) &&
            has_same_inputs(row, other)) {
            return other;
        }
    }
    return NULL;
}

/* --isolate wins a disagreement, but not about a stage that it did not reach. */
static bool is_overruled(const stored_verdicts *rows, const stored_verdict *row)
{
    const stored_verdict *other = reference_of(rows, row);
    return other && verdict_of(other) != verdict_of(row) &&
           !(ran_on_gpu(row) && verdict_of(other) == VERDICT_PASS && !ran_on_gpu(other));
}

static ruling rule_row(arena *a, const stored_verdict *row, const demand *wanted)
{
    static const block by_verdict[VERDICT_COUNT] = {[VERDICT_FAIL] = BLOCK_FAIL,
                                                    [VERDICT_UNPROVEN] = BLOCK_UNPROVEN,
                                                    [VERDICT_UNSUPPORTED] = BLOCK_UNSUPPORTED,
                                                    [VERDICT_ERROR] = BLOCK_ERROR};
    long run = row->cell.run;
    if (verdict_of(row) != VERDICT_PASS) {
        return (ruling){by_verdict[verdict_of(row)],
                        text_format(a, "%s in run %ld", cause_id(row->cell.result.cause), run),
                        row};
    }
    if (wanted->on_gpu && !ran_on_gpu(row)) {
        return (ruling){BLOCK_STAGE,
                        text_format(a, "it passed in run %ld, but check.gpu did not run", run),
                        row};
    }
    return (ruling){BLOCK_NONE, text_format(a, "it passed in run %ld", run), row};
}

/* Without a verdict that counts, the latest attempt says why. */
static ruling excuse(arena *a, const stored_verdicts *rows, const demand *wanted)
{
    for (size_t i = 0; i < rows->count; i++) {
        const stored_verdict *row = &rows->items[i];
        const char *why = verdict_is_decided(verdict_of(row)) ? differs(a, row, wanted) : NULL;
        if (why) {
            return (ruling){BLOCK_STALE, text_format(a, "since run %ld %s", row->cell.run, why),
                            row};
        }
        if (verdict_of(row) == VERDICT_ERROR) {
            return rule_row(a, row, wanted);
        }
    }
    return (ruling){BLOCK_MISSING, "no run has decided it at this source", NULL};
}

ruling gate_rule(arena *a, const stored_verdicts *rows, const demand *wanted)
{
    /* The latest verdict stands. A pass that falls short may rest on an earlier one that does not,
     * but never on one from before a failure. */
    ruling latest = {.row = NULL};
    for (size_t i = 0; i < rows->count; i++) {
        const stored_verdict *row = &rows->items[i];
        if (!verdict_is_decided(verdict_of(row)) || differs(a, row, wanted) ||
            is_overruled(rows, row)) {
            continue;
        }
        /* Only --isolate can settle a failure that --isolate shares. */
        const stored_verdict *other =
            verdict_of(row) == VERDICT_PASS ? NULL : reference_of(rows, row);
        ruling this =
            rule_row(a, other && verdict_of(other) == verdict_of(row) ? other : row, wanted);
        latest = latest.row && this.why != BLOCK_NONE ? latest : this;
        if (this.why != BLOCK_STAGE) {
            break;
        }
    }
    return latest.row ? latest : excuse(a, rows, wanted);
}

verdict gate_verdict(const stored_verdicts *rows, const char *name)
{
    verdict found = VERDICT_PENDING;
    for (size_t i = 0; i < rows->count; i++) {
        const stored_verdict *row = &rows->items[i];
        if (text_equal(row->name, name) && !is_overruled(rows, row)) {
            if (verdict_is_decided(verdict_of(row))) {
                return verdict_of(row);
            }
            found = VERDICT_ERROR;
        }
    }
    return found;
}
