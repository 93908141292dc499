#include "cli/notify.h"

#include <stdio.h>
#include <string.h>

#include "base/document.h"
#include "base/file.h"
#include "base/masker.h"
#include "base/process.h"
#include "history/history.h"
#include "report/report.h"

/* The command writes to a file, and only this shell holds our pipe: a mailer that goes into the
 * background must not be waited for. */
#define STARTER "sh -ec \"$1\" <\"$CUSWEEP_DIFF\" >\"$2\" 2>&1; exit $?"

/* A first run is nothing new, unless it shows that something is wrong. */
static bool is_news(const run_record *run)
{
    return run->changes.old ? history_has_news(run) : run->summary.status != STATUS_OK;
}

static bool describe(process_spec *spec, arena *a, const char *folder, const run_record *run,
                     error *err)
{
    const char *json = path_join(a, folder, "diff.json");
    const char *formatted = path_join(a, folder, "summary.md");
    const char *words = path_join(a, folder, "summary.txt");
    const char *plain = changes_text(a, run, false);
    const char *markdown = changes_text(a, run, true);
    text_list_add_all(a, &spec->env, text_format(a, "CUSWEEP_DIFF=%s", json),
                      text_format(a, "CUSWEEP_SUMMARY=%s", formatted),
                      text_format(a, "CUSWEEP_TEXT=%s", words),
                      text_format(a, "CUSWEEP_SUBJECT=%s", changes_subject(a, run)),
                      text_format(a, "CUSWEEP_RUN=%ld", run->number), NULL);
    return document_write(json, report_diff(a, run), err) &&
           file_write(formatted, markdown, strlen(markdown), err) &&
           file_write(words, plain, strlen(plain), err);
}

bool notify_tell(const matrix *m, const run_record *run, const char *site, error *err)
{
    SCOPED_ARENA(a);
    if (!m->notify.command || !(m->notify.always || is_news(run))) {
        return true;
    }
    const char *folder = folder_temporary(a, err);
    process_spec spec = {.folder = m->folder, .timeout_s = m->notify.timeout_s};
    if (!folder || !describe(&spec, a, path_absolute(a, NULL, folder), run, err)) {
        return false;
    }
    const char *said = path_absolute(a, NULL, path_join(a, folder, "output"));
    text_list_add(a, &spec.env, text_format(a, "CUSWEEP_SITE=%s", site));
    text_list_add_all(a, &spec.argv, "sh", "-c", STARTER, "notify", m->notify.command, said, NULL);
    const char *trouble = NULL;
    int code = process_capture(&trouble, a, &spec);
    error absent;
    const char *output = file_read(a, NULL, said, &absent);
    text_list secrets = {0};
    masker_learn_found(a, &secrets, NULL, m->notify.command,
                       credentials_in_script(a, m->notify.command));
    fputs(output ? masker_text(a, &secrets, output) : "", stderr);
    return code == 0 || (code > 0 ? error_set(err, STATUS_NO_ANSWER, "it exited with %d", code)
                                  : error_set(err, STATUS_NO_ANSWER, "%s", text_trim(a, trouble)));
}
