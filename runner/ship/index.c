/* pip chooses among wheels by their Python and platform alone. So cells that differ in anything
 * else but the host compiler never share an index. */
#include <string.h>

#include "base/file.h"
#include "report/escape.h"
#include "ship/ship.h"

#define MARK "<meta name=\"generator\" content=\"cusweep\">"

typedef struct {
    const run_cell *cell;
    const kept_file *file;
} wheel;

typedef struct {
    wheel *items;
    size_t count;
} wheels;

/* "cuda12.6-torch2.5.1+cu126", by what the cell had. */
static const char *family_of(arena *a, const run_cell *c)
{
    const char *cuda = pairs_get(&c->resolved, "cuda");
    const char *torch = pairs_get(&c->axes, "torch");
    const char *exact = pairs_get(&c->resolved, "torch");
    torch = exact && (!torch || text_equal(torch, "latest")) ? version_cut(a, exact, 2) : torch;
    return text_format(a, "cuda%s%s%s", version_cut(a, cuda ? cuda : "", 2), torch ? "-torch" : "",
                       torch ? torch : "");
}

/* "-std=17". */
static const char *options_of(arena *a, const run_cell *c)
{
    static const char *const known[] = {"gcc", "cuda", "gencode", "torch", "python", NULL};
    buffer text = {0};
    EACH(axis, &c->axes) {
        if (!text_among(axis->name, known)) {
            buffer_print(a, &text, "-%s=%s", axis->name, axis->value);
        }
    }
    return buffer_text(&text);
}

static const char *target_of(const run_cell *c)
{
    return pairs_get(&c->axes, "gencode");
}

/* Whether the one cell's wheel serves every GPU that the other's does. */
static bool covers(const run_cell *one, const run_cell *other)
{
    SCOPED_ARENA(a);
    const text_list own = text_split(a, target_of(one), "+");
    const text_list needed = text_split(a, target_of(other), "+");
    bool all = text_equal(options_of(a, one), options_of(a, other));
    EACH(part, &needed) {
        all &= text_list_has(&own, *part);
    }
    return all;
}

/* Of two wheels with one name, the one of the older gcc loads on more machines. */
static void add_wheel(text_map *indexes, const char *name, wheel fresh)
{
    if (!map_has(indexes, name)) {
        map_set(indexes, name, arena_alloc(indexes->a, 1, sizeof(wheels)));
    }
    wheels *list = map_get(indexes, name);
    EACH(known, list) {
        if (text_equal(path_name(known->file->path), path_name(fresh.file->path))) {
            const char *ours = pairs_get(&fresh.cell->resolved, "gcc");
            const char *theirs = pairs_get(&known->cell->resolved, "gcc");
            *known = ours && (!theirs || version_compare(ours, theirs) < 0) ? fresh : *known;
            return;
        }
    }
    LIST_ADD(indexes->a, list, fresh);
}

/* A family's own index has the wheels that serve all its GPUs. Where its cells differ, each target
 * has an index too. */
static text_map *sort_into_indexes(arena *a, const cell_refs *cells)
{
    text_map *families = map_new(a);
    EACH(c, cells) {
        const char *name = family_of(a, *c);
        if (!map_has(families, name)) {
            map_set(families, name, arena_alloc(a, 1, sizeof(cell_refs)));
        }
        cell_refs *members = map_get(families, name);
        LIST_ADD(a, members, *c);
    }
    text_map *indexes = map_new(a);
    EACH(c, cells) {
        const char *family = family_of(a, *c);
        const cell_refs *members = map_get(families, family);
        bool widest = true;
        bool alike = true;
        EACH(other, members) {
            widest = widest && covers(*c, *other);
            alike = alike && widest && covers(*other, *c);
        }
        EACH(file, &(*c)->result.kept) {
            if (widest && text_ends(file->path, ".whl")) {
                add_wheel(indexes, family, (wheel){*c, file});
            }
            if (!alike && text_ends(file->path, ".whl")) {
                add_wheel(indexes,
                          text_format(a, "%s-%s%s", family, target_of(*c), options_of(a, *c)),
                          (wheel){*c, file});
            }
        }
    }
    return indexes;
}

/* As PEP 503 normalises it. A wheel's name has no hyphen before its version. */
static const char *project_of(arena *a, const wheel *one)
{
    const char *name = path_name(one->file->path);
    const text_list parts =
        text_split(a, text_lower(a, text_slice(a, name, strcspn(name, "-"))), "_.");
    return text_list_join(a, &parts, "-");
}

static bool write_page(const char *folder, const char *links, error *err)
{
    SCOPED_ARENA(a);
    const char *path = path_join(a, folder, "index.html");
    error absent;
    const char *old = file_read(a, NULL, path, &absent);
    if (old && !strstr(old, MARK)) {
        return error_set(err, STATUS_USAGE,
                         "%s is not cusweep's, and would be lost; move it, or choose another --out",
                         path);
    }
    const char *page = text_format(a,
                                   "<!DOCTYPE html>\n<html><head><meta charset=\"utf-8\">" MARK
                                   "<title>Wheels</title></head><body>\n%s</body></html>\n",
                                   links);
    return folder_make(folder, err) && file_write(path, page, strlen(page), err);
}

static bool write_index(const wheels *list, const char *folder, error *err)
{
    SCOPED_ARENA(a);
    text_map *pages = map_new(a);
    EACH(one, list) {
        const char *project = project_of(a, one);
        const char *before = map_get(pages, project);
        map_set(pages, project,
                text_format(a, "%s<a href=\"../../../%s#sha256=%s\">%s</a><br>\n",
                            before ? before : "",
                            escape_url(a, path_join(a, one->cell->id, one->file->path)),
                            one->file->sha256, escape_xml(a, path_name(one->file->path))));
    }
    buffer projects = {0};
    EACH(project, &pages->keys) {
        buffer_print(a, &projects, "<a href=\"%s/\">%s</a><br>\n", escape_url(a, *project),
                     escape_xml(a, *project));
        if (**project &&
            !write_page(path_join(a, folder, *project), map_get(pages, *project), err)) {
            return false;
        }
    }
    return write_page(folder, buffer_text(&projects), err);
}

bool ship_indexes(text_list *made, arena *a, const cell_refs *cells, const char *folder, error *err)
{
    const text_map *indexes = sort_into_indexes(a, cells);
    EACH(name, &indexes->keys) {
        const char *home = text_format(a, "%s/index/%s", folder, text_replace(a, *name, "/", "_"));
        if (!write_index(map_get(indexes, *name), home, err)) {
            return false;
        }
        text_list_add(a, made, home);
    }
    return made->count > 0 ||
           error_set(err, STATUS_NO_ANSWER,
                     "no wheel was kept, so there is no index; write keep: [wheel] under build");
}
