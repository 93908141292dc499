/* The toolkit folder, where it is made in a container; see workspace_make_kit for the usual case.
 */
#ifndef CUSWEEP_BUILD_KIT_H
#define CUSWEEP_BUILD_KIT_H

#include "build/workspace.h"

/* `self` and `ccache` are the words that start those programs there. `ccache` may be empty. */
bool kit_make_in_image(const workspace *w, const text_list *self, const text_list *ccache,
                       error *err);

#endif
