#include "build/shim.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/document.h"
#include "base/file.h"
#include "build/cache.h"
#include "build/lacking.h"
#include "build/overhear.h"
#include "build/trouble.h"
#include "build/workspace.h"

enum {
    NOT_STARTED = 127
};

static const field setup_fields[] = {
    FIELD(shim_setup, root, TEXT),          FIELD(shim_setup, target, TEXT),
    FIELD(shim_setup, force_targets, FLAG),

    FIELD(shim_setup, cache, TEXT),         FIELD(shim_setup, cache_key, TEXT),
    FIELD(shim_setup, ccache, TEXT),        {0},
};

bool shim_setup_write(const char *path, const shim_setup *setup, error *err)
{
    SCOPED_ARENA(a);
    json_t *object = document_own(a, record_to_json(setup, setup_fields));
    json_object_set_new(object, "tools", record_to_json(&setup->tools, toolset_fields));
    return document_write(path, object, err);
}

const char *shim_path(const shim *s, const char *relative)
{
    return path_join(s->a, s->setup.root, relative);
}

const char *shim_output(const shim *s, const char *output, const char *input, const char *ending)
{
    const char *name = path_name(input);
    const char *dot = strrchr(name, '.');
    return output ? output : text_format(s->a, "%.*s%s", (int)(dot ? dot - name : 0), name, ending);
}

static const char *within_workspace(const shim *s, const char *path)
{
    const char *real = path_real(s->a, path);
    real = real ? real : path_absolute(s->a, NULL, path);
    const char *below = path_below(real, s->setup.root);
    return below ? below : real;
}

static const char *calls_path(const shim *s)
{
    const char *elsewhere = getenv(SHIM_CALLS_VARIABLE);
    return elsewhere ? elsewhere : shim_path(s, WORK_CALLS);
}

static void complain(shim *s, const error *err)
{
    fprintf(stderr, "error: %s\n", err->text);
    trouble_tell(s->setup.root, err);
    s->unrecorded = true;
}

void shim_record(shim *s, call made)
{
    if (made.source && !text_equal(made.kind, CALL_OTHER_GCC)) {
        made.source = within_workspace(s, made.source);
    }
    made.folder = within_workspace(s, ".");
    error err;
    if (!calls_append(calls_path(s), &made, &err)) {
        complain(s, &err);
    }
}

/* A build's output and errors go to one pipe, unless it takes one of them for itself. */
static bool speaks_aloud(void)
{
    struct stat output;
    struct stat errors;
    return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
           S_ISFIFO(errors.st_mode) && output.st_ino == errors.st_ino;
}

void shim_record_made(shim *s, const char *kind, const char *path)
{
    shim_record(s, (call){.kind = kind,
                          .source = path,
                          .detail = speaks_aloud() ? SPOKE_ALOUD : SPOKE_QUIETLY});
}

void shim_record_unlinked(shim *s, const char *input, bool is_cuda)
{
    binary object = text_ends(input, ".o") ? binary_read(s->a, input) : (binary){0};
    if (is_cuda || object.images.count > 0) {
        shim_record(s, (call){.kind = CALL_UNLINKED, .source = input, .images = object.images});
    }
}

void shim_record_again(shim *s, const char *lines)
{
    error err;
    if (!calls_append_lines(calls_path(s), lines, &err)) {
        complain(s, &err);
    }
}

void shim_take_slot(shim *s)
{
    static const char holding[] = "CUSWEEP_HAS_SLOT";
    if (!getenv(holding)) {
        slots_ask(s->a, s->setup.root);
        setenv(holding, "1", 1);
        /* Compilers spend a fifth of their time in page faults; huge pages halve their number. */
        setenv("GLIBC_TUNABLES",
               "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216:glibc.malloc.mmap_threshold="
               "33554432",
               0);
    }
}

/* errno says why. Without ccache the compiler is run directly, so that is no trouble yet. */
static int not_started(const shim *s, const char *program)
{
    error err;
    error_describe_system(&err, "cannot run %s", program);
    fprintf(stderr, "error: %s\n", err.text);
    if (error_is_transient(err.system_code) && program != s->setup.ccache) {
        trouble_tell(s->setup.root, &err);
    }
    return NOT_STARTED;
}

int shim_note_end(shim *s, const char *program, int code)
{
    if (code < 0) {
        return not_started(s, program);
    }
    if (code == STATUS_SIGNAL + SIGKILL) {
        shim_record(
            s, (call){.kind = CALL_KILLED,
                      .detail = program == s->setup.ccache ? "a compiler" : path_name(program)});
    }
    return code;
}

int shim_run(shim *s, const char *program, const text_list *words)
{
    text_list argv = {0};
    text_list_add(s->a, &argv, program);
    text_list_extend(s->a, &argv, words);
    return shim_note_end(s, program, overhear_run(&s->said, s->a, &argv));
}

static void leave(const shim *s, const char *variable, const char *search, const char *ours)
{
    text_list folders = text_split(s->a, search, ":");
    text_list kept = {0};
    for (size_t i = 0; i < folders.count; i++) {
        if (!text_equal(path_real(s->a, folders.items[i]), shim_path(s, ours))) {
            text_list_add(s->a, &kept, folders.items[i]);
        }
    }
    /* To gcc, an empty list is the current folder. */
    if (kept.count > 0) {
        setenv(variable, text_list_join(s->a, &kept, ":"), 1);
    } else {
        unsetenv(variable);
    }
}

void shim_leave_path(const shim *s)
{
    const char *programs = getenv("PATH");
    const char *stages = getenv("COMPILER_PATH");
    leave(s, "PATH", programs ? programs : "/usr/bin:/bin", WORK_KIT "/bin");
    leave(s, "COMPILER_PATH", stages ? stages : "", SHIM_ASSEMBLER);
}

static void note_shortage(shim *s)
{
    call shortage = {.kind = CALL_LACKING, .detail = lacking_part(s->a, &s->setup.tools, s->said)};
    if ((s->said && overhear_shortage(&shortage, s->a, s->said)) || shortage.detail) {
        /* What goes to another file may be cached, and this is true of this build alone. */
        unsetenv(SHIM_CALLS_VARIABLE);
        shim_record(s, shortage);
    }
}

int shim_main(const text_list *arguments)
{
    static const struct {
        const char *name;
        int (*play)(shim *s);
    } roles[] = {{"nvcc", shim_nvcc}, {"gcc", shim_gcc}, {"g++", shim_gxx}, {"as", shim_as}};
    SCOPED_ARENA(a);
    error err = {.text = "the shim is started by builds, not by hand"};
    const json_t *setup =
        arguments->count >= 2 ? document_read(a, arguments->items[0], &err) : NULL;
    for (size_t i = 0; setup && i < COUNT_OF(roles); i++) {
        if (text_equal(roles[i].name, arguments->items[1])) {
            shim s = {.a = a, .words = {arguments->items + 2, arguments->count - 2}};
            record_from_json(&s.setup, a, setup, setup_fields);
            record_from_json(&s.setup.tools, a, json_object_get(setup, "tools"), toolset_fields);
            int code = roles[i].play(&s);
            if (code != 0) {
                note_shortage(&s);
            }
            return code == 0 && s.unrecorded ? STATUS_FAILED : code;
        }
    }
    fprintf(stderr, "error: %s\n", err.text);
    if (error_is_transient(err.system_code)) {
        trouble_tell(path_parent(a, arguments->items[0]), &err);
    }
    return STATUS_USAGE;
}
