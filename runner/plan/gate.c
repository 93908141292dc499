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

static verdict verdict_of(const json_t *row)
{
    return verdict_parse(document_text(row, "verdict"));
}

static bool is_decided(const json_t *row)
{
    return verdict_of(row) != VERDICT_PENDING && verdict_of(row) != VERDICT_ERROR;
}

static bool ran_on_gpu(const json_t *row)
{
    return text_equal(document_text(row, "stage"), "gpu");
}

/* Another machine's evidence names toolchains that this one need not have. */
static const char *tool_differs(arena *a, const json_t *row, const char *kind,
                                const toolchain *here)
{
    const char *print = document_text(json_object_get(row, "fingerprints"), kind);
    const char *version = document_text(json_object_get(row, "resolved"), kind);
    bool abroad = document_flag(row, "imported");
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
static const char *differs(arena *a, const json_t *row, const demand *wanted)
{
    if (document_number(row, "proof") < PROOF_VERSION) {
        return "cusweep's proof has changed";
    }
    if (!text_equal(document_text(row, "recipe"), wanted->recipe)) {
        return "its build or check keys changed";
    }
    const toolset *tools = wanted->tools;
    const char *why = tool_differs(a, row, "gcc", &tools->gcc);
    why = why ? why : tool_differs(a, row, "cuda", &tools->cuda);
    why = why ? why : tool_differs(a, row, "torch", &tools->torch);
    why = why ? why : tool_differs(a, row, "packages", &tools->packages);
    return why ? why : wanted->change(wanted->context, row);
}

/* Imported cells, and builds with a network or not watched, have no digest of their inputs. A
 * failure of theirs may have a reason that --isolate never met, so only their passes can be
 * overruled. */
static bool has_same_inputs(const json_t *row, const json_t *isolated)
{
    const char *inputs = document_text(row, "inputs");
    if (inputs && document_text(isolated, "inputs")) {
        return text_equal(inputs, document_text(isolated, "inputs"));
    }
    return verdict_of(row) == VERDICT_PASS &&
           document_number(row, "proof") == document_number(isolated, "proof") &&
           text_equal(document_text(row, "recipe"), document_text(isolated, "recipe")) &&
           json_equal(json_object_get(row, "fingerprints"),
                      json_object_get(isolated, "fingerprints"));
}

/* The latest verdict of --isolate on the inputs of a row that had no --isolate; NULL without one.
 */
static const json_t *reference_of(const json_t *rows, const json_t *row)
{
    for (size_t i = 0; !document_flag(row, "isolated") && i < json_array_size(rows); i++) {
        const json_t *other = json_array_get(rows, i);
        if (document_flag(other, "isolated") && is_decided(other) && has_same_inputs(row, other)) {
            return other;
        }
    }
    return NULL;
}

/* --isolate wins a disagreement, but not about a stage that it did not reach. */
static bool is_overruled(const json_t *rows, const json_t *row)
{
    const json_t *other = reference_of(rows, row);
    return other && verdict_of(other) != verdict_of(row) &&
           !(ran_on_gpu(row) && verdict_of(other) == VERDICT_PASS && !ran_on_gpu(other));
}

static ruling rule_row(arena *a, const json_t *row, const demand *wanted)
{
    static const block by_verdict[VERDICT_COUNT] = {[VERDICT_FAIL] = BLOCK_FAIL,
                                                    [VERDICT_UNPROVEN] = BLOCK_UNPROVEN,
                                                    [VERDICT_UNSUPPORTED] = BLOCK_UNSUPPORTED,
                                                    [VERDICT_ERROR] = BLOCK_ERROR};
    double run = document_number(row, "run");
    if (verdict_of(row) != VERDICT_PASS) {
        return (ruling){by_verdict[verdict_of(row)],
                        text_format(a, "%s in run %.0f", document_text(row, "cause"), run), row};
    }
    if (wanted->on_gpu && !ran_on_gpu(row)) {
        return (ruling){BLOCK_STAGE,
                        text_format(a, "it passed in run %.0f, but check.gpu did not run", run),
                        row};
    }
    return (ruling){BLOCK_NONE, text_format(a, "it passed in run %.0f", run), row};
}

/* Without a verdict that counts, the latest attempt says why. */
static ruling excuse(arena *a, const json_t *rows, const demand *wanted)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *why = is_decided(row) ? differs(a, row, wanted) : NULL;
        if (why) {
            return (ruling){BLOCK_STALE,
                            text_format(a, "since run %.0f %s", document_number(row, "run"), why),
                            row};
        }
        if (verdict_of(row) == VERDICT_ERROR) {
            return rule_row(a, row, wanted);
        }
    }
    return (ruling){BLOCK_MISSING, "no run has decided it at this source", NULL};
}

ruling gate_rule(arena *a, const json_t *rows, const demand *wanted)
{
    /* The latest verdict stands. A pass that falls short may rest on an earlier one that does not,
     * but never on one from before a failure. */
    ruling latest = {.row = NULL};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (!is_decided(row) || differs(a, row, wanted) || is_overruled(rows, row)) {
            continue;
        }
        /* Only --isolate can settle a failure that --isolate shares. */
        const json_t *other = verdict_of(row) == VERDICT_PASS ? NULL : reference_of(rows, row);
        ruling this =
            rule_row(a, other && verdict_of(other) == verdict_of(row) ? other : row, wanted);
        latest = latest.row && this.why != BLOCK_NONE ? latest : this;
        if (this.why != BLOCK_STAGE) {
            break;
        }
    }
    return latest.row ? latest : excuse(a, rows, wanted);
}

verdict gate_verdict(const json_t *rows, const char *name)
{
    verdict found = VERDICT_PENDING;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (text_equal(document_text(row, "name"), name) && !is_overruled(rows, row)) {
            if (is_decided(row)) {
                return verdict_of(row);
            }
            found = VERDICT_ERROR;
        }
    }
    return found;
}
