#include "store/kernels.h"

#include <string.h>
#include <zstd.h>

#include "base/digest.h"
#include "history/kernels.h"
#include "store/query.h"

enum {
    DEEPEST = 63,   /* a longer chain takes less room, and longer to read */
    WINDOW_LOG = 29 /* covers the largest table and its base */
};

/* A chain's tables are unpacked one after the other, and only the last is held. */
typedef struct {
    store *store;
    arena *held;
    const char *text;
    size_t size;
} unpacker;

static bool unpack_next(void *context, sqlite3_stmt *row, error *err)
{
    unpacker *u = context;
    const void *data = sqlite3_column_blob(row, 0);
    size_t packed = (size_t)sqlite3_column_bytes(row, 0);
    unsigned long long size =
        data ? ZSTD_getFrameContentSize(data, packed) : ZSTD_CONTENTSIZE_ERROR;
    ZSTD_DCtx *reader = size <= KERNEL_TABLE_MAX_BYTES ? ZSTD_createDCtx() : NULL;
    arena *next = arena_new();
    char *text = reader ? arena_alloc(next, size + 1, 1) : NULL;
    bool whole = reader && !ZSTD_isError(ZSTD_DCtx_refPrefix(reader, u->text, u->size)) &&
                 ZSTD_decompressDCtx(reader, text, size, data, packed) == size;
    ZSTD_freeDCtx(reader);
    arena_free(u->held);
    *u = (unpacker){u->store, next, text, whole ? size : 0};
    return whole || query_damaged(u->store, "a table of kernels cannot be unpacked", err);
}

bool store_read_kernels(const char **table, arena *a, store *s, const char *digest, error *err)
{
    unpacker u = {.store = s};
    bool read =
        query_each(unpack_next, &u, s,
                   "WITH RECURSIVE chain (digest, base, depth) AS (SELECT digest, base, depth FROM "
                   "kernel_tables WHERE digest = :digest "
                   "UNION SELECT below.digest, below.base, below.depth FROM chain JOIN "
                   "kernel_tables AS below ON below.digest = chain.base) "
                   "SELECT data FROM chain JOIN kernel_tables USING (digest) ORDER BY chain.depth",
                   WITH(ARG(digest, digest)), err);
    *table = read ? text_copy(a, u.text) : NULL;
    arena_free(u.held);
    return read;
}

/* A new reference, to a string of bytes; NULL when there is no memory. */
static json_t *pack(const char *table, const char *base)
{
    SCOPED_ARENA(a);
    size_t room = ZSTD_compressBound(strlen(table));
    char *data = arena_alloc(a, room, 1);
    ZSTD_CCtx *writer = ZSTD_createCCtx();
    if (!writer) {
        return NULL;
    }
    ZSTD_CCtx_setParameter(writer, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(writer, ZSTD_c_windowLog, WINDOW_LOG);
    ZSTD_CCtx_setParameter(writer, ZSTD_c_enableLongDistanceMatching, 1);
    ZSTD_CCtx_refPrefix(writer, base, base ? strlen(base) : 0);
    size_t size = ZSTD_compress2(writer, data, room, table, strlen(table));
    ZSTD_freeCCtx(writer);
    return ZSTD_isError(size) ? NULL : json_stringn_nocheck(data, size);
}

bool store_add_kernels(const char **digest, arena *a, store *s, const char *cell_id,
                       const char *table, error *err)
{
    SCOPED_ARENA(scratch);
    *digest = strlen(table) <= KERNEL_TABLE_MAX_BYTES ? digest_text(a, table) : NULL;
    long there = 0;
    text_list like = {0};
    if (!*digest ||
        !query_number(&there, s, "SELECT 1 FROM kernel_tables WHERE digest = :digest",
                      WITH(ARG(digest, *digest)), err) ||
        there) {
        return !*digest || there;
    }
    const char *base = NULL;
    /* The cell's last table or, for its first, that of the latest build. */
    if (!query_texts(&like, scratch, s,
                     "SELECT digest FROM kernel_tables WHERE depth < :deepest AND digest = "
                     "coalesce((SELECT kernels FROM cells JOIN "
                     "kernel_tables ON digest = kernels WHERE id = :cell ORDER BY run DESC LIMIT "
                     "1), (SELECT digest FROM kernel_tables ORDER BY rowid DESC LIMIT 1))",
                     WITH(ARG(cell, cell_id), ARG(deepest, DEEPEST)), err) ||
        (like.count > 0 && !store_read_kernels(&base, scratch, s, like.items[0], err))) {
        return false;
    }
    json_t *data = pack(table, base);
    if (!data) {
        return error_set(err, STATUS_NO_ANSWER, "there is no memory to pack a table of kernels");
    }
    const char *below = base ? like.items[0] : NULL;
    return query_do(s,
                    "INSERT INTO kernel_tables VALUES (:digest, :base, coalesce((SELECT depth + 1 "
                    "FROM kernel_tables WHERE digest = :base), 0), CAST(:data AS BLOB))",
                    WITH(ARG(digest, *digest), ARG(base, below), {"data", data}), err);
}

static bool weigh(run_cell *c, arena *a, store *s, error *err)
{
    SCOPED_ARENA(scratch);
    const char *old = NULL;
    const char *new = NULL;
    if (!store_read_kernels(&old, scratch, s, c->was.kernels, err) ||
        !store_read_kernels(&new, scratch, s, c->result.kernels, err)) {
        return false;
    }
    const kernel_list before = kernels_from_table(scratch, old);
    const kernel_list after = kernels_from_table(scratch, new);
    c->heavier = kernels_heavier(a, &before, &after);
    return true;
}

bool store_weigh_kernels(const run_cells *cells, arena *a, store *s, error *err)
{
    SCOPED_ARENA(scratch);
    /* Cells that differ only in their host compiler mostly have the same tables. */
    text_map *weighed = map_new(scratch);
    EACH(c, cells) {
        c->heavier = (heavier_kernels){0};
        if (!c->was.kernels || !c->result.kernels ||
            text_equal(c->was.kernels, c->result.kernels) || c->result.verdict != VERDICT_PASS) {
            continue;
        }
        const char *key = text_format(scratch, "%s %s", c->was.kernels, c->result.kernels);
        const run_cell *twin = map_get(weighed, key);
        if (twin) {
            c->heavier = twin->heavier;
        } else if (!weigh(c, a, s, err)) {
            return false;
        }
        map_set(weighed, key, c);
    }
    return true;
}
