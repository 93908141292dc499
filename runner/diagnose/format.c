#include "diagnose/format.h"

#include <string.h>

#include "base/arena.h"

enum {
    TAR_MARK_AT = 257,
    /* Random bytes have a control character in ten, and a terminal's output has next to none. */
    BYTES_PER_CONTROL = 50
};

#define PACKED(name, command) name "; unpack it: `" command " FILE | cusweep explain -`"
#define PICTURE "a picture or a document, not a log; give the log as plain text"

static const struct {
    const char *mark;
    const char *refusal;
} formats[] = {
    {"PK\3\4", PACKED("a zip archive", "unzip -p")},
    {"PK\5\6", "an empty zip archive; give the build's log"},
    {"\3757zXZ", PACKED("compressed with xz", "xz -dc")},
    {"BZh", PACKED("compressed with bzip2", "bzip2 -dc")},
    {"\x28\xb5\x2f\xfd", PACKED("compressed with zstd", "zstd -dc")},
    {"\x04\x22\x4d\x18", PACKED("compressed with lz4", "lz4 -dc")},
    {"LZIP", PACKED("compressed with lzip", "lzip -dc")},
    {"\x1f\x8b", PACKED("compressed twice with gzip", "gzip -dc")},
    {"\x1f\x9d", PACKED("packed with compress", "gzip -dc")},
    {"7z\xbc\xaf\x27\x1c", PACKED("a 7z archive", "7z x -so")},
    {"Rar!\x1a", PACKED("a RAR archive", "unrar p")},
    {"\177ELF", "a program or an object file, not a log; give the build's output"},
    {"\x89PNG", PICTURE},
    {"\xff\xd8\xff", PICTURE},
    {"%PDF-", PICTURE},
};

static bool has_mark(const unsigned char *head, size_t size, size_t at, const char *mark)
{
    return size >= at + strlen(mark) && memcmp(head + at, mark, strlen(mark)) == 0;
}

const char *format_refusal(const unsigned char *head, size_t size)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (has_mark(head, size, 0, formats[i].mark)) {
            return formats[i].refusal;
        }
    }
    return NULL;
}

const char *format_doubt(const unsigned char *head, size_t size)
{
    if (has_mark(head, size, TAR_MARK_AT, "ustar")) {
        return PACKED("a tar archive", "tar -xOf");
    }
    size_t controls = 0;
    size_t counted = 0;
    for (size_t i = 0; i < size; i++) {
        counted += head[i] != 0;
        controls += head[i] < ' ' && !strchr("\a\b\t\n\v\f\r\016\017\033", head[i]);
    }
    return controls * BYTES_PER_CONTROL > counted
               ? "not text; give the build's output as plain text"
               : NULL;
}

bool format_has_words(const unsigned char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] > ' ' && !strchr("\xef\xbb\xbf", text[i])) {
            return true;
        }
    }
    return false;
}
