#include "init/draft.h"

#include <ctype.h>
#include <string.h>

#include "base/document.h"
#include "report/escape.h"
#include "toolchain/installed.h"

draft draft_with(arena *a, const draft *d, draft_line line)
{
    draft more = *d;
    more.items = NULL;
    more.count = 0;
    EACH(old, d) {
        LIST_ADD(a, &more, *old);
    }
    LIST_ADD(a, &more, line);
    return more;
}

draft draft_replacing(arena *a, const draft *d, const draft_line *old, draft_line line)
{
    draft changed = draft_with(a, d, line);
    changed.count--;
    changed.items[old - d->items] = line;
    return changed;
}

bool draft_has(const draft *d, const char *text)
{
    EACH(line, d) {
        if (strstr(line->text, text)) {
            return true;
        }
    }
    return false;
}

bool draft_sets_target(const draft *d)
{
    bool sets = false;
    EACH(line, d) {
        sets |= line->sets_target;
    }
    return sets;
}

text_list draft_texts(arena *a, const draft *d, line_kind kind)
{
    text_list texts = {0};
    EACH(line, d) {
        text_list_add_all(a, &texts, line->kind == kind ? line->text : NULL, NULL);
    }
    return texts;
}

static const char *scalar(arena *a, const char *text)
{
    static const char *const switches[] = {"true", "false", "on", "off", "yes", "no", "null", NULL};
    bool starts_plainly =
        isalpha((unsigned char)*text) || (strchr("./-", *text) && !text_equal(text, "-"));
    bool plain = *text && starts_plainly && text_quote(a, text) == text && !text_ends(text, ":") &&
                 !text_among(text_lower(a, text), switches);
    return plain ? text : document_dump(a, document_own(a, document_string(text)));
}

const char *draft_quote(arena *a, const char *said)
{
    return text_replace(a, said, text_format(a, "%s/", installed_folder(a)), "");
}

/* A reason may quote a log, which must not end the comment. */
static const char *comment(arena *a, const char *reason)
{
    char *plain = text_copy(a, escape_line(a, draft_quote(a, reason)));
    for (char *at = plain; *at; at++) {
        *at = (char)((unsigned char)*at < ' ' || (unsigned char)*at > '~' ? '\'' : *at);
    }
    return text_replace(a, plain, "'''", "'");
}

static void print_line(arena *a, buffer *out, const draft_line *line)
{
    const char *why = comment(a, line->reason);
    const char *text = line->text;
    if (line->kind == LINE_ENV) {
        buffer_print(a, out, "    %.*s: %s   # %s\n", (int)strcspn(text, "="), text,
                     scalar(a, strchr(text, '=') + 1), why);
    } else if (line->kind == LINE_ARG || line->kind == LINE_PACKAGE || line->kind == LINE_PIP) {
        buffer_print(a, out, "    - %s   # %s\n", scalar(a, text), why);
    } else if (line->kind == LINE_FORCE_TARGETS) {
        buffer_print(a, out, "  force-targets: true   # %s\n", why);
    } else {
        buffer_print(a, out, "    # %s\n    %s\n", why, text_replace(a, text, "\n", "\n    "));
    }
}

static void print_build(arena *a, buffer *out, const draft *d)
{
    static const char *const openings[LINE_KINDS] = {
        [LINE_COMMAND] = "  command: |\n", [LINE_PACKAGE] = "  packages:\n",
        [LINE_PIP] = "  pip:\n",           [LINE_FETCH] = "  fetch: |\n",
        [LINE_PREPARE] = "  prepare: |\n", [LINE_ARG] = "  args:\n",
        [LINE_ENV] = "  env:\n",           [LINE_FORCE_TARGETS] = ""};
    buffer_print(a, out, "build:\n  recipe: %s\n%s", d->recipe,
                 d->unproved
                     ? "  draft: true   # a failure that may be this file's gives an error; "
                       "remove the line once a cell passes\n"
                     : "");
    for (line_kind kind = 0; kind < LINE_KINDS; kind++) {
        const char *opening = openings[kind];
        EACH(line, d) {
            if (line->kind == kind) {
                buffer_print(a, out, "%s", opening);
                print_line(a, out, line);
                opening = "";
            }
        }
    }
}

const char *draft_print(arena *a, const draft *d, const draft_axes *axes, const char *heading)
{
    buffer out = {0};
    text_list remarks = text_split(a, heading ? heading : "", "\n");
    EACH(remark, &remarks) {
        buffer_print(a, &out, "# %s\n", comment(a, *remark));
    }
    buffer_print(a, &out, "name: %s\nsource:\n  url: %s\n", scalar(a, d->name), scalar(a, d->url));
    if (d->ref) {
        buffer_print(a, &out, "  ref: %s\n", scalar(a, d->ref));
    }
    if (*d->subdir) {
        buffer_print(a, &out, "  subdir: %s\n", scalar(a, d->subdir));
    }
    buffer_print(a, &out, "%s", d->unreachable.count > 0 ? "  skip-submodules:\n" : "");
    EACH(path, &d->unreachable) {
        buffer_print(a, &out,
                     "    - %s   # it could not be fetched; remove this line if a build needs it\n",
                     scalar(a, *path));
    }
    if (d->recipe) {
        print_build(a, &out, d);
    }
    size_t sole = d->sole_targets.count;
    const char *kind = sole > 0 ? "" : d->ptx ? "compute_" : "sm_";
    const char *targets = text_list_join(a, sole > 0 ? &d->sole_targets : &axes->numbers,
                                         text_format(a, ", %s", kind));
    buffer_print(
        a, &out, "matrix:\n  gcc: [%s]\n  cuda: [%s]\n  gencode: [%s%s]%s\n%s", axes->gcc,
        axes->cuda, kind, targets,
        sole == 1  ? "   # the project is written for this GPU alone"
        : sole > 1 ? "   # the project is written for these GPUs alone"
        : d->ptx   ? "   # the project makes PTX alone"
        : d->keeps_targets
            ? "   # the project builds all of its own in each cell; force-targets is faster"
            : "",
        d->torch ? "  torch: [latest]\n" : "");
    if (d->python.text) {
        buffer_print(a, &out, "  python: [%s]   # %s\n", d->python.text,
                     comment(a, d->python.reason));
    }
    return out.data;
}
