#include "job/foresight.h"

#include <string.h>

#include "base/asset.h"
#include "base/file.h"
#include "job/complaint.h"
#include "toolchain/packages.h"

#define SCRIPT "lenient.cmake"
#define COMPLAINTS "cusweep-complaints"
#define REQUIRED "required: "

enum {
    PATIENCE_S = 30
};

static text_list packages_complained_of(const workspace *w, const char *tree)
{
    arena *a = w->a;
    const char *folder = path_join(a, workspace_outside(w, w->project), tree);
    const char *text = workspace_read(a, w->outside, path_join(a, folder, COMPLAINTS));
    const text_list lines = text_split(a, text ? text : "", "\n");
    text_list packages = {0};
    EACH(line, &lines) {
        const char *name = text_starts(*line, REQUIRED) ? *line + strlen(REQUIRED) : NULL;
        const char *spoken_of = name ? NULL : complaint_subject(a, *line);
        name = spoken_of && packages_known(a, spoken_of) ? spoken_of : name;
        if (name) {
            text_list_add_once(a, &packages, name);
        }
    }
    return packages;
}

void foresight_note(builder *b, const recipe_steps *steps)
{
    error ignored;
    if (!steps->cmake_tree || b->out.trial.remedies.packages.count == 0 ||
        !workspace_write(&b->w, SCRIPT, asset_text("runner/recipe/" SCRIPT), &ignored)) {
        return;
    }
    text_list words = recipe_shell(b->a, "\"$@\" >/dev/null 2>&1 || true");
    text_list_add(b->a, &words, "sh");
    text_list_extend(b->a, &words, &steps->configure);
    text_list_add(
        b->a, &words,
        text_format(b->a, "-DCMAKE_PROJECT_INCLUDE_BEFORE=%s", workspace_inside(&b->w, SCRIPT)));
    const builder before = *b;
    b->boss.deadline = process_clock() + PATIENCE_S;
    step_run(b, "configure", words);
    b->failure = before.failure;
    b->early = before.early;
    b->out.trial.remedies = before.out.trial.remedies;
    b->out.trial.remedies.further = packages_complained_of(&b->w, steps->cmake_tree);
}
