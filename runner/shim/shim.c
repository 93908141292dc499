#include "shim/shim.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "diagnose/diagnose.h"
#include "shim/footprint.h"
#include "shim/memo.h"
#include "shim/slots.h"
#include "shim/steps.h"
#include "shim/toolkit_parts.h"

/* A build may hide what its compilers say. The shim passes it on and listens too, so that a
 * compiler which failed for want of memory, processes or disk does not pass for a broken source. */

enum {
    KEPT_BYTES = 32768,
    QUIET_MS = 200,
    MOST_HELD = 16 << 20,
    PATIENCE_STEP_MS = 4
};

/* A wrapper may start a server that keeps the pipe open, so its end is not waited for. */
static const char *pass_on(arena *a, int from, pid_t child)
{
    char *kept = arena_alloc(a, 2 * KEPT_BYTES + 1, 1);
    size_t size = 0;
    bool cut = false;
    for (bool ended = false;;) {
        if (poll(&(struct pollfd){.fd = from, .events = POLLIN}, 1, ended ? 0 : QUIET_MS) <= 0) {
            if (ended) {
                break;
            }
            ended = process_has_ended(child);
            continue;
        }
        ssize_t got = TEMP_FAILURE_RETRY(read(from, kept + size, KEPT_BYTES));
        if (got <= 0) {
            break;
        }
        file_put(STDERR_FILENO, kept + size, (size_t)got);
        size += (size_t)got;
        if (size > KEPT_BYTES) {
            memmove(kept, kept + size - KEPT_BYTES, KEPT_BYTES);
            size = KEPT_BYTES;
            cut = true;
        }
    }
    kept[size] = '\0';
    /* Half a line may mean something else. */
    return cut ? strchrnul(kept, '\n') : kept;
}

/* Runs a program with this process's variables, input and output. `*said` is the end of its
 * standard error. Returns its code as process_code does, or -1 with errno set. */
static int compiler_run(const char **said, arena *a, const text_list *argv)
{
    *said = "";
    /* On a terminal a person listens, and the compiler keeps its colours. */
    int ends[2] = {-1, -1};
    if (!isatty(STDERR_FILENO) && pipe2(ends, O_CLOEXEC) != 0) {
        return -1;
    }
    pid_t child = process_start_attached(argv, -1, ends[1]);
    int failure = child < 0 ? errno : 0;
    if (ends[0] >= 0) {
        close(ends[1]);
        *said = failure == 0 ? pass_on(a, ends[0], child) : "";
        close(ends[0]);
    }
    errno = failure;
    return child < 0 ? -1 : process_wait(child);
}

/* Whether a failed compiler's words blame the machine. If so, `out` is the record of it. */
static bool compiler_shortage(call *out, arena *a, const char *said)
{
    int text = *said ? memfd_create("said", MFD_CLOEXEC) : -1;
    if (text < 0) {
        return false;
    }
    diagnosis found;
    error ignored;
    bool short_of = file_put(text, said, strlen(said)) && lseek(text, 0, SEEK_SET) == 0 &&
                    diagnose_stream(&found, a, text, &(diagnose_hints){.failed = true}, &ignored) &&
                    (found.cause == CAUSE_OUT_OF_MEMORY || found.cause == CAUSE_DISK_FULL);
    close(text);
    if (short_of) {
        *out = (call){.kind = found.cause == CAUSE_DISK_FULL ? CALL_NO_ROOM : CALL_NO_MEMORY,
                      .detail = found.evidence};
    }
    return short_of;
}

enum {
    NOT_STARTED = 127
};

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
    /* The current folder is known without a look at each above it. */
    const char *real = text_equal(path, ".") ? NULL : path_real(s->a, path);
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
    if (*lines && !calls_append_lines(calls_path(s), lines, &err)) {
        complain(s, &err);
    }
}

#define HAS_SLOT "CUSWEEP_HAS_SLOT"

void shim_take_slot(shim *s)
{
    if (!getenv(HAS_SLOT)) {
        s->slot = arena_new();
        slots_ask(s->slot, s->setup.root);
        setenv(HAS_SLOT, "1", 1);
        /* Compilers spend a fifth of their time in page faults; huge pages halve their number. */
        setenv("GLIBC_TUNABLES",
               "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216:glibc.malloc.mmap_threshold="
               "33554432",
               0);
    }
}

static void leave_slot(shim *s)
{
    if (s->slot) {
        arena_free(s->slot);
        s->slot = NULL;
        unsetenv(HAS_SLOT);
    }
}

void shim_take_turn(shim *s, arena *turn, const char *key)
{
    shim_take_slot(s);
    if (key && !memo_claim(turn, s->setup.cache, key)) {
        leave_slot(s);
        memo_await(s->setup.cache, key);
    }
}

/* errno says why. */
static int not_started(const shim *s, const char *program)
{
    error err;
    error_describe_system(&err, "cannot run %s", program);
    fprintf(stderr, "error: %s\n", err.text);
    if (error_is_transient(err.system_code)) {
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
        shim_record(s, (call){.kind = CALL_KILLED, .detail = path_name(program)});
    }
    return code;
}

int shim_run(shim *s, const char *program, const text_list *words)
{
    text_list argv = {0};
    text_list_add(s->a, &argv, program);
    text_list_extend(s->a, &argv, words);
    return shim_note_end(s, program, compiler_run(&s->said, s->a, &argv));
}

