#include "source/trust.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "source/library.h"

#define SETTING "safe.directory"

typedef struct {
    arena *a;
    const char *path;
    bool trusted;
} question;

static bool lies_in(const question *q, const char *folder)
{
    const char *real = folder ? path_real(q->a, folder) : NULL;
    return real && path_below(q->path, real);
}

/* An empty value forgets the earlier ones. */
static void consider(question *q, const char *value)
{
    if (!value || !*value) {
        q->trusted = false;
    } else if (text_ends(value, "/*")) {
        q->trusted |= lies_in(q, text_slice(q->a, value, strlen(value) - 1));
    } else {
        q->trusted |= text_equal(value, "*") || text_equal(path_real(q->a, value), q->path);
    }
}

static int consider_setting(const git_config_entry *setting, void *q)
{
    consider(q, setting->value);
    return 0;
}

static void consider_file(question *q, const char *path)
{
    SCOPED(config, config);
    if ((path ? git_config_open_ondisk(&config, path) : git_config_open_default(&config)) == 0) {
        git_config_get_multivar_foreach(config, SETTING, NULL, consider_setting, q);
    }
}

static void consider_variables(question *q)
{
    long count = variable("GIT_CONFIG_COUNT") ? strtol(variable("GIT_CONFIG_COUNT"), NULL, 10) : 0;
    for (long i = 0; i < count; i++) {
        const char *key = variable(text_format(q->a, "GIT_CONFIG_KEY_%ld", i));
        if (!key) {
            return;
        }
        if (strcasecmp(key, SETTING) == 0) {
            consider(q, variable(text_format(q->a, "GIT_CONFIG_VALUE_%ld", i)));
        }
    }
}

bool trust_covers(const char *path)
{
    SCOPED_ARENA(a);
    question q = {a, path, false};
    consider_file(&q, NULL);
    if (variable("GIT_CONFIG_GLOBAL")) {
        consider_file(&q, variable("GIT_CONFIG_GLOBAL"));
    }
    consider_variables(&q);
    /* The runner checks out as itself, and the job's container has another user. */
    return q.trusted || lies_in(&q, variable("GITHUB_WORKSPACE")) ||
           lies_in(&q, variable("CI_PROJECT_DIR"));
}
