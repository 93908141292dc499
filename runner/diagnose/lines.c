#include "diagnose/lines.h"

#include <ctype.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* Undoes what terminals, web pages and word processors do to single characters. */

typedef struct {
    const char *text;
    char stands_for;
} spelling;

/* clang-format off */
static const spelling entities[] = {
    {"quot;", '"'}, {"apos;", '\''}, {"lt;", '<'}, {"gt;", '>'}, {"nbsp;", ' '},
    {"lsquo;", '\''}, {"rsquo;", '\''}, {"ldquo;", '"'}, {"rdquo;", '"'},
    {"#8216;", '\''}, {"#8217;", '\''}, {"#8220;", '"'}, {"#8221;", '"'}, {"#160;", ' '},
    {"#x2018;", '\''}, {"#x2019;", '\''}, {"#x201c;", '"'}, {"#x201d;", '"'}, {0},
};

static const spelling typography[] = {
    {"‘", '\''}, {"’", '\''}, {"“", '"'}, {"”", '"'}, {"„", '"'}, {"«", '\''}, {"»", '\''},
    {"–", '-'}, {"—", '-'}, {"‑", '-'}, {"│", '|'}, {"：", ':'},
    {"\xc2\xa0", ' '},  /* no-break space */
    {"\xe2\x80\x8b", 0}, /* zero-width space */
    {"\xef\xbb\xbf", 0}, /* byte-order mark */
    {0},
};

/* As Python and JSON print them. */
static const spelling backslashed[] = {
    {"\\\"", '"'}, {"\\'", '\''}, {"\\xe2\\x80\\x98", '\''}, {"\\xe2\\x80\\x99", '\''},
    {"\\u2018", '\''}, {"\\u2019", '\''}, {"\\u003c", '<'}, {"\\u003e", '>'}, {"\\r\\n", '\n'}, {0},
};
static const spelling backslashed_spaces[] = {
    {"\\n", '\n'}, {"\\t", ' '}, {"\\\\n", '\n'}, {0},
};

static const spelling tags[] = {{"<br>", '\n'}, {"<br/>", '\n'}, {"<br />", '\n'}, {0}};

/* The ways in which the escape character of a colour code survives a paste. */
static const spelling introducers[] = {
    {"\033", 0}, {"^[", 0}, {"␛", 0}, {"\xef\xbf\xbd", 0},
    {"\\x1b", 0}, {"\\033", 0}, {"\\u001b", 0}, {"\\e", 0}, {0},
};
/* clang-format on */

enum {
    ESCAPE_LONGEST = 256 /* how far escape_decode may read */
};

typedef struct {
    size_t size;     /* the bytes that it took up; 0 when the text starts with no escape */
    char stands_for; /* '\0' for nothing; '\n' for a break that is no line of the file */
} escape;

static escape look_up(const spelling *table, const char *text)
{
    for (; table->text; table++) {
        size_t size = 0;
        while (table->text[size] && table->text[size] == text[size]) {
            size++;
        }
        if (!table->text[size]) {
            return (escape){size, table->stands_for};
        }
    }
    return (escape){0};
}

static size_t parameters_size(const char *text)
{
    size_t size = 0;
    while (size < 32 && (isdigit((unsigned char)text[size]) || text[size] == ';')) {
        size++;
    }
    return size;
}

/* gcc wraps an option's name in a link, which ends with BEL or with ESC and a backslash. */
static size_t link_size(const char *text)
{
    size_t size = 2;
    while (size < ESCAPE_LONGEST - 2 && !strchr("\a\033\n", text[size])) {
        size++;
    }
    if (text[size] == '\033' && text[size + 1] == '\\') {
        return size + 2;
    }
    return size + (text[size] == '\a');
}

static escape decode_terminal_code(const char *text)
{
    if (text[0] == '\033' && text[1] == ']') {
        return (escape){link_size(text), 0};
    }
    if (text[0] == '\033' && text[1] == '(' && text[2] == 'B') {
        return (escape){3, 0};
    }
    size_t size = look_up(introducers, text).size;
    if (size == 0 || text[size] != '[') {
        return (escape){0};
    }
    size += 1 + (text[size + 1] == '?');
    size += parameters_size(text + size);
    return (escape){isalpha((unsigned char)text[size]) ? size + 1 : 0, 0};
}

/* A colour code that lost its escape character: "[01;31m", "[m[K". */
static escape decode_bare_colour(const char *text)
{
    size_t digits = parameters_size(text + 1);
    if (text[1 + digits] != 'm') {
        return (escape){0};
    }
    size_t size = digits + 2;
    if (text[size] == '[' && text[size + 1] == 'K') {
        return (escape){size + 2, 0};
    }
    return (escape){digits > 0 && text[size] != ']' ? size : 0, 0};
}

static escape decode_numeric_entity(const char *name)
{
    bool hexadecimal = name[0] == '#' && name[1] == 'x';
    const char *digits = name + 1 + hexadecimal;
    if (name[0] != '#' || !isxdigit((unsigned char)*digits)) {
        return (escape){0};
    }
    char *end = NULL;
    long code = strtol(digits, &end, hexadecimal ? 16 : 10);
    if (*end != ';' || code > '~' || (code < ' ' && code != '\n')) {
        return (escape){0};
    }
    return (escape){(size_t)(end + 1 - name), (char)code};
}

