#include "shim/skim.h"

#include <unistd.h>

#include "base/file.h"

bool skim_applies(const shim *s, const char *marker, const char *path)
{
    if (!s->setup.in_trial || !path_exists(shim_path(s, marker))) {
        return false;
    }
    path = path_absolute(s->a, NULL, path);
    return path_below(path, shim_path(s, WORK_SOURCE)) && !calls_is_configure_test(path) &&
           !calls_is_configure_test(path_absolute(s->a, NULL, "."));
}

static int make_empty(shim *s, const char *object)
{
    text_list words = {0};
    text_list_add_all(s->a, &words, "-xc", "-c", "/dev/null", "-o", object, NULL);
    shim_leave_path(s);
    return shim_run(s, s->setup.tools.gcc.c_program, &words);
}

int skim_gcc(shim *s, const char *driver, const gcc_line *line, const text_list *words)
{
    const char *object = shim_output(s, line->output, line->inputs.items[0], ".o");
    text_list reading = {0};
    text_list_extend(s->a, &reading, words);
    text_list_add_all(s->a, &reading, "-E", line->output ? NULL : "-o", object, NULL);
    shim_take_slot(s);
    int code = shim_run(s, driver, &reading);
    s->headers_noted = true;
    return code == 0 ? make_empty(s, object) : code;
}

static int preprocess(shim *s, const nvcc_line *line, const char *host, const char *input)
{
    arena *a = s->a;
    const char *made = shim_scratch(s, ".ii");
    const text_list target =
        nvcc_line_target_flags(a, &(nvcc_line){.one_target = true}, s->setup.target);
    const text_list reading = nvcc_line_reading(a, line);
    text_list words = {0};
    text_list_add_all(a, &words, "-ccbin", host, "-E", input, "-o", made, NULL);
    text_list_extend(a, &words, &target);
    text_list_extend(a, &words, &reading);
    int code = shim_run(s, s->setup.tools.cuda.program, &words);
    unlink(made);
    return code;
}

/* An empty object takes the place of each CUDA source. */
static int link_without_sources(shim *s, const nvcc_line *line, const char *host)
{
    const char *object = shim_scratch(s, ".o");
    text_list words = {0};
    text_list_add_all(s->a, &words, "-ccbin", host, NULL);
    EACH(word, &line->others) {
        bool is_source = text_list_has(&line->inputs, *word) && nvcc_line_is_cuda(line, *word);
        text_list_add(s->a, &words, is_source ? object : *word);
    }
    int code = make_empty(s, object);
    return code == 0 ? shim_run(s, s->setup.tools.cuda.program, &words) : code;
}

int skim_nvcc(shim *s, const nvcc_line *line, const char *host)
{
    int code = 0;
    shim_take_slot(s);
    EACH(input, &line->inputs) {
        code =
            code == 0 && nvcc_line_is_cuda(line, *input) ? preprocess(s, line, host, *input) : code;
    }
    if (code == 0 && !line->compile_only) {
        return link_without_sources(s, line, host);
    }
    EACH(input, &line->inputs) {
        const char *ending = line->module ? line->module : ".o";
        code = code == 0 ? make_empty(s, shim_output(s, line->output, *input, ending)) : code;
    }
    return code;
}
