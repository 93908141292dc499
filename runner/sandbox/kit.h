/* The toolkit folder that a build sees: NVIDIA's layout, whatever the real one is, with cusweep in
 * the place of every compiler. */
#ifndef CUSWEEP_SANDBOX_KIT_H
#define CUSWEEP_SANDBOX_KIT_H

#include "sandbox/workspace.h"

/* The toolkit folder, where it is made in a container; see workspace_make_kit for the usual case.
 */

/* `self` are the words that start cusweep there. */
bool kit_make_in_image(const workspace *w, const text_list *self, error *err);

#endif
