#include "shim/spelling.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

#define BLANK '@'

static const char *const namespaces[] = {"THRUST_", "CUB_"};

/* The place after the next `prefix`, from `at` on; or NULL. */
static char *after_next(memo_part data, const char *at, const char *prefix)
{
    char *found = memmem(at, data.size - (size_t)(at - data.data), prefix, strlen(prefix));
    return found ? found + strlen(prefix) : NULL;
}

/* In a name such as CUB_200802_SM_800, from the version to the targets; or NULL. */
static char *to_targets(char *version)
{
    char *at = version + strspn(version, "0123456789");
    if (at == version || *at != '_') {
        return NULL;
    }
    return at + (text_starts(at, "_SM_") ? strlen("_SM_") : 1);
}

void spelling_learn_process(call_spelling *own, arena *a, const char *text)
{
    own->process = own->process ? own->process : text_after(a, text, NVCC_TEMPORARY, "_");
}

void spelling_learn_targets(call_spelling *own, arena *a, memo_part text)
{
    for (size_t i = 0; i < COUNT_OF(namespaces); i++) {
        for (char *at = text.data; !own->targets && (at = after_next(text, at, namespaces[i]));) {
            const char *targets = to_targets(at);
            size_t size =
                targets && isdigit((unsigned char)*targets) ? strspn(targets, "0123456789_") : 0;
            own->targets =
                size > 0 ? text_slice(a, targets, size - (targets[size - 1] == '_')) : NULL;
        }
    }
}

static void exchange(char *at, const char *own, bool filling)
{
    size_t size = at ? strlen(own) : 0;
    if (size > 0 && filling && strspn(at, (char[]){BLANK, '\0'}) >= size) {
        while (*own) {
            *at++ = *own++;
        }
    } else if (size > 0 && !filling && text_starts(at, own)) {
        memset(at, BLANK, size);
    }
}

static void respell(const call_spelling *own, memo_part data, bool filling)
{
    for (char *at = data.data; own->process && (at = after_next(data, at, NVCC_TEMPORARY));) {
        exchange(at, own->process, filling);
    }
    for (size_t i = 0; own->targets && i < COUNT_OF(namespaces); i++) {
        for (char *at = data.data; (at = after_next(data, at, namespaces[i]));) {
            exchange(to_targets(at), own->targets, filling);
        }
    }
}

void spelling_blank(const call_spelling *own, memo_part data)
{
    respell(own, data, false);
}

void spelling_fill(const call_spelling *own, memo_part data)
{
    respell(own, data, true);
}