static escape decode_entity(const char *text)
{
    /* Text that was escaped twice has "&amp;quot;". */
    size_t lead = strncmp(text, "&amp;", 5) == 0 ? 5 : 1;
    escape found = look_up(entities, text + lead);
    if (found.size == 0) {
        found = decode_numeric_entity(text + lead);
    }
    if (found.size == 0) {
        return (escape){lead > 1 ? lead : 0, '&'};
    }
    return (escape){lead + found.size, found.stands_for};
}

static escape decode_backslash(const char *text, bool in_windows_path)
{
    escape found = look_up(backslashed, text);
    if (found.size == 0 && !in_windows_path) {
        found = look_up(backslashed_spaces, text);
    }
    return found.size > 0 ? found : decode_terminal_code(text);
}

/* Whether an escape can start with this byte. */
static bool escape_may_start(unsigned char byte)
{
    return byte != 0 && strchr("\033\\&[^<\xc2\xc3\xe2\xef", byte);
}

/* Decodes the start of `text`, which ends with a NUL. In a Windows path, "\n" is not a break. */
static escape escape_decode(const char *text, bool in_windows_path)
{
    switch (text[0]) {
    case '\\':
        return decode_backslash(text, in_windows_path);
    case '&':
        return decode_entity(text);
    case '[':
        return decode_bare_colour(text);
    case '<':
        return look_up(tags, text);
    case '\033':
    case '^':
        return decode_terminal_code(text);
    default: {
        escape found = look_up(typography, text);
        return found.size > 0 ? found : decode_terminal_code(text);
    }
    }
}

struct lines {
    input *in;
    bool drained;
    size_t at, end; /* the unread part of `raw` */
    size_t size;    /* of `text` */
    long line;
    bool continues; /* the last piece did not end its line */
    bool special[256];
    char raw[ESCAPE_LONGEST + INPUT_BLOCK + 1];
    char text[PIECE_LONGEST];
};

lines *lines_open(arena *a, input *in)
{
    lines *from = arena_alloc(a, 1, sizeof *from);
    from->in = in;
    from->line = 1;
    for (size_t byte = 0; byte < COUNT_OF(from->special); byte++) {
        from->special[byte] = byte < ' ' || byte == 0x7f || escape_may_start((unsigned char)byte);
    }
    return from;
}

/* Keeps enough ahead that no escape is cut in two. False when nothing is left. */
static bool refill(lines *from)
{
    while (!from->drained && from->end - from->at <= ESCAPE_LONGEST) {
        size_t kept = from->end - from->at;
        memmove(from->raw, from->raw + from->at, kept);
        size_t got = input_read(from->in, from->raw + kept);
        from->drained = got == 0;
        from->at = 0;
        from->end = kept + got;
        from->raw[from->end] = '\0';
    }
    return from->at < from->end;
}

static bool after_space(const lines *from)
{
    return from->size > 0 ? from->text[from->size - 1] == ' ' : !from->continues;
}

/* Nearly every byte passes through here, so spaces are squeezed without a branch. */
static void copy_plain(lines *from)
{
    const unsigned char *raw = (const unsigned char *)from->raw + from->at;
    size_t room = PIECE_LONGEST - from->size;
    size_t size = from->size;
    size_t taken = 0;
    unsigned spaced = after_space(from);
    /* The NUL after the unread bytes is special, and stops the loop. */
    for (; taken < room && !from->special[raw[taken]]; taken++) {
        unsigned space = raw[taken] == ' ';
        from->text[size] = (char)raw[taken];
        size += 1 - (space & spaced);
        spaced = space;
    }
    from->at += taken;
    from->size = size;
}

static bool in_windows_path(const lines *from)
{
    const char *end = from->text + from->size;
    const char *word = end;
    while (word > from->text && end - word < 80 && word[-1] != ' ') {
        if (*--word == '\\') {
            return true;
        }
    }
    word += word < end && (*word == '"' || *word == '\'');
    return end - word == 2 && isalpha((unsigned char)word[0]) && word[1] == ':';
}

/* Consumes one special byte or escape, and returns what it stands for. */
static char take_special(lines *from)
{
    const char *text = from->raw + from->at;
    from->at++;
    switch (*text) {
    case '\r':
        /* Alone, it is a progress bar redrawing itself. */
        return text[1] == '\n' ? '\0' : '\n';
    case '\n':
        from->line++;
        return '\n';
    case '\t':
        return ' ';
    default:
        break;
    }
    escape found = escape_decode(text, *text == '\\' && in_windows_path(from));
    if (found.size > 0) {
        from->at += found.size - 1;
        return found.stands_for;
    }
    return (char)(iscntrl((unsigned char)*text) ? '\0' : *text);
}

/* True when the line ended before the piece was full. */
static bool fill_piece(lines *from)
{
    while (refill(from)) {
        copy_plain(from);
        if (from->size == PIECE_LONGEST) {
            return false;
        }
        if (!refill(from) || !from->special[(unsigned char)from->raw[from->at]]) {
            continue;
        }
        char character = take_special(from);
        if (character == '\n') {
            break;
        }
        if (character && !(character == ' ' && after_space(from))) {
            from->text[from->size++] = character;
        }
    }
    return true;
}

bool lines_next(lines *from, piece *out)
{
    if (!refill(from)) {
        return false;
    }
    from->size = 0;
    *out = (piece){.text = from->text, .line = from->line, .starts = !from->continues};
    out->ends = fill_piece(from);
    out->size = from->size;
    from->continues = !out->ends;
    return true;
}
