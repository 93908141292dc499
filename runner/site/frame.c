/* What every page has. */
#include <string.h>

#include "base/document.h"
#include "report/report.h"
#include "site/pages.h"

/* Those that show a commit at REPOSITORY/commit/ID. */
static const char *const forges[] = {"github.com", "gitlab.com", "codeberg.org", NULL};

const char *frame_mood(status code)
{
    return code == STATUS_OK ? "pass" : code == STATUS_FAILED ? "fail" : "error";
}

void frame_add(markup *m, const place *at, const char *kind, const char *name, const markup *body,
               json_t *data)
{
    document_set_text(data, "root", at->root);
    document_set_text(data, "home", at->home);
    /* With no "<", nothing in it can end the element that holds it. */
    const char *text =
        text_replace(m->a, document_dump(m->a, document_own(m->a, data)), "<", "\\u003c");
    bool is_history = text_equal(kind, "history");
    markup_add(m, "frame", "name", name, "root", at->root, "home", at->home, "assets", at->assets,
               "matrix", markup_if(at->home), "several", markup_if(at->several), "on-latest",
               markup_if(at->latest), "on-history", markup_if(is_history), "on-projects",
               markup_if(!at->home), "body", body->text.data, "data", text, "version",
               CUSWEEP_VERSION, NULL);
}

/* It is built from the host and the path alone, so no credential can be part of it. */
static const char *commit_address(arena *a, const source *from)
{
    const char *url = from->url;
    const char *commit = from->commit;
    if (!url || !commit || !text_starts(url, "https://")) {
        return NULL;
    }
    const char *host = text_after(a, url, "https://", "/");
    const char *path = text_after(a, url, host, "?#");
    if (!text_among(host, forges)) {
        return NULL;
    }
    size_t size = strlen(path) - text_ends(path, "/");
    size -= text_ends(path, ".git") ? strlen(".git") : 0;
    return text_format(a, "https://%s%.*s/commit/%s", host, (int)size, path, commit);
}

void frame_add_revision(markup *m, const run_record *run)
{
    markup_add(m, "revision", "href", commit_address(m->a, &run->source), "text",
               source_revision(m->a, &run->source), NULL);
}

void frame_add_shares(markup *m, const size_t counts[VERDICT_COUNT])
{
    markup shares = markup_piece(m);
    size_t total = 0;
    for (size_t i = 0; i < VERDICT_COUNT; i++) {
        verdict v = report_verdicts[i];
        if (counts[v] > 0) {
            markup_add(&shares, "share", "verdict", verdict_name(v), "from",
                       markup_number(m, (double)total), "count",
                       markup_number(m, (double)counts[v]), NULL);
        }
        total += counts[v];
    }
    markup_add(m, "shares", "total", markup_number(m, (double)total), "shares", shares.text.data,
               NULL);
}

void frame_add_counts(markup *m, const size_t counts[VERDICT_COUNT])
{
    markup items = markup_piece(m);
    for (size_t i = 0; i < VERDICT_COUNT; i++) {
        verdict v = report_verdicts[i];
        if (counts[v] > 0) {
            markup_add(&items, "count", "verdict", verdict_name(v), "count",
                       markup_number(m, (double)counts[v]), NULL);
        }
    }
    markup_add(m, "counts", "items", items.text.data, NULL);
}
