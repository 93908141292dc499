/* Which files and folders of a site cusweep wrote. The user's own may lie anywhere among them.
 *
 * A manifest is an object with a list for each name. At the top of the site, where the names are
 * ones that anybody might use, that has the digests that the file may have; elsewhere it is empty.
 */
#ifndef CUSWEEP_SITE_MANIFEST_H
#define CUSWEEP_SITE_MANIFEST_H

#include <jansson.h>
#include <sys/stat.h>

#include "base/arena.h"
#include "base/error.h"

#define MANIFEST_FILE "cusweep/files.json"

/* Of all that a draft holds, and of the manifest's own file. */
json_t *manifest_of_draft(arena *a, const char *folder);

/* Of the site in a folder. `marked` tells whether cusweep had claimed that. NULL on failure. */
json_t *manifest_of_site(arena *a, const char *folder, bool marked, error *err);

/* Adds the names and digests of `more`. */
void manifest_extend(json_t *manifest, json_t *more);

/* Whether what lies under that name in the site is cusweep's. */
bool manifest_covers(const json_t *manifest, const char *folder, const char *name,
                     const struct stat *info);

#endif
