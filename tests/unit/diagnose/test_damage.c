/* Every example of every rule, under every way in which people damage a log by pasting it. */
#include <iconv.h>
#include <string.h>
#include <zlib.h>

#include "diagnose/diagnose.h"
#include "logs.h"
#include "unit.h"

typedef struct {
    const char *name;
    const char *prefix, *suffix;  /* around each line; a "@" is its number */
    const char *replacements[12]; /* pairs, applied in order */
    const char *encoding;
    bool gzip;
    bool joins_lines;
} damage;

static const damage damages[] = {
    {"one line", .replacements = {"\n", " "}, .joins_lines = true},
    {"literal backslash-n", .replacements = {"\n", "\\n"}, .joins_lines = true},
    {"JSON string", .replacements = {"\"", "\\\"", "\n", "\\n"}, .joins_lines = true},
    {"HTML breaks", .replacements = {"\n", "<br>"}, .joins_lines = true},
    {"CRLF", .suffix = "\r"},
    {"numbered", .prefix = "  @. "},
    {"numbered by cat", .prefix = "     @\t"},
    {"numbered with a bar", .prefix = "@ | "},
    {"quoted", .prefix = "> "},
    {"quoted twice", .prefix = "> > "},
    {"table bars", .prefix = "| ", .suffix = " | |"},
    {"numbered table", .prefix = "| @ | ", .suffix = " |"},
    {"CI timestamps", .prefix = "2025-03-11T08:14:02.1234567Z "},
    {"clock", .prefix = "[08:14:02] "},
    {"syslog", .prefix = "Mar 11 08:14:02 "},
    {"pip", .prefix = "      "},
    {"Docker", .prefix = "#12 3.45 "},
    {"Docker's summary", .prefix = "13.48 "},
    {"MSBuild", .prefix = "2>"},
    {"quoted Docker in CI", .prefix = "> 2025-03-11T08:14:02.1234567Z #7 0.52   "},
    {"colours", .prefix = "\033[01m\033[K", .suffix = "\033[0m",
     .replacements = {"error:", "\033[01;31m\033[Kerror:\033[m\033[K", " '", " '\033[01m\033[K"}},
    {"colours without ESC", .prefix = "[01m[K", .replacements = {"error:", "[01;31m[Kerror:[m[K"}},
    {"colours spelled out", .replacements = {"error:", "\\x1b[31merror:^[[0m"}},
    {"links", .replacements = {"error:", "\033]8;;https://example.org\aerror:\033]8;;\033\\"}},
    {"HTML entities",
     .replacements = {"&", "&amp;", "<", "&lt;", ">", "&gt;", "\"", "&quot;", "'", "&#x27;"}},
    {"HTML entities twice",
     .replacements = {"<", "&amp;lt;", "\"", "&amp;quot;", "'", "&amp;#39;"}},
    {"curly quotes", .replacements = {" '", " ‘", "'", "’", " \"", " “", "\"", "”"}},
    {"no-break spaces", .replacements = {" ", "\xc2\xa0"}},
    {"UTF-16 with a mark", .suffix = "\r", .encoding = "UTF-16"},
    {"gzip", .gzip = true},
    {"gzip of UTF-16", .encoding = "UTF-16", .gzip = true},
};

static const char *frame_lines(arena *a, const char *text, const damage *d)
{
    buffer out = {0};
    text_list lines = text_split(a, text, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *number = text_format(a, "%zu", i + 1);
        buffer_print(a, &out, "%s%s%s\n", d->prefix ? text_replace(a, d->prefix, "@", number) : "",
                     lines.items[i], d->suffix ? d->suffix : "");
    }
    return buffer_text(&out);
}

static span encode(arena *a, span text, const char *encoding)
{
    size_t room = 2 * text.size + 2;
    char *start = arena_alloc(a, room, 1);
    char *out = start;
    char *in = text_slice(a, text.text, text.size);
    iconv_t converter = iconv_open(encoding, "UTF-8");
    assert_int_equal(iconv(converter, &in, &text.size, &out, &room), 0);
    iconv_close(converter);
    return (span){start, (size_t)(out - start)};
}

