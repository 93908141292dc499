#include "diagnose/input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "diagnose/format.h"

enum {
    RAW_BLOCK = INPUT_BLOCK / 3 * 2, /* two bytes of UTF-16 become at most three of UTF-8 */
    SAMPLE = 512
};

typedef enum {
    ENCODING_UNDECIDED,
    ENCODING_BYTES,
    ENCODING_UTF16_LITTLE,
    ENCODING_UTF16_BIG
} encoding;

struct input {
    gzFile file;
    encoding encoding;
    const char *failure, *refusal, *doubt;
    bool has_words;
    unsigned char raw[RAW_BLOCK];
};

static void close_file(void *file)
{
    gzclose_r(file);
}

input *input_open(arena *a, int descriptor)
{
    input *in = arena_alloc(a, 1, sizeof *in);
    int own = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    in->file = own < 0 ? NULL : gzdopen(own, "rb");
    if (in->file) {
        arena_defer(a, close_file, in->file);
        return in;
    }
    in->failure = strerror(errno);
    if (own >= 0) {
        close(own);
    }
    return in;
}

/* Without a byte-order mark, UTF-16 shows in the zero halves of its ASCII characters. */
static encoding detect_encoding(const unsigned char *raw, size_t size)
{
    if (size >= 2 && raw[0] == 0xff && raw[1] == 0xfe) {
        return ENCODING_UTF16_LITTLE;
    }
    if (size >= 2 && raw[0] == 0xfe && raw[1] == 0xff) {
        return ENCODING_UTF16_BIG;
    }
    size_t sample = size < SAMPLE ? size : SAMPLE;
    size_t zeros[2] = {0, 0};
    for (size_t i = 0; i < sample; i++) {
        zeros[i % 2] += raw[i] == 0;
    }
    if (zeros[1] > sample / 4 && zeros[0] <= sample / 16) {
        return ENCODING_UTF16_LITTLE;
    }
    return zeros[0] > sample / 4 && zeros[1] <= sample / 16 ? ENCODING_UTF16_BIG : ENCODING_BYTES;
}

static size_t put_utf8(char *out, unsigned unit)
{
    /* No rule needs a character beyond the basic plane, so surrogates are not paired. */
    if (unit < 0x80 || (unit >= 0xd800 && unit < 0xe000)) {
        out[0] = (char)(unit < 0x80 ? unit : '?');
        return 1;
    }
    if (unit < 0x800) {
        out[0] = (char)(0xc0 | unit >> 6);
        out[1] = (char)(0x80 | (unit & 0x3f));
        return 2;
    }
    out[0] = (char)(0xe0 | unit >> 12);
    out[1] = (char)(0x80 | (unit >> 6 & 0x3f));
    out[2] = (char)(0x80 | (unit & 0x3f));
    return 3;
}

static size_t convert_utf16(const input *in, char *out, size_t size)
{
    size_t high = in->encoding == ENCODING_UTF16_LITTLE;
    size_t written = 0;
    for (size_t i = 0; i + 1 < size; i += 2) {
        written += put_utf8(out + written, in->raw[i + high] * 256U + in->raw[i + 1 - high]);
    }
    return written;
}

size_t input_read(input *in, char *out)
{
    if (in->failure) {
        return 0;
    }
    int got = gzread(in->file, in->raw, RAW_BLOCK);
    int code = Z_OK;
    gzerror(in->file, &code);
    if (code == Z_BUF_ERROR) {
        in->doubt = "a gzip file that is cut short before any failure shows; get the whole file";
    }
    if (got < 0) {
        in->failure = code == Z_ERRNO ? strerror(errno) : "its gzip data is damaged";
        return 0;
    }
    size_t size = (size_t)got;
    bool first = in->encoding == ENCODING_UNDECIDED;
    if (first) {
        in->encoding = detect_encoding(in->raw, size);
        in->refusal = format_refusal(in->raw, size);
    }
    if (in->encoding == ENCODING_BYTES) {
        memcpy(out, in->raw, size);
    } else {
        size = convert_utf16(in, out, size);
    }
    if (first && !in->doubt) {
        in->doubt = format_doubt((const unsigned char *)out, size);
    }
    in->has_words = in->has_words || format_has_words((const unsigned char *)out, size);
    return size;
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
