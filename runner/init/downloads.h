/* A project that downloads gets build.fetch. `init` gives it no network, so its trials do without.
 */
#ifndef CUSWEEP_INIT_DOWNLOADS_H
#define CUSWEEP_INIT_DOWNLOADS_H

#include "init/guesses.h"
#include "init/survey.h"

/* With build.fetch, if its build files download and it has none yet. */
draft draft_with_downloads(const survey *s, draft d);

/* For a trial that wanted the network: ways past the download, and last build.fetch. */
void offer_for_download(const survey *s, drafts *out, const draft *d, const char *said);

/* For one that missed a helper of NVIDIA's samples. */
void offer_for_samples(arena *a, drafts *out, const draft *d);

/* Whether packages stand in for its downloads, so that a failure may be theirs. */
bool downloads_have_stand_ins(const draft *d);

/* Takes out what only got the trials past a download, and adds build.fetch. False without any. */
bool downloads_restore(const survey *s, draft *d);

#endif
