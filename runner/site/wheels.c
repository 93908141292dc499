#include "site/wheels.h"

#include "base/document.h"
#include "base/file.h"

/* Of one matrix. GitHub Pages takes 1 GB. */
#define WHEEL_BYTES (500L * 1024 * 1024)

typedef struct {
    draft *d;
    const char *state, *home;
    json_t *index; /* true for each path below wheels/ */
    long room;
} offer;

static void add_wheel(offer *o, const kept_file *file)
{
    SCOPED_ARENA(a);
    const char *name = text_format(a, "%.16s/%s", file->sha256, path_name(file->path));
    const char *path = path_join(a, o->state, kept_file_place(a, file));
    if (text_ends(name, ".whl") && file->size <= o->room && !json_object_get(o->index, name) &&
        path_exists(path)) {
        draft_copy(o->d, text_format(a, "%swheels/%s", o->home, name), path);
        json_object_set_new(o->index, name, json_true());
        o->room -= file->size;
    }
}

static void add_run(offer *o, store *s, long run)
{
    SCOPED_ARENA(a);
    run_cells cells = {0};
    o->d->failed = o->d->failed || !store_outline_kept(&cells, a, s, run, o->d->err);
    EACH(c, &cells) {
        EACH(file, &c->result.kept) {
            add_wheel(o, file);
        }
    }
}

void wheels_write(draft *d, store *s, const char *state, const timeline *t, long front)
{
    SCOPED_ARENA(a);
    offer o = {d, state, t->home, document_own(a, json_object()), WHEEL_BYTES};
    add_run(&o, s, timeline_latest(t)->number);
    EACH(m, t) {
        if (m->number == front && m != timeline_latest(t)) {
            add_run(&o, s, front);
        }
    }
    EACH(tag, &t->tags) {
        add_run(&o, s, tag->run->number);
    }
    draft_put_script(d, text_format(a, "%swheels.js", t->home), document_dump(a, o.index));
}
