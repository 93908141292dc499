#include "model/run.h"

#define CHECK_NOTE "check.gpu: "

const char *source_kind_name(source_kind kind)
{
    static const char *const names[SOURCE_KINDS] = {"folder", "worktree", "commit"};
    return names[kind];
}

static const char *run_purpose_name(run_purpose purpose)
{
    static const char *const names[RUN_PURPOSES] = {"sweep", "bisect", "pruned"};
    return names[purpose];
}

/* Without this machine's paths. */
static const field revision_fields[] = {
    FIELD(source, url, TEXT),
    FIELD(source, ref, TEXT),
    FIELD_ENUM(source, kind, source_kind_name, SOURCE_KINDS),
    FIELD(source, commit, TEXT),
    FIELD(source, tree, TEXT),
    FIELD(source, subject, TEXT),
    FIELD(source, subdir, TEXT),
    {0},
};

const field source_fields[] = {
    FIELD(source, url, TEXT),
    FIELD(source, ref, TEXT),
    FIELD_ENUM(source, kind, source_kind_name, SOURCE_KINDS),
    FIELD(source, commit, TEXT),
    FIELD(source, tree, TEXT),
    FIELD(source, subject, TEXT),
    FIELD(source, subdir, TEXT),
    FIELD(source, mirrors, TEXT),
    FIELD(source, checkouts, TEXTS),
    FIELD(source, warnings, TEXTS),
    {0},
};

static const field project_fields[] = {
    FIELD(project_identity, home, TEXT),
    FIELD(project_identity, root, TEXT),
    FIELD(project_identity, stem, TEXT),
    FIELD(project_identity, place, TEXT),
    FIELD(project_identity, folder, TEXT),
    FIELD(project_identity, near, TEXT),
    {0},
};

const char *const source_forges[] = {"github.com", "gitlab.com", "codeberg.org", NULL};

static const field guide_fields[] = {
    FIELD(build_guide, source, TEXT),
    FIELD(build_guide, build, TEXT),
    FIELD(build_guide, recipe, TEXT),
    FIELD(build_guide, forced, FLAG),
    FIELD(build_guide, packages, TEXTS),
    FIELD(build_guide, variables, TEXTS),
    {0},
};

static const field part_fields[] = {
    FIELD(run_part, origin, TEXT),
    FIELD(run_part, shard, LONG),
    FIELD(run_part, finished_at, TEXT),
    {0},
};

const field run_fields[] = {
    FIELD_AS("run", run_record, number, LONG),
    FIELD(run_record, name, TEXT),
    FIELD(run_record, branch, TEXT),
    FIELD_STRUCT(run_record, source, RECORD, revision_fields),
    FIELD_STRUCT(run_record, against, OPTIONAL, revision_fields),
    FIELD_STRUCT(run_record, project, OPTIONAL, project_fields),
    FIELD_STRUCT(run_record, guide, OPTIONAL, guide_fields),
    FIELD(run_record, axes, TEXTS),
    FIELD(run_record, tags, TEXTS),
    FIELD_ENUM(run_record, purpose, run_purpose_name, RUN_PURPOSES),
    FIELD_STRUCT(run_record, coverage, OPTIONAL, coverage_fields),
    FIELD(run_record, isolated, FLAG),
    FIELD(run_record, imported, FLAG),
    FIELD(run_record, version, TEXT),
    FIELD(run_record, started_at, TEXT),
    FIELD(run_record, finished_at, TEXT),
    FIELD(run_record, wall_s, DOUBLE),
    FIELD(run_record, outline, TEXT),
    FIELD(run_record, shards, LONG),
    FIELD_AS("cells", run_record, cell_count, LONG),
    FIELD_STRUCTS(run_record, parts, part_fields),
    {0},
};

const field run_build_fields[] = {
    FIELD(run_build, id, LONG),
    FIELD(run_build, run, LONG),
    FIELD(run_build, targets, TEXTS),
    FIELD(run_build, log, TEXT),
    FIELD_STRUCT(run_build, usage, INLINE, usage_fields),
    {0},
};

static const field first_bad_fields[] = {
    FIELD(first_bad, commit, TEXT), FIELD(first_bad, subject, TEXT), {0}};

static const field nearest_fields[] = {
    FIELD(nearest_pass, id, TEXT), FIELD(nearest_pass, text, TEXT), {0}};

static const field earlier_fields[] = {
    FIELD_ENUM(earlier_verdict, verdict, verdict_name, VERDICT_COUNT),
    FIELD_ENUM(earlier_verdict, cause, cause_name, CAUSE_COUNT),
    FIELD(earlier_verdict, run, LONG),
    FIELD(earlier_verdict, commit, TEXT),
    FIELD(earlier_verdict, kernels, TEXT),
    {0},
};

static const field heavier_fields[] = {FIELD(heavier_kernel, name, TEXT),
                                       FIELD(heavier_kernel, target, TEXT),
                                       FIELD(heavier_kernel, text, TEXT),
                                       {0}};

