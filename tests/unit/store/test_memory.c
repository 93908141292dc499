/* SQLite's Nth allocation fails, for every N: a transaction is stored whole or not at all, and a
 * run is read whole or not at all. */
#include <stdlib.h>
#include <string.h>

#include "store/query.h"
#include "store/verdicts.h"
#include "unit.h"

/* SQLite hands its allocator no context. */
static struct {
    sqlite3_mem_methods real;
    long nth, seen;
    bool persistent;
} heap;

static bool is_refused(void)
{
    heap.seen++;
    return heap.nth > 0 && (heap.seen == heap.nth || (heap.persistent && heap.seen > heap.nth));
}

static void *allocate(int size)
{
    return is_refused() ? NULL : heap.real.xMalloc(size);
}

static void *enlarge(void *memory, int size)
{
    return is_refused() ? NULL : heap.real.xRealloc(memory, size);
}

static int replace_allocator(UNUSED_STATE)
{
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &heap.real);
    sqlite3_mem_methods failing = heap.real;
    failing.xMalloc = allocate;
    failing.xRealloc = enlarge;
    return sqlite3_config(SQLITE_CONFIG_MALLOC, &failing);
}

static store *store_with_a_run(arena *a)
{
    static const char text[] = "source: .\nmatrix: {gcc: 12, cuda: 12.4, gencode: [80, 90]}\n";
    const source pinned = {
        .url = "/x", .ref = "HEAD", .kind = SOURCE_FOLDER, .tree = "1", .subdir = ""};
    matrix m;
    grid g;
    run_start begun;
    error err;
    store *s = store_open(a, unit_folder(a), true, &err);
    assert_true(s && query_script(s, "PRAGMA synchronous = OFF", &err) &&
                matrix_parse(&m, a, "m.yaml", text, strlen(text), &err) &&
                matrix_expand(&g, a, &m, &(matrix_offer){0}, &err) &&
                store_start_run(&begun, a, s,
                                &(run_subject){.matrix = &m, .grid = &g, .source = &pinned}, &err));
    return s;
}

/* As a sweep does it, with a look at earlier runs in between whose failure is passed over. */
static bool decide_both(arena *a, store *s, error *err)
{
    const toolset tools = {0};
    decision made = {.result = {.verdict = VERDICT_PASS}, .tools = &tools};
    bool stored = store_begin(s, err) &&
                  store_add_build(&made.build_id, s, &(run_build){.run = 1, .log = "a.log"}, err) &&
                  store_decide(s, 1, &made, err);
    store_recall(standing_new(a, s, &(source){0}), a, &(decision){.inputs = "digest"});
    made.cell = 1;
    return store_end(s, stored && store_decide(s, 1, &made, err), err);
}

static long count_rows(store *s)
{
    error err;
    long count = 0;
    assert_true(query_number(&count, s,
                             "SELECT (SELECT count(*) FROM builds) + (SELECT count(*) FROM cells "
                             "WHERE verdict = 'pass')",
                             NULL, &err));
    return count;
}

static bool try_writing(arena *a, store *s)
{
    error err;
    bool stored = decide_both(a, s, &err);
    heap.nth = 0;
    /* Without memory, not even ROLLBACK can be run. Closing the connection would do it. */
    if (heap.persistent && !sqlite3_get_autocommit(s->db)) {
        assert_true(query_script(s, "ROLLBACK", &err));
    }
    if (!stored) {
        assert_contains(err.text, "out of memory");
    }
    long seen = heap.seen;
    assert_int_equal(count_rows(s), stored ? 3 : 0);
    assert_true(query_script(
        s, "UPDATE cells SET verdict = 'pending', build = NULL; DELETE FROM builds", &err));
    heap.seen = seen;
    return stored;
}

static const char *text_of(arena *a, const run_record *run)
{
    buffer text = {0};
    buffer_print(a, &text, "%s",
                 document_dump(a, document_own(a, record_to_json(run, run_fields))));
    EACH(c, &run->cells) {
        buffer_print(a, &text, "%s",
                     document_dump(a, document_own(a, record_to_json(c, run_cell_fields))));
    }
    return text.data;
}

static bool try_reading(arena *a, store *s)
{
    error err;
    const run_record *run = store_read_run(a, s, 1, &(baseline){0}, &err);
    heap.nth = 0;
    long seen = heap.seen;
    if (heap.persistent && !sqlite3_get_autocommit(s->db)) {
        assert_true(query_script(s, "ROLLBACK", &err));
    }
    if (run) {
        assert_string_equal(text_of(a, run),
                            text_of(a, store_read_run(a, s, 1, &(baseline){0}, &err)));
    } else {
        assert_contains(err.text, "out of memory");
    }
    heap.seen = seen;
    return run;
}

static void fail_each_allocation(bool (*trial)(arena *a, store *s))
{
    SCOPED_ARENA(lasting);
    store *s = store_with_a_run(lasting);
    long stride = text_equal(getenv("CUSWEEP_LONG"), "1") ? 1 : 7;
    long failed = 0;
    for (long nth = 1, needed = nth; nth <= needed; nth += stride) {
        for (int persistent = 1; persistent >= 0; persistent--) {
            SCOPED_ARENA(a);
            heap.nth = nth;
            heap.seen = 0;
            heap.persistent = persistent;
            failed += !trial(a, s);
            needed = heap.seen >= nth ? nth + stride : 0;
        }
    }
    print_message("%ld attempts failed cleanly\n", failed);
    assert_true(failed > 10);
}

static void a_transaction_is_stored_whole_or_not_at_all(UNUSED_STATE)
{
    fail_each_allocation(try_writing);
}

static void a_run_is_read_whole_or_not_at_all(UNUSED_STATE)
{
    fail_each_allocation(try_reading);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_transaction_is_stored_whole_or_not_at_all),
        cmocka_unit_test(a_run_is_read_whole_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, replace_allocator, NULL);
}
