#include "diagnose/input.h"

#include <archive.h>
#include <errno.h>
#include <string.h>

#include "base/packed.h"
#include "base/text.h"

enum {
    RAW_BLOCK = INPUT_BLOCK / 3 * 2, /* two bytes of UTF-16 become at most three of UTF-8 */
    /* Random bytes have a control character in ten, and a terminal's output has next to none. */
    BYTES_PER_CONTROL = 50
};

struct input {
    arena *a;
    struct archive *file;
    int descriptor;
    iconv_t utf16; /* or NULL */
    bool begun, in_entry, ended, has_words;
    const char *failure;
    const char *refusal, *doubt; /* what it is instead of a log, for certain and perhaps */
    size_t held;                 /* the start of a character, at the head of `raw` */
    char raw[RAW_BLOCK], packed[RAW_BLOCK];
};

static la_ssize_t read_packed(struct archive *file, void *context, const void **data)
{
    (void)file;
    input *in = context;
    *data = in->packed;
    ssize_t got = TEMP_FAILURE_RETRY(read(in->descriptor, in->packed, sizeof in->packed));
    in->failure = got < 0 ? strerror(errno) : in->failure;
    return got;
}

static void close_file(void *file)
{
    archive_read_free(file);
}

static void note_damage(input *in)
{
    in->doubt = "compressed, and damaged or cut short before any failure shows; get the whole file";
    in->ended = true;
}

input *input_open(arena *a, int descriptor)
{
    input *in = arena_alloc(a, 1, sizeof *in);
    in->a = a;
    in->descriptor = descriptor;
    in->file = archive_read_new();
    arena_defer(a, close_file, in->file);
    packed_support(in->file);
    archive_read_support_format_zip_streamable(in->file);
    if (archive_read_open(in->file, in, NULL, read_packed, NULL) != ARCHIVE_OK) {
        note_damage(in);
    }
    return in;
}

/* The files of a zip archive follow each other. */
static size_t unpack(input *in, char *out, size_t room)
{
    while (!in->ended) {
        struct archive_entry *entry = NULL;
        int code = in->in_entry ? ARCHIVE_OK : archive_read_next_header(in->file, &entry);
        la_ssize_t got = code == ARCHIVE_OK || code == ARCHIVE_WARN
                             ? archive_read_data(in->file, out, room)
                         : code == ARCHIVE_EOF ? 0
                                               : -1;
        in->ended = code == ARCHIVE_EOF;
        in->in_entry = got > 0;
        if (got > 0) {
            return (size_t)got;
        }
        if (got < 0) {
            note_damage(in);
        }
    }
    return 0;
}

static const char *refusal_of(const char *head, size_t size)
{
    static const char picture[] = "a picture or a document, not a log; give the log as plain text";
    static const char archive[] = "an archive that cannot be read; unpack the log first";
    static const char *const marks[][2] = {
        {"\177ELF", "a program or an object file, not a log; give the build's output"},
        {"7z\xbc\xaf\x27\x1c", archive},
        {"Rar!\x1a", archive},
        {"\x89PNG", picture},
        {"\xff\xd8\xff", picture},
        {"%PDF-", picture}};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (size >= strlen(marks[i][0]) && memcmp(head, marks[i][0], strlen(marks[i][0])) == 0) {
            return marks[i][1];
        }
    }
    return size >= 4 && !head[0] != !head[1] && !head[0] == !head[2] && !head[1] == !head[3]
               ? "UTF-16 without a byte order mark, to judge by its NUL bytes; save it as UTF-8"
               : NULL;
}

static const char *doubt_of(const char *head, size_t size)
{
    static const char tar_mark[] = "ustar";
    enum {
        TAR_MARK_AT = 257
    };
    if (size >= TAR_MARK_AT + strlen(tar_mark) &&
        memcmp(head + TAR_MARK_AT, tar_mark, strlen(tar_mark)) == 0) {
        return "a tar archive; unpack it: `tar -xOf FILE | cusweep explain -`";
    }
    size_t controls = 0;
    size_t counted = 0;
    for (size_t i = 0; i < size; i++) {
        counted += head[i] != 0;
        controls += (unsigned char)head[i] < ' ' && !strchr("\a\b\t\n\v\f\r\016\017\033", head[i]);
    }
    return controls * BYTES_PER_CONTROL > counted
               ? "not text; give the build's output as plain text"
               : NULL;
}

static size_t convert(input *in, char *out, size_t size)
{
    char *from = in->raw;
    char *to = out;
    size_t room = INPUT_BLOCK;
    while (iconv(in->utf16, &from, &size, &to, &room) == (size_t)-1 && errno == EILSEQ) {
        from += 2;
        size -= 2;
    }
    in->held = size;
    memmove(in->raw, from, size);
    return (size_t)(to - out);
}

size_t input_read(input *in, char *out)
{
    size_t made = 0;
    for (size_t got; made == 0 && (got = unpack(in, in->raw + in->held, RAW_BLOCK - in->held)) > 0;
         in->begun = true) {
        if (!in->begun) {
            in->utf16 = text_utf16_reader(in->a, in->raw, got);
            in->refusal = refusal_of(in->raw, got);
        }
        made = in->utf16 ? convert(in, out, in->held + got)
                         : (size_t)((char *)mempcpy(out, in->raw, got) - out);
        in->doubt = in->begun ? in->doubt : doubt_of(out, made);
    }
    for (size_t i = 0; !in->has_words && i < made; i++) {
        in->has_words = (unsigned char)out[i] > ' ' && !strchr("\xef\xbb\xbf", out[i]);
    }
    return made;
}

const char *input_no_log(const input *in, bool shows_failure)
{
    if (in->refusal || shows_failure) {
        return in->refusal;
    }
    return in->doubt || in->has_words ? in->doubt
                                      : "empty; keep the build's whole output, with standard "
                                        "error: `make >build.log 2>&1`";
}

const char *input_failure(const input *in)
{
    return in->failure;
}