const field run_cell_fields[] = {
    FIELD(run_cell, run, LONG),
    FIELD(run_cell, position, LONG),
    FIELD(run_cell, id, TEXT),
    FIELD(run_cell, axes, PAIRS),
    FIELD_ENUM(run_cell, need, need_name, NEED_COUNT),
    FIELD(run_cell, selected, FLAG),
    FIELD(run_cell, elsewhere, FLAG),
    FIELD_STRUCT(run_cell, result, INLINE, result_fields),
    FIELD(run_cell, resolved, PAIRS),
    FIELD(run_cell, fingerprints, PAIRS),
    FIELD(run_cell, log, TEXT),
    FIELD(run_cell, decided_at, TEXT),
    FIELD(run_cell, reused_from, ID),
    FIELD_AS("build", run_cell, build_id, ID),
    FIELD(run_cell, pack, TEXT),
    FIELD(run_cell, recipe, TEXT),
    FIELD(run_cell, inputs, TEXT),
    FIELD(run_cell, reading, TEXT),
    FIELD(run_cell, git, TEXT),
    FIELD(run_cell, proof, ID),
    FIELD(run_cell, flaky, FLAG),
    FIELD(run_cell, added, FLAG),
    FIELD_STRUCTS(run_cell, heavier, heavier_fields),
    FIELD_STRUCT(run_cell, first_bad, OPTIONAL, first_bad_fields),
    FIELD_STRUCT(run_cell, was, OPTIONAL, earlier_fields),
    FIELD_ENUM(run_cell, last, verdict_name, VERDICT_COUNT),
    FIELD_STRUCT(run_cell, nearest_pass, OPTIONAL, nearest_fields),
    FIELD(run_cell, varies_with, TEXTS),
    {0},
};

const char *source_revision(arena *a, const source *from)
{
    if (from->kind == SOURCE_COMMIT) {
        return text_starts(from->commit, from->ref)
                   ? text_format(a, "commit %.10s", from->commit)
                   : text_format(a, "%s at %.10s", from->ref, from->commit);
    }
    return from->commit ? text_format(a, "working tree on %.10s", from->commit)
                        : text_format(a, "folder content %.10s", from->tree);
}

bool cell_is_required(const run_cell *c)
{
    return verdict_is_required(c->result.verdict, c->need);
}

bool cell_breaks(const run_record *run, const run_cell *c)
{
    if (!run->against.url) {
        return verdict_breaks(c->result.verdict, c->need);
    }
    return c->added ? verdict_breaks(c->result.verdict, c->need)
                    : c->change == CHANGE_REGRESSED && c->need != NEED_NONE;
}

bool cell_is_open(const run_record *run, const run_cell *c)
{
    bool unknown_at_base = run->against.url && !c->added && c->was.verdict == VERDICT_PENDING;
    return cell_is_required(c) && (!verdict_is_decided(c->result.verdict) ||
                                   (unknown_at_base && verdict_is_bad(c->result.verdict)));
}

bool cell_awaits_check(const run_cell *c)
{
    return c->result.verdict == (c->result.stage == STAGE_GPU ? VERDICT_ERROR : VERDICT_PASS);
}

void cell_note_check(run_cell *c, arena *a, const result *check)
{
    result *r = &c->result;
    r->unchecked = check->verdict == VERDICT_PENDING;
    if (!r->unchecked) {
        r->verdict = check->verdict;
        r->cause = check->cause;
        r->stage = STAGE_GPU;
        r->evidence = text_copy(a, check->evidence);
        r->advice = text_copy(a, check->advice);
        r->line = check->line;
    }
    text_list notes = {0};
    EACH(note, &r->notes) {
        if (!text_starts(*note, UNCHECKED_NOTE) && !text_starts(*note, CHECK_NOTE)) {
            text_list_add(a, &notes, *note);
        }
    }
    text_list_add_all(a, &notes, r->unchecked ? UNCHECKED_NOTE : NULL, NULL);
    EACH(note, &check->notes) {
        text_list_add(a, &notes, text_format(a, CHECK_NOTE "%s", *note));
    }
    r->notes = notes;
}

text_list cell_ids(arena *a, const cell_refs *cells)
{
    text_list ids = {0};
    EACH(c, cells) {
        text_list_add(a, &ids, (*c)->id);
    }
    return ids;
}

const char *finding_title(const finding *f)
{
    return cause_title(f->first->result.cause ? f->first->result.cause : CAUSE_UNKNOWN);
}

pairs cell_written_axes(arena *a, const pairs *axes)
{
    pairs written = {0};
    EACH(axis, axes) {
        bool host = text_equal(axis->name, "gcc");
        pairs_add(a, &written, host ? compiler_kind(axis->value) : axis->name,
                  host ? compiler_version(axis->value) : axis->value);
    }
    return written;
}

text_list run_written_axes(arena *a, const run_record *run)
{
    text_list names = {0};
    for (const char *const *kind = compiler_kinds; *kind; kind++) {
        EACH(c, &run->cells) {
            if (text_equal(compiler_kind(pairs_get(&c->axes, "gcc")), *kind)) {
                text_list_add(a, &names, *kind);
                break;
            }
        }
    }
    EACH(axis, &run->axes) {
        text_list_add_all(a, &names, text_equal(*axis, "gcc") ? NULL : *axis, NULL);
    }
    return names;
}