static span gzip(arena *a, span text)
{
    size_t room = text.size + 100;
    char *out = arena_alloc(a, room, 1);
    z_stream z = {.next_in = (Bytef *)text.text,
                  .avail_in = (uInt)text.size,
                  .next_out = (Bytef *)out,
                  .avail_out = (uInt)room};
    assert_int_equal(deflateInit2(&z, 1, Z_DEFLATED, MAX_WBITS + 16, 1, Z_DEFAULT_STRATEGY), Z_OK);
    assert_int_equal(deflate(&z, Z_FINISH), Z_STREAM_END);
    deflateEnd(&z);
    return (span){out, z.total_out};
}

static span apply(arena *a, const damage *d, const char *text)
{
    text = frame_lines(a, text, d);
    for (const char *const *pair = d->replacements; *pair; pair += 2) {
        text = text_replace(a, text, pair[0], pair[1]);
    }
    span bytes = {text, strlen(text)};
    bytes = d->encoding ? encode(a, bytes, d->encoding) : bytes;
    return d->gzip ? gzip(a, bytes) : bytes;
}

static size_t count_changes(const rule_list *rules, const rule *r, const char *example)
{
    SCOPED_ARENA(outer);
    /* What only a line's start gives away cannot be told once the lines are joined. */
    bool needs_lines = r->cause == CAUSE_UNKNOWN || r->role == ROLE_QUOTATION;
    const char *log = text_format(outer, "%s%s\n", needs_lines ? "" : "make -j1 all\n", example);
    diagnosis whole = log_diagnose_by(outer, rules, log, strlen(log));
    size_t wrong = 0;
    for (const damage *d = damages; d < damages + COUNT_OF(damages); d++) {
        SCOPED_ARENA(a);
        span pasted = apply(a, d, log);
        diagnosis found = log_diagnose_by(a, rules, pasted.text, pasted.size);
        long line = d->joins_lines && whole.line > 0 ? 1 : whole.line;
        if (found.cause != whole.cause || !text_equal(found.rule, whole.rule) ||
            found.line != line) {
            print_error("%s, %s: %s on line %ld\n", r->name, d->name, cause_id(found.cause),
                        found.line);
            wrong++;
        }
    }
    return wrong;
}

static void damage_changes_no_diagnosis(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    rule_list rules = log_rules(a);
    size_t wrong = 0;
    for (const rule *r = rules.items; r < rules.items + rules.count; r++) {
        for (size_t i = 0; r->role < ROLE_GCC && i < r->examples.count; i++) {
            wrong += count_changes(&rules, r, r->examples.items[i]);
        }
    }
    assert_int_equal(wrong, 0);
}

static void evidence_is_free_of_the_damage(UNUSED_STATE)
{
    static const char line[] = "a.cu(2): error: identifier \"n<3>\" isn't known";
    SCOPED_ARENA(a);
    rule_list rules = log_rules(a);
    for (const damage *d = damages; d < damages + COUNT_OF(damages); d++) {
        span pasted = apply(a, d, line);
        assert_string_equal(log_diagnose_by(a, &rules, pasted.text, pasted.size).evidence, line);
    }
}

static void a_windows_path_keeps_its_backslashes(UNUSED_STATE)
{
    static const char line[] = "D:\\new\\tools\\nms.cu(2): error: expected a \";\"";
    SCOPED_ARENA(a);
    assert_string_equal(log_diagnose(a, line).evidence, line);
    assert_cause("cl D:\\new\\nms.cu\\nnvcc fatal : Unsupported gpu architecture 'sm_20'",
                 CAUSE_ARCH_UNSUPPORTED);
}

static void a_compressed_log_that_is_cut_short_is_no_log(UNUSED_STATE)
{
    static const char log[] = "some lines\nand some more lines\n";
    SCOPED_ARENA(a);
    span packed = gzip(a, (span){log, strlen(log)});
    diagnosis found;
    error err;
    assert_true(diagnose_stream(&found, a, log_descriptor(a, packed.text, packed.size - 12),
                                &(diagnose_hints){0}, &err));
    assert_contains(found.no_log, "cut short");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damage_changes_no_diagnosis),
        cmocka_unit_test(evidence_is_free_of_the_damage),
        cmocka_unit_test(a_windows_path_keeps_its_backslashes),
        cmocka_unit_test(a_compressed_log_that_is_cut_short_is_no_log),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
