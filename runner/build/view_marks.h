/* How the marks of a view are made. Private to view*.c. */
#ifndef CUSWEEP_BUILD_VIEW_MARKS_H
#define CUSWEEP_BUILD_VIEW_MARKS_H

#include "build/view.h"

enum {
    RANK_SOURCE,   /* hidden: the original of a local source */
    RANK_NEEDED,   /* shown: what builds are likely to need */
    RANK_PRIVATE,  /* hidden: homes, /run */
    RANK_KEYS,     /* hidden: credentials and sockets */
    RANK_ASKED,    /* shown: `build.show` */
    RANK_STATE,    /* hidden */
    RANK_TEMPORARY /* hidden, and replaced: /tmp and /var/tmp */
};

struct machine_view {
    arena *a;
    view_marks marks;
    text_list shared; /* prefixes that hold much else beside software, such as ~/.local */
};

/* Both do nothing for NULL and for what does not exist. To show a path shows each link on its way.
 */
void view_hide(machine_view *v, const char *path, int rank);
void view_show(machine_view *v, const char *path, int rank);

/* The mark that holds for a path, or NULL. */
const view_mark *view_mark_of(const machine_view *v, const char *path);

/* Whether a hidden mark is on the path or below it. */
bool view_holds_hidden(const machine_view *v, const char *path);

/* Shows the toolchains, cusweep itself, the mirrors, and what the build's variables lead to. */
void view_show_needs(machine_view *v, const workspace *w);

/* Shows a program, or a folder of programs, together with the installation that it is part of. */
void view_show_program(machine_view *v, const char *path);

#endif
