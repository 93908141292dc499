#include "init/advice.h"

#include "init/setting.h"

static const char *for_no_kernels(const survey *s)
{
    return text_list_has(&s->cuda_libraries, "cuda-nvrtc-dev")
               ? "The project has no .cu file, and uses NVRTC. If it compiles all its kernels as "
                 "it runs, a build holds no device code to prove."
               : "The project has no .cu file. If it only calls CUDA's libraries, a build holds "
                 "no device code to prove. If other files have kernels, turn its switch for CUDA "
                 "on under build.args or build.env.";
}

/* A path that starts with an empty variable seems to start at the root. */
static const char *for_empty_folder(const survey *s, const char *complaint)
{
    arena *a = s->a;
    const char *path = survey_match(a, complaint, "(?<![^\\s'\"])(/\\w[\\w./+-]*\\w)");
    const char *name = path ? survey_match(a, buffer_text(&s->scripts),
                                           text_format(a, "\\$[({](\\w+)[)}]\\Q%s\\E", path))
                            : NULL;
    if (!name || !(text_equal(s->recipe, "cmake") || text_equal(s->recipe, "make"))) {
        return NULL;
    }
    const setting open = {
        .name = name, .value = "", .form = text_equal(s->recipe, "cmake") ? BY_CMAKE : BY_MAKE};
    return text_format(a,
                       "The project leaves %s to you: it is the folder that has %s. Put this line "
                       "under build: `args: [%s]`",
                       name, path + 1, setting_line(s, &open, "FOLDER", "").text);
}

const char *advice_from_survey(const survey *s, const result *r)
{
    if (r->cause == CAUSE_NO_DEVICE_CODE && s->loose_sources.count == 0 && !s->met_nvcc) {
        return for_no_kernels(s);
    }
    const char *advice = r->verdict == VERDICT_FAIL ? for_empty_folder(s, r->evidence) : NULL;
    return advice ? advice : r->advice;
}
