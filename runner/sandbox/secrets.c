#include "sandbox/secrets.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/masker.h"
#include "matrix/conceal.h"

/* A pack may leave the machine, yet a check needs the program into which a token was compiled. So
 * a pack's files have a stand-in of the same size for each credential, until they are unpacked. */

/* It tells nothing of the value but its size. */
static const char *stand_in(arena *a, const char *name, size_t form, size_t size)
{
    const char *digest = digest_text(a, text_format(a, "%s %zu %zu", name, form, size));
    char *text = arena_alloc(a, size + 1, 1);
    for (size_t i = 0; i < size; i++) {
        text[i] = digest[i % strlen(digest)];
    }
    return text;
}

/* `word` has the value in a place where it is known for a credential. */
static void add_forms(stand_ins *s, arena *a, const char *name, const char *word)
{
    text_list forms = {0};
    masker_learn_found(a, &forms, NULL, word, credentials_in_word(a, NULL, word));
    for (size_t i = 0; i < forms.count; i++) {
        if (!strchr(forms.items[i], MASKER_AFTER)) {
            text_list_add(a, &s->names, name);
            text_list_add(a, &s->values, forms.items[i]);
            text_list_add(a, &s->stand_ins, stand_in(a, name, i, strlen(forms.items[i])));
        }
    }
}

stand_ins stand_ins_for(arena *a, const matrix_build *concealed, bool trusted)
{
    stand_ins s = {0};
    text_list names = conceal_names(a, concealed);
    for (size_t i = 0; i < names.count; i++) {
        const char *value = secrets_lookup(names.items[i]);
        bool login = text_starts(names.items[i], "URL_CREDENTIALS");
        if (value) {
            add_forms(&s, a, names.items[i],
                      text_format(a, login ? "https://%s@host" : "PASSWORD=%s", value));
        }
    }
    for (size_t i = 0; i < concealed->pass_env.count; i++) {
        const char *name = concealed->pass_env.items[i];
        const char *value = trusted ? getenv(name) : secrets_lookup(name);
        if (value) {
            add_forms(&s, a, name, text_format(a, "%s=%s", name, value));
        }
    }
    return s;
}

