/* What a sandboxed build sees of the machine. All is seen, but for what belongs to users and to
 * running services; and of that, what a build needs is seen again. docs/security.md has the lists.
 */
#ifndef CUSWEEP_SANDBOX_VIEW_H
#define CUSWEEP_SANDBOX_VIEW_H

#include "sandbox/workspace.h"

/* A mark holds for all below its path, down to the next mark. */
typedef struct {
    const char *path; /* no link is among its folders */
    enum {
        MARK_HIDDEN,
        MARK_SHOWN
    } kind;
    const char *link; /* the text of a shown link, else NULL */
    int rank;         /* of two marks on one path, the higher holds */
} view_mark;

typedef struct {
    view_mark *items;
    size_t count;
} view_marks;

typedef struct machine_view machine_view;

const machine_view *view_of(const workspace *w);

/* The marks that differ from what is around them, each after those above it. */
view_marks view_changes(const machine_view *v);

/* For a path with no link among its folders. */
bool view_hides(const machine_view *v, const char *path);

/* Whether a path exists on the machine, but leads to nothing in the sandbox. */
bool view_lacks(const machine_view *v, const char *path);

/* The rest of a path below /tmp or /var/tmp, which are the build's own folder; else NULL. */
const char *view_temporary(const machine_view *v, const char *path);

/* The paths that are shown only because `build` or `check` mention them. */
text_list view_named(const workspace *w);

struct machine_view {
    arena *a;
    view_marks marks;
    text_list shared; /* prefixes that hold much else beside software, such as ~/.local */
};

#endif