/* A file in memory that cannot grow; or -1. */
static int make_holder(void)
{
    int file = memfd_create("held", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file >= 0 &&
        (ftruncate(file, MOST_HELD) != 0 || fcntl(file, F_ADD_SEALS, F_SEAL_GROW) != 0)) {
        close(file);
        return -1;
    }
    return file;
}

/* NULL where it did not fit, and where a script has opened the file anew. */
static const char *take_held(arena *a, int file)
{
    struct stat info;
    off_t size = lseek(file, 0, SEEK_CUR);
    bool whole =
        fstat(file, &info) == 0 && info.st_size == MOST_HELD && size >= 0 && size < MOST_HELD / 2;
    char *text = whole ? arena_alloc(a, (size_t)size + 1, 1) : NULL;
    whole = whole && pread(file, text, (size_t)size, 0) == size;
    close(file);
    return whole ? text : NULL;
}

static bool ends_within(pid_t child, double seconds)
{
    for (double end = process_clock() + seconds; process_clock() < end;) {
        if (process_has_ended(child)) {
            return true;
        }
        poll(NULL, 0, PATIENCE_STEP_MS);
    }
    return false;
}

int shim_run_held(shim *s, const char *program, const text_list *words, double patience_s)
{
    text_list argv = {0};
    text_list_add(s->a, &argv, program);
    text_list_extend(s->a, &argv, words);
    int output = make_holder();
    int errors = make_holder();
    pid_t child = output >= 0 && errors >= 0 ? process_start_attached(&argv, output, errors) : -1;
    bool late = child > 0 && patience_s > 0 && !ends_within(child, patience_s);
    if (late) {
        kill(child, SIGKILL);
    }
    int code = child > 0 ? process_wait(child) : -1;
    const char *printed = take_held(s->a, output);
    s->said = s->held = take_held(s->a, errors);
    if (!late && code >= 0 && s->held && text_equal(printed, "")) {
        return shim_note_end(s, program, code);
    }
    s->held = NULL;
    return late ? SHIM_OUT_OF_PATIENCE : shim_run(s, program, words);
}

int shim_release(shim *s, int code)
{
    if (s->held) {
        file_put(STDERR_FILENO, s->held, strlen(s->held));
    }
    s->held = NULL;
    return code;
}

const char *shim_scratch(const shim *s, const char *ending)
{
    return text_format(s->a, "%s/" SHIM_SCRATCH "%ld%s", shim_path(s, WORK_TMP), (long)getpid(),
                       ending);
}

void shim_leave_folder(const shim *s, const char *variable, const char *ours)
{
    const char *search = getenv(variable);
    text_list folders = text_split(s->a, search ? search : "", ":");
    text_list kept = {0};
    struct stat own = {0};
    stat(shim_path(s, ours), &own);
    EACH(folder, &folders) {
        struct stat info;
        bool is_ours =
            text_equal(*folder, shim_path(s, ours)) ||
            (stat(*folder, &info) == 0 && info.st_ino == own.st_ino && info.st_dev == own.st_dev);
        if (!is_ours) {
            text_list_add(s->a, &kept, *folder);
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
    setenv("PATH", "/usr/bin:/bin", 0);
    shim_leave_folder(s, "PATH", WORK_KIT "/bin");
    shim_leave_folder(s, "COMPILER_PATH", SHIM_ASSEMBLER);
}

static void note_shortage(shim *s)
{
    call shortage = {.kind = CALL_LACKING, .detail = lacking_part(s->a, &s->setup.tools, s->said)};
    if ((s->said && compiler_shortage(&shortage, s->a, s->said)) || shortage.detail) {
        /* What goes to another file may be cached, and this is true of this build alone. */
        unsetenv(SHIM_CALLS_VARIABLE);
        shim_record(s, shortage);
    }
}

static void restore_libraries(void)
{
    const char *builds = getenv(SHIM_LIBRARIES_VARIABLE);
    if (builds) {
        (void)(*builds ? setenv("LD_LIBRARY_PATH", builds + 1, 1) : unsetenv("LD_LIBRARY_PATH"));
        unsetenv(SHIM_LIBRARIES_VARIABLE);
    }
}

int shim_main(const text_list *arguments)
{
    static const struct {
        const char *name;
        int (*play)(shim *s);
    } roles[] = {{"nvcc", shim_nvcc},  {"gcc", shim_gcc},         {"g++", shim_gxx},
                 {"as", shim_as},      {"cudafe++", shim_cudafe}, {"cicc", shim_cicc},
                 {"ptxas", shim_ptxas}};
    SCOPED_ARENA(a);
    restore_libraries();
    error err = {.text = "the shim is started by builds, not by hand"};
    const json_t *setup =
        arguments->count >= 2 ? document_read(a, arguments->items[0], &err) : NULL;
    for (size_t i = 0; setup && i < COUNT_OF(roles); i++) {
        if (text_equal(roles[i].name, arguments->items[1])) {
            shim s = {.a = a, .words = {arguments->items + 2, arguments->count - 2}};
            record_from_json(&s.setup, a, setup, shim_setup_fields);
            s.traced = s.setup.cache_key && path_exists(shim_path(&s, FOOTPRINT_OFFER));
            int code = roles[i].play(&s);
            leave_slot(&s);
            if (code != 0) {
                note_shortage(&s);
            }
            /* To free its memory and unload the libraries is time lost. */
            fflush(NULL);
            _exit(code == 0 && s.unrecorded ? STATUS_FAILED : code);
        }
    }
    fprintf(stderr, "error: %s\n", err.text);
    if (error_is_transient(err.system_code)) {
        trouble_tell(path_parent(a, arguments->items[0]), &err);
    }
    return STATUS_USAGE;
}
