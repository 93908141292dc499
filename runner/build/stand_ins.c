#include "build/stand_ins.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/masker.h"
#include "build/secrets.h"
#include "matrix/conceal.h"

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
