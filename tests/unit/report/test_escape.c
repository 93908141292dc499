#include "report/escape.h"
#include "unit.h"

#define ODD "\xef\xbf\xbd"

static void check(const char *(*escape)(arena *, const char *), const char *const (*cases)[2])
{
    SCOPED_ARENA(a);
    for (; (*cases)[1]; cases++) {
        assert_string_equal(escape(a, (*cases)[0]), (*cases)[1]);
    }
}

static void control_characters_and_bad_bytes_go(UNUSED_STATE)
{
    static const char *const cases[][2] = {{NULL, ""},
                                           {"a\033[2J\a\x7f", "a" ODD "[2J" ODD ODD},
                                           {"\xc2\x9b\xef\xbf\xbf", ODD ODD},
                                           {"\xff\xc2 \xed\xa0\x80\xef\xbf", "?? ?????"},
                                           {"‘größe’\t\r\n", "‘größe’   "},
                                           {0}};
    check(escape_line, cases);
}

static void a_csv_field_is_never_a_formula(UNUSED_STATE)
{
    static const char *const cases[][2] = {{"=1+1", "'=1+1"},
                                           {"+1", "'+1"},
                                           {"-lfoo", "'-lfoo"},
                                           {"@SUM(A1)", "'@SUM(A1)"},
                                           {"\t=1", "\"'\t=1\""},
                                           {"\r=1", "\"'\r'=1\""},
                                           {"  =1", "'  =1"},
                                           {"a;=1", "\"a;'=1\""},
                                           {"a,\"b\"", "\"a,\"\"b\"\"\""},
                                           {"sm_75+sm_86", "sm_75+sm_86"},
                                           {" ", " "},
                                           {0}};
    check(escape_csv, cases);
}

static void markup_stays_text(UNUSED_STATE)
{
    static const char *const xml[][2] = {
        {"<a b=\"&\">]]>\n\x01", "&lt;a b=&quot;&amp;&quot;&gt;]]&gt;&#10;" ODD}, {0}};
    static const char *const markdown[][2] = {
        {"sm_80 __half _a_", "sm_80 \\_\\_half \\_a\\_"},
        {"![a](b) <i>|\n# *c*", "!\\[a\\](b) \\<i\\>\\| \\# \\*c\\*"},
        {0}};
    static const char *const code[][2] = {
        {"a<b>", "`a<b>`"}, {"`a``\n", "```` `a``  ````"}, {"", "`  `"}, {0}};
    check(escape_xml, xml);
    check(escape_markdown, markdown);
    check(escape_markdown_code, code);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(control_characters_and_bad_bytes_go),
        cmocka_unit_test(a_csv_field_is_never_a_formula),
        cmocka_unit_test(markup_stays_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
