#include "report/sheet.h"

#include "base/version.h"

static void add(arena *a, pairs *sheet, const char *name, const char *value)
{
    pairs_add(a, sheet, name, value ? value : "");
}

static void add_flag(arena *a, pairs *sheet, const char *name, bool value)
{
    add(a, sheet, name, value ? "true" : "false");
}

static void add_number(arena *a, pairs *sheet, const char *name, long value)
{
    add(a, sheet, name, value ? text_format(a, "%ld", value) : NULL);
}

pairs sheet_of_run(arena *a, const run_record *run)
{
    pairs s = {0};
    add(a, &s, "name", run->name);
    add_number(a, &s, "run", run->number);
    add(a, &s, "started_at", run->started_at);
    add(a, &s, "url", run->source.url);
    add(a, &s, "ref", run->source.ref);
    add(a, &s, "kind", source_kind_name(run->source.kind));
    add(a, &s, "commit", run->source.commit);
    add(a, &s, "tree", run->source.tree);
    add(a, &s, "tags", text_list_join(a, &run->tags, " "));
    add_flag(a, &s, "isolated", run->isolated);
    add(a, &s, "cusweep_version", run->version);
    return s;
}

static const char *higher(const char *known, const char *version)
{
    return version && (!known || version_compare(version, known) > 0) ? version : known;
}

static void add_files(arena *a, pairs *s, const result *r)
{
    text_list paths = {0};
    text_list digests = {0};
    proven_file most = {0};
    EACH(file, &r->files) {
        text_list_add(a, &paths, file->path ? file->path : "");
        text_list_add(a, &digests, file->sha256 ? file->sha256 : "");
        most.glibc = higher(most.glibc, file->glibc);
        most.glibcxx = higher(most.glibcxx, file->glibcxx);
        most.cxxabi = higher(most.cxxabi, file->cxxabi);
    }
    add(a, s, "artifacts", text_list_join(a, paths.count > 0 ? &paths : &r->artifacts, "|"));
    add(a, s, "sha256", text_list_join(a, &digests, "|"));
    add(a, s, "glibc", most.glibc);
    add(a, s, "glibcxx", most.glibcxx);
    add(a, s, "cxxabi", most.cxxabi);
}

static void add_tools(arena *a, pairs *s, const pairs *values, const char *tools,
                      const char *ending)
{
    const text_list names = text_split(a, tools, " ");
    EACH(name, &names) {
        add(a, s, text_format(a, "%s_%s", *name, ending), pairs_get(values, *name));
    }
}

pairs sheet_of_cell(arena *a, const run_record *run, const run_cell *c)
{
    pairs s = {0};
    add(a, &s, "id", c->id);
    for (size_t i = 0; i < run->axes.count; i++) {
        const char *axis = run->axes.items[i];
        /* A user's axis may be called `stage` or `name`. */
        bool ours = i < FIXED_AXES || text_equal(axis, "torch");
        add(a, &s, ours ? axis : text_format(a, "matrix.%s", axis), pairs_get(&c->axes, axis));
    }
    const result *r = &c->result;
    add(a, &s, "verdict", verdict_name(r->verdict));
    add(a, &s, "cause", cause_name(r->cause));
    add(a, &s, "basis", basis_name(r->basis));
    add(a, &s, "stage", stage_name(r->stage));
    add_flag(a, &s, "selected", c->selected);
    add_flag(a, &s, "required", cell_is_required(c));
    add_flag(a, &s, "flaky", c->flaky);
    add_number(a, &s, "reused_from", c->reused_from);
    add(a, &s, "decided_at", c->decided_at);
    add(a, &s, "evidence", r->evidence);
    add(a, &s, "advice", r->advice);
    add(a, &s, "log", c->log);
    add_number(a, &s, "line", r->line);
    add(a, &s, "first_bad", c->first_bad.commit);
    add_tools(a, &s, &c->resolved, "gcc cuda torch python", "version");
    add_tools(a, &s, &c->fingerprints, "gcc cuda torch packages", "fingerprint");
    add_files(a, &s, r);
    return s;
}