static bool exchange(text_list *names, arena *a, const stand_ins *s, bool undo, const char *path,
                     error *err)
{
    int file = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    struct stat info = {0};
    char *data = file >= 0 && fstat(file, &info) == 0
                     ? mmap(NULL, (size_t)info.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
    bool mapped = data != MAP_FAILED || error_system(err, "cannot change %s", path);
    for (size_t i = 0; mapped && i < s->names.count; i++) {
        const char *old = (undo ? s->stand_ins : s->values).items[i];
        size_t size = strlen(old);
        for (char *at = data; (at = memmem(at, (size_t)(data + info.st_size - at), old, size));
             at += size) {
            memcpy(at, (undo ? s->values : s->stand_ins).items[i], size);
            text_list_add_once(a, names, s->names.items[i]);
        }
    }
    if (mapped) {
        munmap(data, (size_t)info.st_size);
    }
    if (file >= 0) {
        close(file);
    }
    return mapped;
}

bool stand_ins_put(text_list *names, arena *a, const stand_ins *s, const char *path, error *err)
{
    return exchange(names, a, s, false, path, err);
}

bool stand_ins_undo(text_list *names, arena *a, const stand_ins *s, const char *path, error *err)
{
    return exchange(names, a, s, true, path, err);
}

/* Tells the shim what must not get into the compiler cache. */
#define UNCACHED "CUSWEEP_UNCACHED"
#define UNCACHED_SEPARATOR "\t"

bool secrets_take(arena *a, matrix *m, error *err)
{
    json_t *values = conceal_matrix(a, m, err);
    for (void *at = json_object_iter(values); at; at = json_object_iter_next(values, at)) {
        setenv(text_format(a, SECRETS_PREFIX "%s", json_object_iter_key(at)),
               json_string_value(json_object_iter_value(at)), 1);
    }
    return values;
}

const char *secrets_lookup(const char *name)
{
    SCOPED_ARENA(a);
    return getenv(text_format(a, SECRETS_PREFIX "%s", name));
}

matrix_build secrets_reveal(arena *a, const matrix_build *build, text_list *missing)
{
    text_list names = conceal_names(a, build);
    json_t *values = document_own(a, json_object());
    for (size_t i = 0; i < names.count; i++) {
        const char *value = secrets_lookup(names.items[i]);
        document_set_text(values, names.items[i], value ? value : SECRET_MASK);
        if (!value && missing) {
            text_list_add(a, missing, names.items[i]);
        }
    }
    return conceal_fill(a, *build, values);
}

bool secrets_check(text_list *warnings, arena *a, const matrix_build *build, error *err)
{
    for (size_t i = 0; i < build->secrets.count; i++) {
        const char *name = build->secrets.items[i];
        const char *value = getenv(name);
        if (!value || !*value) {
            text_list_add(a, warnings, text_format(a, "the secret %s is not set", name));
        } else if (strlen(value) < SECRET_SHORTEST) {
            return error_set(err, STATUS_USAGE,
                             "the secret %s has fewer than %d characters, too few to mask; if it "
                             "is no secret, list it under build.pass-env",
                             name, SECRET_SHORTEST);
        }
    }
    return true;
}

text_list secrets_environment(arena *a, const matrix_build *build)
{
    text_list env = {0};
    for (size_t i = 0; i < build->secrets.count; i++) {
        const char *value = getenv(build->secrets.items[i]);
        if (value) {
            text_list_add(a, &env, text_format(a, "%s=%s", build->secrets.items[i], value));
        }
    }
    text_list known = secrets_values(a, build);
    text_list lines = {0};
    for (size_t i = 0; i < known.count; i++) {
        text_list_add_all(a, &lines,
                          strpbrk(known.items[i], (char[]){MASKER_AFTER, '\t', '\r', '\n', 0})
                              ? NULL
                              : known.items[i],
                          NULL);
    }
    if (lines.count > 0) {
        text_list_add(
            a, &env, text_format(a, UNCACHED "=%s", text_list_join(a, &lines, UNCACHED_SEPARATOR)));
    }
    return env;
}

static void learn_variable(arena *a, text_list *known, const char *name, const char *before)
{
    const char *value = getenv(name);
    if (value) {
        const char *entry =
            text_format(a, "%s=%s%s", name, strstr(value, "://") ? "" : before, value);
        masker_learn_found(a, known, NULL, entry, credentials_in_word(a, NULL, entry));
    }
}

text_list secrets_listed(arena *a, const matrix_build *build)
{
    static const char *const proxies[] = {"http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"};
    text_list known = {0};
    for (size_t i = 0; i < build->secrets.count; i++) {
        const char *value = getenv(build->secrets.items[i]);
        masker_learn(a, &known, value ? value : "");
        /* One that is a URL has a password that may turn up alone. */
        learn_variable(a, &known, build->secrets.items[i], "");
    }
    for (size_t i = 0; build->network && i < COUNT_OF(proxies); i++) {
        learn_variable(a, &known, proxies[i], "http://");
    }
    return known;
}

text_list secrets_values(arena *a, const matrix_build *build)
{
    text_list known = secrets_listed(a, build);
    const matrix_build written = secrets_reveal(a, build, NULL);
    conceal_learn(a, &known, &written);
    for (size_t i = 0; i < build->pass_env.count; i++) {
        learn_variable(a, &known, build->pass_env.items[i], "");
    }
    return known;
}

/* Notes, the names of files and some evidence never were in the log. */
void secrets_mask_result(result *r, arena *a, const text_list *values)
{
    r->evidence = masker_text(a, values, r->evidence);
    r->advice = masker_text(a, values, r->advice);
    const text_list *lists[] = {&r->notes, &r->artifacts};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (size_t j = 0; j < lists[i]->count; j++) {
            lists[i]->items[j] = masker_text(a, values, lists[i]->items[j]);
        }
    }
    EACH(file, &r->files) {
        file->path = masker_text(a, values, file->path);
    }
}

static bool holds_any(const text_list *values, const void *data, size_t size)
{
    for (size_t i = 0; i < values->count; i++) {
        if (memmem(data, size, values->items[i], strlen(values->items[i]))) {
            return true;
        }
    }
    return false;
}

bool secrets_in_file(const text_list *values, const char *path)
{
    int from = values->count > 0 ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    if (from < 0) {
        return false;
    }
    struct stat info;
    size_t size = fstat(from, &info) == 0 ? (size_t)info.st_size : 0;
    void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, from, 0);
    close(from);
    if (data == MAP_FAILED) {
        return size > 0;
    }
    bool found = holds_any(values, data, size);
    munmap(data, size);
    return found;
}

bool secrets_are_about(void)
{
    return getenv(UNCACHED);
}

bool secrets_in_compile(const char *data, size_t size)
{
    SCOPED_ARENA(a);
    const char *told = getenv(UNCACHED);
    text_list values = text_split(a, told ? told : "", UNCACHED_SEPARATOR);
    return holds_any(&values, data, size);
}
