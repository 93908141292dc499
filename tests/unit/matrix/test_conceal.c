#include <string.h>

#include "base/masker.h"
#include "matrix/conceal.h"
#include "unit.h"

static void a_script_loses_its_credentials_and_gets_them_back(UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {"curl https://me:pw@h/x", "curl https://${secret.URL_CREDENTIALS}@h/x"},
        {"curl \"https://me:it's@h/?api_key=k&v=1\"",
         "curl \"https://${secret.URL_CREDENTIALS}@h/?api_key=${secret.API_KEY}&v=1\""},
        {"curl https://$USER:pw@h", "curl https://$USER:${secret.URL_PASSWORD}@h"},
        {"curl -u me:pw h", "curl -u ${secret.URL_CREDENTIALS} h"},
        {"curl -H 'PRIVATE-TOKEN: abc' h", "curl -H 'PRIVATE-TOKEN: ${secret.PRIVATE_TOKEN}' h"},
        {"echo '{\"password\": \"a b\"}'", "echo '{\"password\": \"${secret.PASSWORD}\"}'"},
        {"export PGPASSWORD='a \"b'; x", "export PGPASSWORD='${secret.PGPASSWORD}'; x"},
        {"get --password \\\n  x --db-password=z;",
         "get --password \\\n  ${secret.PASSWORD} --db-password=${secret.DB_PASSWORD};"},
        {"cmake -DAPI_TOKEN:STRING=x .", "cmake -DAPI_TOKEN:STRING=${secret.API_TOKEN} ."},
        {"nvcc -DA_SECRET='\"x\"' a.cu", "nvcc -DA_SECRET='\"${secret.A_SECRET}\"' a.cu"},
        {"T=${HF_TOKEN:-abc}", "T=${HF_TOKEN:-${secret.HF_TOKEN}}"},
        {"npm set _authToken=abc", "npm set _authToken=${secret.AUTHTOKEN}"},
        {"echo machine h login me password pw",
         "echo machine h login me password ${secret.PASSWORD}"},
        {"login hunter2; PASSWORD=hunter2; PASSWORD=123456",
         "login ${secret.PASSWORD}; PASSWORD=${secret.PASSWORD}; PASSWORD=${secret.PASSWORD_2}"},
        {"TOKEN=abc${matrix.std}def", "TOKEN=${secret.TOKEN}${matrix.std}${secret.TOKEN_2}"},
        {"TOKEN=$A B_TOKEN=\"$(cat t)\" C_TOKEN=\"\" curl https://me:${PW}@h -H \"Authorization: "
         "Bearer $T\"",
         NULL},
        {"docker run -u 1000:1000 --password-stdin --token --x; echo no token given; "
         "f(token=os.environ['T'])",
         NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED_ARENA(a);
        matrix_build build = {.prepare = cases[i][0]};
        const json_t *values = conceal_build(a, &build);
        assert_string_equal(build.prepare, cases[i][1] ? cases[i][1] : cases[i][0]);
        assert_string_equal(conceal_fill(a, build, values).prepare, cases[i][0]);
        assert_int_equal(json_object_size(conceal_build(a, &build)), 0);
    }
}

static matrix_build words(arena *a)
{
    matrix_build build = {0};
    text_list_add_all(a, &build.args, "--password", "a b", "-DAPI_TOKEN=x -DFAST=1", "MAX_TOKENS=1",
                      NULL);
    text_list_add_all(a, &build.env, "HF_TOKEN=$ecret 'one'", "CFLAGS=-DMY_SECRET=swordfish -O2",
                      "DB_PASSWORD=memory", NULL);
    return build;
}

static void arguments_and_variables_lose_theirs(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    matrix_build build = words(a);
    conceal_build(a, &build);
    assert_string_equal(
        text_list_join(a, &build.args, "|"),
        "--password|${secret.PASSWORD}|-DAPI_TOKEN=${secret.API_TOKEN} -DFAST=1|MAX_TOKENS=1");
    assert_string_equal(text_list_join(a, &build.env, "|"),
                        "HF_TOKEN=${secret.HF_TOKEN}|CFLAGS=-DMY_SECRET=${secret.MY_SECRET} -O2|"
                        "DB_PASSWORD=${secret.DB_PASSWORD}");
}

static void a_short_or_common_value_is_masked_only_beside_its_name(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    const matrix_build build = words(a);
    text_list known = {0};
    conceal_learn(a, &known, &build);
    assert_string_equal(
        masker_text(a, &known,
                    "swordfish; x: out of memory, a b; make --password 'a b' DB_PASSWORD=memory"),
        "***; x: out of memory, a b; make --password '***' DB_PASSWORD=***");
}

static const char *digest_with(arena *a, const char *password)
{
    const char *text = text_format(a,
                                   "source: https://me:%s@example.org/r\n"
                                   "matrix: {gcc: 12, cuda: 12.4, gencode: 80}\n"
                                   "build: {env: {TOKEN: %s}}\n",
                                   password, password);
    matrix m;
    error err;
    assert_true(matrix_parse(&m, a, "m.yaml", text, strlen(text), &err) &&
                conceal_matrix(a, &m, &err));
    return m.digest;
}

static void no_password_can_be_guessed_from_the_digest(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    assert_string_equal(digest_with(a, "hunter2"), digest_with(a, "abc"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_script_loses_its_credentials_and_gets_them_back),
        cmocka_unit_test(arguments_and_variables_lose_theirs),
        cmocka_unit_test(a_short_or_common_value_is_masked_only_beside_its_name),
        cmocka_unit_test(no_password_can_be_guessed_from_the_digest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
